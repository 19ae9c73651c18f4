"""Work in a process of its own.

The parent forks, so rows are shared and closures need no pickling. It must never compute: OpenMP's threads
do not survive a fork.
"""

import multiprocessing
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")
Receive = Callable[[float | None], Any]


class ChildError(Exception):
    """The work raised an exception, or its process died."""


@contextmanager
def child(work: Callable[[], Iterator[Any]]) -> Iterator[Receive]:
    """Start a generator, and give a function that waits some seconds for its next item."""
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)

    def serve(scratch: str) -> None:
        warnings.simplefilter("ignore")
        tempfile.tempdir = scratch
        try:
            for item in work():
                writer.send(item)
        except FileNotFoundError as error:
            writer.send(error)
        except Exception as error:
            writer.send(ChildError(f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"))

    def receive(seconds: float | None) -> Any:
        if not reader.poll(seconds):
            raise TimeoutError
        try:
            item = reader.recv()
        except EOFError:
            raise ChildError("its process died") from None
        if isinstance(item, Exception):
            raise item
        return item

    with tempfile.TemporaryDirectory() as scratch, reader:
        process = context.Process(target=serve, args=(scratch,))
        process.start()
        writer.close()
        try:
            yield receive
        finally:
            process.kill()
            process.join()


def isolated(function: Callable[[], T]) -> T:
    """Call a function in a child, and return its result."""
    with child(lambda: iter([function()])) as receive:
        result: T = receive(None)
    return result

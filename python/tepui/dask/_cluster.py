"""Finding a cluster, and running the core on its workers."""

# In older releases of Dask, Future takes no subscript.
from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from distributed import Client, Future, LocalCluster, Reschedule, Status, get_worker, progress

from .._context import Runner
from .._messages import Reporter

T = TypeVar("T")
_LOOPBACK = "127.0.0.1"
#: A merge holds this many results, each of which may be as large as the final one.
_FAN_IN = 4


@contextmanager
def connect(address: str | None) -> Iterator[Client]:
    """Give a client for the address, or else the current one, or else one of a local cluster of its own."""
    if address is not None and not isinstance(address, str):
        raise ValueError(f"address must be None or a scheduler's, such as 'tcp://host:8786', got {address!r}")
    with ExitStack() as stack:
        if address is None and (current := _current_client()):
            yield current
            return
        # Even without a dashboard the scheduler serves its health over HTTP, by default on a fixed port.
        scheduler = address or stack.enter_context(
            LocalCluster(
                host=_LOOPBACK,
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
            )
        )
        client = Client(scheduler, set_as_default=False)
        stack.callback(client.close)
        yield client


def _current_client() -> Client | None:
    try:
        client: Client = Client.current()
    except ValueError:
        return None
    return client


def capacity(client: Client) -> tuple[int, int | None]:
    """Return the number of workers, and the bytes that one task may use on the smallest."""
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    limits = [worker["memory_limit"] // worker["nthreads"] for worker in workers if worker["memory_limit"]]
    return len(workers), min(limits, default=None)


def merged(tasks: list[T], merge: Callable[[list[T]], T]) -> T:
    """Merge the results of tasks a few at a time, keeping their order."""
    while len(tasks) > 1:
        groups = (tasks[at : at + _FAN_IN] for at in range(0, len(tasks), _FAN_IN))
        tasks = [merge(group) if len(group) > 1 else group[0] for group in groups]
    return tasks[0]


def gather(client: Client, futures: list[Future[Any]], verbose: bool | int = False) -> list[Any]:
    """Wait for the results. After an error or Ctrl-C, the tasks that are left are cancelled."""
    try:
        if verbose:
            progress(futures, notebook=False, out=sys.stderr)
        results: list[Any] = client.gather(futures)
    except BaseException:
        client.cancel(futures)
        raise
    return results


def task_job() -> Runner:
    """Return how the current task calls the core. The tasks of a worker share a pool of its threads."""
    try:
        worker = get_worker()
    except ValueError:  # A lazy result may be computed without a cluster.
        return Runner()
    return Runner(worker.state.nthreads, _Watch(worker))


class _Watch(Reporter):
    """Stops the core once its task is cancelled, which Dask cannot do to a thread."""

    def __init__(self, worker: Any) -> None:
        self._worker, self._task = worker, worker.state.tasks[worker.get_current_task()]

    def advance(self, stage: str, fraction: float, seconds_left: float | None) -> None:
        if self._task.state == "cancelled" or self._worker.status == Status.closing:
            # Unlike an error, this is harmless if the task is wanted again in the meantime.
            raise Reschedule

    def finish(self, timings: list[tuple[str, float]]) -> None:
        pass

"""What every fitted object has in common."""

from typing import Any, Generic, TypeVar

from . import _native
from ._context import Context, Job
from ._types import Path

Core = TypeVar("Core", bound="_native.Fitted")


class Result(Generic[Core]):
    """A model of the core. Its attributes are computed on first use."""

    def __init__(self, core: Core, context: Context) -> None:
        self._core = core
        self._context = context

    def save(self, path: Path) -> None:
        """Write a model file, which `tepui.load` and the command line read.

        Parameters
        ----------
        path : str or path
            The file to write. It is replaced whole or not at all.
        """
        _native.save(self._context.job, self._core, self._context.describe(type(self).__name__, {}), path)

    def __reduce__(self) -> tuple[Any, ...]:
        content = _native.to_bytes(Job(self._context.n_jobs), self._core, "{}")
        return _unpickle, (type(self), content, self._context)


def _unpickle(kind: type[Result[Any]], content: bytes, context: Context) -> Result[Any]:
    return kind(_native.from_bytes(Job(context.n_jobs), content)[0], context)

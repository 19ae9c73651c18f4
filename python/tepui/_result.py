"""What every fitted object has in common."""

from dataclasses import replace
from typing import Any, Generic, TypeVar

from . import _native
from ._context import Context, Runner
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
        self._save(path, self._description())

    def _description(self) -> str:
        return self._context.describe(type(self).__name__, {})

    def _saved(self) -> "_native.Saved":
        """Return the parts of its model file."""
        return self._context.transformers, self._core, self._description()

    def _save(self, path: Path, info: str) -> None:
        _native.save(self._context.runner, self._context.transformers, self._core, info, path)

    def _repr_html_(self) -> str:
        # Not at the top, since it imports the kinds of result.
        from ._notebook import summary

        return summary(self, type(self).__name__)

    def __reduce__(self) -> tuple[Any, ...]:
        content = _native.to_bytes(Runner(self._context.n_jobs), self._context.transformers, self._core, "{}")
        return _unpickle, (type(self), content, replace(self._context, transformers=[]))


def _unpickle(kind: type[Result[Any]], content: bytes, context: Context) -> Result[Any]:
    transformers, core, _ = _native.from_bytes(Runner(context.n_jobs), content)
    return kind(core, replace(context, transformers=transformers))

"""What a fitted object needs beside the core's model."""

import json
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from . import _native
from ._labels import is_blank
from ._messages import Reporter
from ._table import Table, as_matrix, as_table, column_names
from ._types import Classes, Floats, MatrixLike, Unknown


class Runner(NamedTuple):
    """How one call into the core runs."""

    n_jobs: int | None = None
    reporter: Reporter | None = None
    device: str = "cpu"


class Prepared(np.ndarray[Any, Any]):
    """Rows that the commands' reader has brought into the form of the fitted ones."""

    #: Their novelty, measured before smoothing, if the model smooths.
    novelty: Floats | None = None


@dataclass
class Context:
    """The settings, names, scaling and transformers that a result passes on to those derived from it."""

    n_jobs: int | None = None
    verbose: bool | int = False
    #: The caller's class for each code.
    classes: Classes | None = None
    columns: list[str] | None = None
    #: The centres and scales with which the command line standardised the fitted rows.
    scaling: tuple[Floats, Floats] | None = None
    #: What new rows pass through after the scaling.
    transformers: list[_native.Transformer] = field(default_factory=list)
    #: The rest of a loaded file's description, which is written back on saving.
    carried: dict[str, Any] = field(default_factory=dict)
    device: str = "cpu"
    unknown: Unknown = "auto"
    #: Whether new rows go through the commands' own reader, as they must where they hold categories or times.
    reads_tables: bool = False

    @property
    def runner(self) -> Runner:
        return Runner(self.n_jobs, Reporter() if self.verbose else None, self.device)

    @property
    def preparation(self) -> dict[str, Any]:
        """What the command line fitted to a table's columns, if anything."""
        return self.carried.get("preparation") or {}

    def check_columns(self, X: MatrixLike) -> None:
        names = column_names(X)
        if self.columns and names and names != self.columns:
            raise ValueError(f"the columns must be {self.columns}, as they were in the fit, but are {names}")

    def check_mergeable(self, other: Self) -> None:
        """Refuse to merge summaries whose numbers mean different things."""
        if self.columns and other.columns and self.columns != other.columns:
            raise ValueError(
                f"the models must have the same columns, but have {self.columns} and {other.columns}"
            )
        if (
            self.transformers
            or other.transformers
            or not np.array_equal(self.scaling or (), other.scaling or ())
        ):
            raise ValueError("models that scale or transform their rows differently cannot be merged")
        ours, theirs = self.classes, other.classes
        if ours is not None and theirs is not None and not np.array_equal(ours, theirs):
            raise ValueError(
                f"the models must have met the same classes in the same order, got {ours} and {theirs}"
            )

    def read(
        self, X: MatrixLike, sample_weight: ArrayLike | None = None, max_novelty: float | None = None
    ) -> Table:
        """Bring new rows into the form of the fitted ones."""
        if isinstance(X, Prepared):
            table = as_table(np.asarray(X), sample_weight)
            return table._replace(novelty=X.novelty, max_novelty=_limit(max_novelty))
        if self.preparation.get("encoding"):
            raise ValueError(
                "this model encodes categories or times; ask its estimator, or use tepui.predict"
            )
        self.check_columns(X)
        matrix = as_matrix(X)
        if self.scaling and matrix.shape[1] == len(self.scaling[0]):
            if sparse.issparse(matrix):
                raise ValueError("this model standardises its rows, so new ones must be dense")
            matrix = (matrix - self.scaling[0]) / self.scaling[1]
        novelty = None
        for transformer in self.transformers:
            matrix, novelty = transformer.pass_on(self.runner, as_table(matrix)._replace(novelty=novelty))
        return as_table(matrix, sample_weight)._replace(novelty=novelty, max_novelty=_limit(max_novelty))

    def describe(self, estimator: str, params: dict[str, Any], **extra: Any) -> str:
        """Return the description for a model file."""
        info = {**self.carried, "estimator": estimator, "params": params}
        # Numbers belong to one estimator, and not to the results that share its context.
        info["numbering"] = extra.pop("numbering", None)
        info["columns"], info["classes"] = self.columns, self.classes
        if self.unknown != "auto":
            info["unknown"] = "" if is_blank(self.unknown) else self.unknown
        if self.classes is not None:
            extra["classes_dtype"] = self.classes.dtype.str
        if self.scaling:
            info["scaling"] = {"centres": self.scaling[0], "scales": self.scaling[1]}
        info["extra"] = self.carried.get("extra", {}) | extra
        # JSON has no infinity, so that becomes the string "Infinity".
        return json.dumps(json.loads(json.dumps(info, default=_plain), parse_constant=str))

    @classmethod
    def from_description(cls, info: dict[str, Any], transformers: list[_native.Transformer]) -> Self:
        classes, scaling = info["classes"], info["scaling"]
        if classes is not None:
            dtype = object if any(isinstance(value, str) for value in classes) else None
            classes = np.array(classes, info["extra"].get("classes_dtype", dtype))
        scaling = scaling and (np.array(scaling["centres"]), np.array(scaling["scales"]))
        return cls(
            classes=classes,
            columns=info["columns"],
            scaling=scaling,
            transformers=transformers,
            carried=info,
            reads_tables=any((info.get("preparation") or {}).get(part) for part in ("kinds", "encoding")),
            unknown={None: "auto", "": None}.get(info["unknown"], info["unknown"]),
        )


def _limit(max_novelty: object) -> float | None:
    if max_novelty is not None and not isinstance(max_novelty, Real):
        raise ValueError(f"max_novelty must be None or a number from 0 to 1, got {max_novelty!r}")
    return None if max_novelty is None else float(max_novelty)


def _plain(value: object) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"a model file holds numbers and strings, not {value!r}; use pickle for this model")

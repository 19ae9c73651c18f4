"""What the estimators share: scikit-learn's conventions around one `Result`."""

from collections.abc import Callable
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import validate_data

from . import _native
from ._context import Context, Prepared
from ._frames import in_memory, source_of
from ._labels import NOTHING_KNOWN, Known
from ._messages import say, warn_of_missing
from ._metric import measured
from ._result import Result
from ._table import as_matrix, as_table, column_names
from ._types import Classes, Floats, MatrixLike, Metric, Path

Fitted = TypeVar("Fitted", bound=Result[Any])
Value = TypeVar("Value")


def forget_fit(estimator: BaseEstimator) -> None:
    """Remove all that the last fit left on an estimator."""
    private = ("_result", "_kept_numbers")
    for name in [name for name in vars(estimator) if name in private or name.endswith("_")]:
        delattr(estimator, name)


def _rows_counted(weights: Floats) -> int:
    """Return how many rows the weights stand for. It is left to the core to refuse bad ones."""
    return max(1, int(np.nan_to_num(weights.sum()).clip(0, 2**53)))


class fitted(Generic[Value]):
    """A fitted attribute that is computed when read. Unlike a property, it can be assigned to."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    @overload
    def __get__(self, estimator: None, owner: type) -> Self: ...
    @overload
    def __get__(self, estimator: object, owner: type) -> Value: ...
    def __get__(self, estimator: object, owner: type) -> Self | Value:
        return self if estimator is None else self._compute(estimator)


class Estimator(BaseEstimator, Generic[Fitted]):  # type: ignore[misc]
    """Holds parameters, and the result of the last fit."""

    #: What `fit` makes.
    _result_type: ClassVar[type[Result[Any]]]
    _result: Fitted
    metric: Metric
    n_jobs: int | None
    verbose: bool | int
    device: str = "cpu"

    def save(self, path: Path) -> None:
        """Write a model file, which `tepui.load` and the command line read.

        Parameters
        ----------
        path : str or path
            The file to write. It is replaced whole or not at all.
        """
        self._fitted._save(path, self._saved()[2])

    @fitted
    def neighbor_recall_(self) -> float:
        """The share of the true neighbours that the search found for a sample of rows; 1 if it was exact."""
        graph = self._fitted._core.graph
        return 1.0 if graph is None or graph.neighbor_recall is None else graph.neighbor_recall

    def _saved(self) -> "_native.Saved":
        """Return the parts of its model file."""
        result = self._fitted
        info = result._context.describe(*self._saved_as(), **self._extra())
        return result._context.transformers, result._core, info

    def _params(self, n_rows: int) -> dict[str, Any]:
        """Return the parameters for the core, which passes over those that it does not know."""
        return dict(vars(self))

    def _saved_as(self) -> tuple[str, dict[str, Any]]:
        """Return the class and the parameters for a model file. A caller's subclass is saved as ours."""
        ours = next(kind for kind in type(self).__mro__ if kind.__module__.startswith("tepui."))
        params = self.get_params(deep=False)
        params = measured(params)[0]
        params.pop("device", None)  # The machine that loads the file may have no GPU.
        params.pop("unknown", None)  # It is saved beside the classes.
        return ours.__name__, params

    def _extra(self) -> dict[str, Any]:
        """Return the fitted attributes that a model file must hold beside the core's model."""
        return {}

    @classmethod
    def _restore(cls, result: Fitted, params: dict[str, Any], extra: dict[str, Any]) -> Self:
        params = {**params, "unknown": result._context.unknown}
        estimator = cls(**{name: params[name] for name in cls._get_param_names() if name in params})
        estimator._result = result
        first = next(iter(result._context.transformers), result._core)
        estimator.n_features_in_ = (first.graph or first).n_columns
        if result._context.columns:
            estimator.feature_names_in_ = np.array(result._context.columns, object)
            estimator.n_features_in_ = len(result._context.columns)
        return estimator

    @property
    def _fitted(self) -> Fitted:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first")
        # These may be set after the fit.
        context = self._result._context
        context.n_jobs, context.verbose, context.device = self.n_jobs, self.verbose, self.device
        return self._result

    def _fit(
        self,
        X: MatrixLike,
        sample_weight: ArrayLike | None,
        estimator: str,
        known: Known = NOTHING_KNOWN,
        classes: Classes | None = None,
    ) -> MatrixLike:
        """Forget the last fit, and fit the core's estimator of that name. Return ``X`` as a matrix."""
        matrix, context = self._meet(X, classes)
        table = as_table(matrix, sample_weight, distances=self.metric == "precomputed")
        n_rows = matrix.shape[0] if table.weights is None else _rows_counted(table.weights)
        params, measure = measured(self._params(n_rows))
        table = table._replace(measure=measure)
        context.transformers, core = _native.fit(context.runner, estimator, params, table, known)
        self._result = self._result_type(core, context)  # type: ignore[assignment]
        if graph := core.graph:
            if self.verbose:
                say(", ".join([f"{graph.n_rows:,} rows", f"engine: {graph.engine}", *self._summary()]))
            warn_of_missing(graph.missing_rows(), graph.metric)
        return matrix

    def _meet(self, X: MatrixLike, classes: Classes | None = None) -> tuple[MatrixLike, Context]:
        """Forget the last fit, and note the new columns. Return ``X`` as a matrix, and its context."""
        forget_fit(self)
        matrix = as_matrix(X)
        if type(X) is np.ndarray:
            self.n_features_in_ = matrix.shape[1]
        else:
            validate_data(self, X, skip_check_array=True)
        if columns := column_names(X):
            self.feature_names_in_ = np.array(columns, object)
        unknown = getattr(self, "unknown", "auto")
        return matrix, Context(
            self.n_jobs, self.verbose, classes, columns, device=self.device, unknown=unknown
        )

    def _summary(self) -> list[str]:
        """Return what a verbose fit says about its result."""
        return []

    def _ask(self, X: MatrixLike) -> tuple[Fitted, MatrixLike]:
        """Check new rows against the fitted columns. Return the result to ask, and the rows as a matrix."""
        result = self._fitted
        if result._context.reads_tables:
            return result, self._prepared(X)
        matrix = as_matrix(X)
        if result._context.columns and column_names(X):
            result._context.check_columns(X)
        elif type(X) is not np.ndarray or matrix.shape[1] != self.n_features_in_ or result._context.columns:
            validate_data(self, X, reset=False, skip_check_array=True)
        fills = result._context.preparation.get("filling") and isinstance(matrix, np.ndarray)
        return result, self._prepared(X) if fills and np.isnan(matrix).any() else matrix

    def _prepared(self, X: MatrixLike) -> Prepared:
        """Read new rows as ``tepui predict`` does."""
        source = source_of(in_memory(X))
        values, n_columns, novelty = _native.prepared_rows(
            self._fitted._context.runner, source, self._saved()
        )
        rows = values.reshape(-1, n_columns).view(Prepared)
        rows.novelty = novelty
        return rows

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """In a notebook, show what was found, where scikit-learn would show the parameters."""
        if not self.__sklearn_is_fitted__() or get_config()["display"] != "diagram":
            return super()._repr_mimebundle_(**options)
        # Not at the top, since it imports the density peaks, which import this.
        from ._notebook import summary

        page = summary(self._fitted, repr(self), getattr(self, "cluster_numbers_", None))
        return {"text/plain": repr(self), "text/html": page}

    def __sklearn_is_fitted__(self) -> bool:
        return "_result" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        precomputed = self.metric == "precomputed"
        tags.input_tags.sparse = self.metric != "correlation"
        tags.input_tags.allow_nan = not precomputed
        tags.input_tags.pairwise = tags.input_tags.positive_only = precomputed
        return tags

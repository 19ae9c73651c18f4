"""Outlier scores, and the detector that gives them to new rows."""

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import OutlierMixin

from . import _native
from ._context import Context
from ._estimator import Estimator, fitted
from ._messages import warn_of_missing
from ._metric import measured
from ._result import Result
from ._table import as_matrix, as_table
from ._types import Floats, LabelsLike, MatrixLike, Size


class OutlierDetector(OutlierMixin, Estimator[Result[_native.Outliers]]):  # type: ignore[misc]
    """Finds lone rows, local outliers and small groups, with the interface of scikit-learn's IsolationForest.

    Each row is compared with a sample of the fitted rows, so fitted and new rows are scored alike, in linear
    time. No seed is needed: the sample depends on the content of the rows alone.

    Parameters
    ----------
    contamination : "auto" or float, default="auto"
        The share of the fitted rows to flag, above 0 and at most 0.5. "auto" flags the rows that score above
        0.5, which are at most a tenth, and about 1% if none stand out. It never changes a score.
    metric : str, default="manhattan"
        Any metric of `HDBSCAN`. Under manhattan, euclidean, chebyshev and minkowski, each column of dense
        rows first gets a scale of its own, so no scaler is needed.
    metric_params, n_jobs, verbose
        As in `HDBSCAN`.

    Examples
    --------
    >>> rows = np.random.default_rng(0).normal([170, 70], [8, 10], (1000, 2))
    >>> detector = OutlierDetector().fit(rows)
    >>> detector.predict([[172, 75], [171, 180]]).tolist()
    [1, -1]
    >>> detector.reasons([[172, 75], [171, 180]]).tolist()
    ['', 'x1 high']
    """

    _result_type = Result

    def __init__(
        self,
        *,
        contamination: float | Literal["auto"] = "auto",
        metric: str = "manhattan",
        metric_params: dict[str, float] | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.contamination = contamination
        self.metric = metric
        self.metric_params = metric_params
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: MatrixLike, y: LabelsLike = None, sample_weight: ArrayLike | None = None) -> Self:
        """Learn what is usual, from rows that may hold outliers. The arguments are those of `HDBSCAN.fit`."""
        self._fit(X, sample_weight, "OutlierDetector")
        return self

    def fit_predict(
        self, X: MatrixLike, y: LabelsLike = None, sample_weight: ArrayLike | None = None
    ) -> NDArray[np.int_]:
        """Fit, and return `predict` of the same rows."""
        return self.fit(X, y, sample_weight).predict(X)

    @fitted
    def threshold_(self) -> float:
        """The outlier score above which a row is flagged."""
        return self._fitted._core.threshold

    @fitted
    def offset_(self) -> float:
        """The value of `score_samples` below which a row is flagged, which is minus ``threshold_``."""
        return -self.threshold_

    def outlier_scores(self, X: MatrixLike) -> Floats:
        """Return each row's score, from 0 to 1 and higher for outliers; NaN for one with a missing value."""
        result, matrix = self._ask(X)
        scores = result._core.scores(result._context.runner, result._context.read(matrix))
        warn_of_missing(np.flatnonzero(np.isnan(scores)), str(self.metric))
        return scores

    def score_samples(self, X: MatrixLike) -> Floats:
        """Return minus the `outlier_scores`, so that outliers are lower, as scikit-learn has it."""
        return -self.outlier_scores(X)

    def decision_function(self, X: MatrixLike) -> Floats:
        """Return `score_samples` minus ``offset_``, which is negative for a flagged row."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: MatrixLike) -> NDArray[np.int_]:
        """Return -1 for each flagged row, and 1 for the others. A row with a missing value is not flagged."""
        return np.where(self.outlier_scores(X) > self.threshold_, -1, 1)

    def reasons(self, X: MatrixLike) -> NDArray[np.object_]:
        """Name what makes each flagged row unusual, as in "amount high; hour low". The others get ""."""
        flagged, (result, matrix) = self.predict(X) < 0, self._ask(X)
        context, reasons = result._context, np.full(len(flagged), "", object)
        reasons[flagged] = result._core.reasons(
            context.runner, context.read(matrix), np.flatnonzero(flagged).tolist(), result._description()
        )
        return reasons

    def explain(self, X: MatrixLike) -> Floats:
        """Find each column's share in what sets each row apart from the fitted rows most like it.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            Positive where the row is above those rows, and negative where it is below. The magnitudes in a
            row add up to 1, unless it does not differ at all.

        Raises
        ------
        ValueError
            For places, precomputed distances, or fitted rows that were sparse and wide.
        """
        result, matrix = self._ask(X)
        return result._core.shares(result._context.runner, result._context.read(matrix))


def outlier_scores(
    X: MatrixLike,
    min_samples: Size | None = None,
    *,
    method: Literal["auto", "glosh"] = "auto",
    sample_weight: ArrayLike | None = None,
    metric: str | None = None,
    metric_params: dict[str, float] | None = None,
    n_jobs: int | None = None,
    verbose: bool | int = False,
    device: str = "cpu",
) -> Floats:
    """Score how much of an outlier each row is.

    Parameters
    ----------
    X : array, frame or sparse matrix of shape (n_samples, n_features)
        The rows, or their distances under the precomputed metric.
    min_samples : int or "auto", optional
        For GLOSH, the value of both ``min_samples`` and ``min_cluster_size``. By default, or with "auto", a
        small and a large one are pooled.
    method : {"auto", "glosh"}, default="auto"
        "auto" is the score of `OutlierDetector`, unless ``min_samples`` is given or ``X`` is a sparse graph
        of distances, which only GLOSH takes.
    metric : str, optional
        By default manhattan, or euclidean for GLOSH.
    sample_weight, metric_params, n_jobs, verbose, device
        As in `HDBSCAN`. Only GLOSH uses a GPU.

    Returns
    -------
    ndarray of shape (n_samples,)
        From 0 to 1, higher for outliers; NaN for a row with a missing value.
    """
    if method not in ("auto", "glosh"):
        raise ValueError(f"method must be auto or glosh, got {method!r}")
    matrix = as_matrix(X)
    is_graph = metric == "precomputed" and sparse.issparse(matrix)
    if method == "auto" and min_samples is None and not is_graph:
        detector = OutlierDetector(metric_params=metric_params, n_jobs=n_jobs, verbose=verbose)
        detector.metric = detector.metric if metric is None else metric
        return detector.fit(matrix, sample_weight=sample_weight).outlier_scores(matrix)
    metric = "euclidean" if metric is None else metric
    size = "auto" if min_samples is None else min_samples
    params, measure = measured({"min_samples": size, "metric": metric, "metric_params": metric_params})
    runner = Context(n_jobs, verbose, device=device).runner
    scores = _native.glosh(runner, params, as_table(matrix, sample_weight)._replace(measure=measure))
    warn_of_missing(np.flatnonzero(np.isnan(scores)), str(metric))
    return scores

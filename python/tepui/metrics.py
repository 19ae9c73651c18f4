"""Scores for clusterings and classifications.

Labels may be numbers or strings. Noise and unknown are -1, None, NaN or "". Where -1 is a true class,
``unknown`` names the label of an unlabelled row, as in `tepui.DensityClassifier`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._context import Runner
from ._hierarchy import Hierarchy
from ._labels import encode, read_labels
from ._metric import measured
from ._table import as_matrix, as_table
from ._types import Codes, Floats, LabelsLike, MatrixLike, Metric, Unknown

__all__ = [
    "BCubed",
    "adjusted_rand_index",
    "bcubed",
    "dbcv",
    "dbcv_by_cluster",
    "hai",
    "macro_f",
    "micro_precision",
]


class BCubed(NamedTuple):
    """The means over the rows of their precision, their recall, and the harmonic mean of those two."""

    precision: float
    recall: float
    f: float


def adjusted_rand_index(
    labels_true: LabelsLike, labels_pred: LabelsLike, *, unknown: Unknown = "auto"
) -> float:
    """Return the adjusted Rand index, with each noise row, on either side, as a cluster of its own."""
    return _native.adjusted_rand_index(Runner(), encode(labels_true, unknown)[0], encode(labels_pred)[0])


def bcubed(labels_true: LabelsLike, labels_pred: LabelsLike, *, unknown: Unknown = "auto") -> BCubed:
    """Return BCubed over the rows whose class is known, with each noise row as a cluster of its own."""
    return BCubed(*_native.bcubed(Runner(), encode(labels_true, unknown)[0], encode(labels_pred)[0]))


def macro_f(y_true: LabelsLike, y_pred: LabelsLike, *, unknown: Unknown = "auto") -> float:
    """Return the mean over the true classes of their F-measures. A row predicted as unknown is a miss."""
    return _native.macro_f(Runner(), *_shared_codes(y_true, y_pred, unknown))


def micro_precision(y_true: LabelsLike, y_pred: LabelsLike, *, unknown: Unknown = "auto") -> float:
    """Return the share of predictions that are right, leaving out rows predicted as unknown."""
    return _native.micro_precision(Runner(), *_shared_codes(y_true, y_pred, unknown))


def _shared_codes(y_true: LabelsLike, y_pred: LabelsLike, unknown: Unknown) -> tuple[Codes, Codes]:
    (truth, classes), (guesses, guessed) = read_labels(y_true, unknown), encode(y_pred, unknown)
    code_of = {name: code for code, name in enumerate(classes.tolist())}
    recoded = [code_of.get(name, len(classes)) for name in guessed.tolist()]
    return truth, np.array([*recoded, -1], np.int32)[guesses]


def dbcv(
    X: MatrixLike,
    labels: LabelsLike,
    *,
    sample_weight: ArrayLike | None = None,
    metric: Metric = "euclidean",
    metric_params: dict[str, Any] | None = None,
    n_jobs: int | None = None,
) -> float:
    """Score how well clusters are separated next to how sparse they are inside (Moulavi et al. 2014).

    Memory is linear, and time is quadratic in the size of each cluster.

    Parameters
    ----------
    X : array, frame or sparse matrix of shape (n_samples, n_features)
        The rows. Precomputed distances are refused, since the score needs a dimension.
    labels : array-like of shape (n_samples,)
        At least two clusters.
    sample_weight, metric, metric_params, n_jobs
        As in `tepui.HDBSCAN`.

    Returns
    -------
    float
        From -1 to 1: the clusters' validities, weighted by their share of all rows, noise included.
    """
    return _validate(X, labels, sample_weight, metric, metric_params, n_jobs)[0]


def dbcv_by_cluster(
    X: MatrixLike,
    labels: LabelsLike,
    *,
    sample_weight: ArrayLike | None = None,
    metric: Metric = "euclidean",
    metric_params: dict[str, Any] | None = None,
    n_jobs: int | None = None,
) -> Floats:
    """Return the validity of each cluster, in ascending order of label. See `dbcv`."""
    return _validate(X, labels, sample_weight, metric, metric_params, n_jobs)[1]


def _validate(
    X: MatrixLike,
    labels: LabelsLike,
    weights: ArrayLike | None,
    metric: Metric,
    metric_params: dict[str, Any] | None,
    n_jobs: int | None,
    dimension: int | None = None,
) -> tuple[float, Floats]:
    params, measure = measured({"metric": metric, "metric_params": metric_params, "dimension": dimension})
    table = as_table(as_matrix(X), weights)._replace(measure=measure)
    return _native.dbcv(Runner(n_jobs), params, table, encode(labels)[0])


def hai(first: Hierarchy, second: Hierarchy) -> float:
    """Return the hierarchy agreement index of two hierarchies of the same rows: 1 if they are equal.

    It is exact up to about 1,400 distinct rows. Beyond, it comes from a fixed sample of pairs, with an
    error below 0.001.
    """
    return first._core.agreement(first._context.runner, second._core)

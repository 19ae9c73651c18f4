"""Outlier scores."""

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._context import Context
from ._messages import warn_of_missing
from ._table import as_matrix, as_table
from ._types import Floats, MatrixLike, Size


def outlier_scores(
    X: MatrixLike,
    min_samples: Size = "auto",
    *,
    sample_weight: ArrayLike | None = None,
    metric: str = "euclidean",
    metric_params: dict[str, float] | None = None,
    n_jobs: int | None = None,
    verbose: bool | int = False,
    device: str = "cpu",
) -> Floats:
    """Score how much of an outlier each row is, by GLOSH.

    Parameters
    ----------
    X : array, frame or sparse matrix of shape (n_samples, n_features)
        The rows, or their distances under the precomputed metric.
    min_samples : int or "auto", default="auto"
        The value of both ``min_samples`` and ``min_cluster_size``. "auto" pools a small and a large one,
        which finds both lone rows beside a dense cluster and small groups of outliers.
    sample_weight, metric, metric_params, n_jobs, verbose, device
        As in `HDBSCAN`.

    Returns
    -------
    ndarray of shape (n_samples,)
        From 0 to 1, higher for outliers; NaN for a row with a missing value.
    """
    params = {"min_samples": min_samples, "metric": metric, "metric_params": metric_params}
    scores = _native.outlier_scores(
        Context(n_jobs, verbose, device=device).runner, params, as_table(as_matrix(X), sample_weight)
    )
    warn_of_missing(np.flatnonzero(np.isnan(scores)), metric)
    return scores

"""The ``hdbscan`` package's scores for a clustering."""

from typing import Any

import numpy as np

from ..._types import Codes, Floats, LabelsLike, MatrixLike, Metric
from ...metrics import _validate


def validity_index(
    X: MatrixLike,
    labels: LabelsLike,
    metric: Metric = "euclidean",
    d: int | None = None,
    per_cluster_scores: bool = False,
    **metric_params: Any,
) -> float | tuple[float, Floats]:
    """Return `tepui.metrics.dbcv`, and with ``per_cluster_scores`` each cluster's validity too.

    ``d`` is the dimension of the rows, which precomputed distances need. Labels of only noise score 0.
    """
    given = {name: value for name, value in metric_params.items() if value is not None} or None
    is_all_noise = np.all(np.asarray(labels) == -1)
    score, by_cluster = (
        (0.0, np.zeros(0)) if is_all_noise else _validate(X, labels, None, metric, given, None, d)
    )
    return (score, by_cluster) if per_cluster_scores else score


def relative_validity(spanning_tree: Floats, labels: Codes) -> float:
    """Return DBCV with each cluster's sparseness and separation read off the tree of all rows."""
    ends, weights = labels[spanning_tree[:, :2].astype(np.intp)], spanning_tree[:, 2]
    sizes, noisy = np.bincount(labels + 1)[1:], (ends < 0).sum(axis=1)
    if not len(sizes):
        return 0.0
    inside, between = (noisy == 0) & (ends[:, 0] == ends[:, 1]), (noisy == 0) & (ends[:, 0] != ends[:, 1])
    sparseness, separation = np.zeros(len(sizes)), np.full(len(sizes), np.inf)
    np.maximum.at(sparseness, ends[inside, 0], weights[inside])
    np.minimum.at(separation, ends[between].ravel(), weights[between].repeat(2))
    # A cluster that no edge joins to another counts as twice the longest edge away. A lone one uses the
    # shortest edge to the noise.
    longest = weights[np.isfinite(weights)].max()
    separation[np.isinf(separation)] = 2 * (
        longest if len(sizes) > 1 else weights[noisy == 1].min(initial=longest)
    )
    scale = np.maximum(np.maximum(separation, sparseness), np.finfo(float).tiny)
    return float(sizes @ ((separation - sparseness) / scale) / len(labels))

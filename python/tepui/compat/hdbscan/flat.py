"""The ``hdbscan`` package's flat module: a given number of clusters, by a choice of epsilon.

`tepui.HDBSCAN` has ``n_clusters`` too, which usually gives more even clusters.
"""

import copy
from typing import Any

import numpy as np

from ..._clustering import Clustering
from ..._messages import warn
from ..._types import Codes, Floats, MatrixLike, Selection
from .hdbscan_ import HDBSCAN


def HDBSCAN_flat(
    X: MatrixLike,
    n_clusters: int | None = None,
    cluster_selection_epsilon: float = 0.0,
    clusterer: HDBSCAN | None = None,
    inplace: bool = False,
    **kwargs: Any,
) -> HDBSCAN:
    """Fit a clusterer, and set its epsilon so that it has ``n_clusters``.

    It is a new one with the parameters ``kwargs``, a copy of ``clusterer``, or with ``inplace`` that itself.
    """
    model = HDBSCAN(**kwargs) if clusterer is None else clusterer if inplace else copy.copy(clusterer)
    model.fit(X)
    if n_clusters is not None or cluster_selection_epsilon:
        selection = _selection(model, n_clusters, cluster_selection_epsilon)
        model._result = model.hierarchy_.clusters(**selection)
        model.cluster_selection_method = selection["cluster_selection_method"]
        model.cluster_selection_epsilon = selection["cluster_selection_epsilon"]
    return model


def approximate_predict_flat(
    clusterer: HDBSCAN,
    points_to_predict: MatrixLike,
    n_clusters: int | None = None,
    cluster_selection_epsilon: float | None = None,
    prediction_data: object = None,
    return_prediction_data: bool = False,
) -> tuple[Codes, Floats] | tuple[Codes, Floats, Clustering]:
    """Return the labels and strengths of new rows among that many clusters.

    The prediction data that it can return, and take again, is that `tepui.Clustering`.
    """
    clustering = _clustering(clusterer, n_clusters, cluster_selection_epsilon, prediction_data)
    new = clustering.place(points_to_predict)
    return (*new[:2], clustering) if return_prediction_data else new[:2]


def membership_vector_flat(
    clusterer: HDBSCAN,
    points_to_predict: MatrixLike,
    prediction_data: object = None,
    n_clusters: int | None = None,
    cluster_selection_epsilon: float | None = 0.0,
) -> Floats:
    """Return each new row's share in each of that many clusters."""
    clustering = _clustering(clusterer, n_clusters, cluster_selection_epsilon or None, prediction_data)
    shares = clustering.membership(points_to_predict)
    return shares if clustering.n_clusters else np.zeros(len(shares))


def all_points_membership_vectors_flat(
    clusterer: HDBSCAN,
    prediction_data: object = None,
    n_clusters: int | None = None,
    cluster_selection_epsilon: float | None = None,
) -> Floats:
    """Return the same for the fitted rows."""
    return membership_vector_flat(clusterer, None, prediction_data, n_clusters, cluster_selection_epsilon)


def _clustering(model: HDBSCAN, count: int | None, epsilon: float | None, given: object) -> Clustering:
    if isinstance(given, Clustering):
        return given
    if count in (None, model.n_clusters_) and epsilon is None:
        return model.clustering_
    return model.hierarchy_.clusters(**_selection(model, count, epsilon or 0.0))


def _selection(model: HDBSCAN, count: int | None, epsilon: float) -> Selection:
    """Return the model's selection with this epsilon, or with the one that gives the count."""
    hierarchy, selection = model.hierarchy_, model._selection()
    if count is None:
        return selection | {"cluster_selection_epsilon": float(epsilon)}
    if hierarchy.smoothed:
        raise ValueError("epsilon does not set the number of topics; use tepui.HDBSCAN(n_clusters=...)")
    if epsilon:
        warn("cluster_selection_epsilon is ignored, since n_clusters is given")
    selection["cluster_selection_epsilon"] = 0.0
    most = hierarchy.clusters(**selection).n_clusters
    if count > most and selection["cluster_selection_method"] == "eom":
        warn(f"Cannot predict more than {most} clusters by excess of mass, so the leaves are selected")
        selection["cluster_selection_method"] = "leaf"
        most = hierarchy.clusters(**selection).n_clusters
    if count > most:
        warn(f"the tree has only {most} clusters; use a smaller min_cluster_size for {count}")
    found = hierarchy._core.epsilon_for(hierarchy._context.runner, {**selection, "n_clusters": count})
    return selection | {"cluster_selection_epsilon": found}

"""The ``hdbscan`` package's functions for new rows and soft clusters. They take any tepui clusterer."""

import numpy as np

from ..._clusterer import Clusterer
from ..._types import Codes, Floats, MatrixLike


def approximate_predict(
    clusterer: Clusterer, points_to_predict: MatrixLike, return_connecting_points: bool = False
) -> tuple[Codes, Floats] | tuple[Codes, Floats, Codes]:
    """Return the labels and strengths of new rows, and if asked their `connecting_rows`."""
    new = clusterer.place(points_to_predict)[:2]
    return (*new, connecting_rows(clusterer, points_to_predict)) if return_connecting_points else new


def connecting_rows(clusterer: Clusterer, points_to_predict: MatrixLike) -> Codes:
    """Return the fitted row through which each new one joins the tree, or -1."""
    clustering, matrix = clusterer._ask(points_to_predict)
    return clustering._core.connecting_rows(clustering._context.runner, clustering._context.read(matrix))


def approximate_predict_scores(clusterer: Clusterer, points_to_predict: MatrixLike) -> Floats:
    """Return the outlier scores of new rows."""
    return clusterer.place(points_to_predict).outlier_scores


def membership_vector(clusterer: Clusterer, points_to_predict: MatrixLike) -> Floats:
    """Return each new row's share in each cluster, or one zero per row if there are no clusters."""
    shares = clusterer.membership(points_to_predict)
    return shares if clusterer.n_clusters_ else np.zeros(len(shares))


def all_points_membership_vectors(clusterer: Clusterer) -> Floats:
    """Return the same for the fitted rows."""
    return membership_vector(clusterer, None)

"""The ``hdbscan`` package's functions for new rows and soft clusters. They take any tepui clusterer."""

import numpy as np

from ..._clusterer import Clusterer
from ..._types import Codes, Floats, MatrixLike


def approximate_predict(clusterer: Clusterer, points_to_predict: MatrixLike) -> tuple[Codes, Floats]:
    """Return the labels and strengths of new rows."""
    return clusterer.place(points_to_predict)[:2]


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

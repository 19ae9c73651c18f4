"""COP-k-means and Semi-AP, two of SSDPC's baselines.

Every pair of labelled rows is a constraint: a must-link within a class, and a cannot-link across classes.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.cluster import affinity_propagation

from ..data import Array

_K_MEANS_ROUNDS, _PREFERENCES_TRIED = 100, 12


def cop_k_means(X: Array, y: Array, k: int, seed: int) -> Array:
    """Run k-means in which each row in turn takes the nearest centre that breaks no constraint.

    That is Wagstaff et al. (2001). The first row of a class decides for the others.
    """
    rng = np.random.default_rng(seed)
    centres, labels = X[rng.choice(len(X), k, replace=False)], np.full(len(X), -1)
    known = rng.permutation(np.flatnonzero(y >= 0))
    firsts = known[np.sort(np.unique(y[known], return_index=True)[1])]
    for _ in range(_K_MEANS_ROUNDS):
        distances, previous, free = cdist(X, centres), labels, np.ones(k, bool)
        labels = distances.argmin(axis=1)
        for row in firsts:
            cluster = np.flatnonzero(free)[distances[row, free].argmin()]
            labels[y == y[row]], free[cluster] = cluster, False
        if np.array_equal(labels, previous):
            break
        for cluster in np.unique(labels):
            centres[cluster] = X[labels == cluster].mean(axis=0)
    return labels


def constrained_costs(X: Array, y: Array) -> Array:
    """Return squared distances in which a must-link is a free short cut, and a cannot-link is infinite."""
    costs: Array = cdist(X, X, "sqeuclidean")
    for label in np.unique(y[y >= 0]):
        to_class = costs[:, y == label].min(axis=1)
        np.minimum(costs, to_class + to_class[:, None], out=costs)
    costs[np.outer(y >= 0, y >= 0) & (y != y[:, None])] = np.inf
    return costs


def semi_ap(X: Array, y: Array, k: int, seed: int) -> Array:
    """Run affinity propagation on `constrained_costs`, then move each class whole to an exemplar of its own.

    That is Xiao and Yu (2008).
    """
    costs = constrained_costs(X, y)
    costs = np.nan_to_num(costs, posinf=len(X) * costs[np.isfinite(costs)].max())
    costs = costs[:, _exemplars(costs, costs[y < 0].sum(axis=0).min() / k**2, k, seed)]
    labels, classes = costs.argmin(axis=1), np.unique(y[y >= 0])
    totals = [costs[y == label].sum(axis=0) for label in classes]
    for at, cluster in zip(*linear_sum_assignment(totals), strict=True):
        labels[y == classes[at]] = cluster
    return np.asarray(labels)


def _exemplars(costs: Array, price: float, k: int, seed: int) -> Array:
    """Search for a price per exemplar that gives k of them. Failing that, return the nearest count."""
    low, high, tried = 0.0, np.inf, []
    for _ in range(_PREFERENCES_TRIED):
        settings = {"damping": 0.9, "convergence_iter": 30, "max_iter": 500, "random_state": seed}
        tried.append(np.asarray(affinity_propagation(-costs, preference=-price, **settings)[0], int))
        if len(tried[-1]) == k:
            break
        low, high = (price, high) if len(tried[-1]) > k else (low, price)
        price = 2 * low if high == np.inf else (low + high) / 2
    return min((found for found in tried if len(found)), key=lambda found: abs(len(found) - k))

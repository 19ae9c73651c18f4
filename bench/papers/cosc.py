"""COSC (Rangapuram and Hein 2012): the least normalised cut that keeps all constraints.

Constraints between all labelled rows fix each one's side. The inner problem of its ratio descent is then a
minimum cut, which SciPy solves.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse import csgraph
from sklearn.neighbors import kneighbors_graph

from ..data import Array

_NEIGHBOURS, _STARTS, _SMOOTH_VECTORS = 10, 10, 6
#: SciPy's flows are 32-bit integers. The sum of all weights is scaled to this.
_CAPACITY = 2**26


def cosc(X: Array, y: Array, k: int, seed: int) -> Array:
    """Cut one labelled class after another from the rest. There are as many clusters as such classes."""
    graph = kneighbors_graph(X, _NEIGHBOURS, mode="distance").tocoo()
    reach = np.maximum(graph.max(axis=1).toarray().ravel(), np.finfo(float).tiny)
    graph.data = np.exp(-4 * (graph.data / reach[graph.row]) ** 2)
    weights, rng = graph.maximum(graph.T).toarray(), np.random.default_rng(seed)
    labels, rest = np.zeros(len(X), int), np.arange(len(X))
    for cluster, label in enumerate(np.unique(y[y >= 0])[1:k], 1):
        side = bipartition(weights[np.ix_(rest, rest)], y[rest] == label, y[rest] >= 0, rng)
        labels[rest[side]], rest = cluster, rest[~side]
    return labels


def normalised_cut(weights: Array, side: Array) -> float:
    """Return the weight between the two sides, over each side's volume, summed."""
    degrees = weights.sum(axis=1)
    return float(side @ weights @ ~side * (1 / degrees[side].sum() + 1 / degrees[~side].sum()))


def bipartition(weights: Array, inside: Array, known: Array, rng: np.random.Generator) -> Array:
    """Descend from several starts, and return the best side. Of the known rows it holds just `inside`."""
    # A loop gives volume to a row whose neighbours went with an earlier cut.
    weights = weights + np.diag(np.where(weights.any(axis=1), 0, weights.max() * 1e-6))
    degrees = weights.sum(axis=1)
    laplacian = np.diag(degrees) - weights
    smooth = eigh(laplacian, np.diag(degrees), subset_by_index=(1, _SMOOTH_VECTORS))[1]
    spread = np.linalg.solve(laplacian + np.diag(known + 1e-9 * degrees), inside.astype(float))
    starts = [
        spread,
        smooth[:, 0],
        -smooth[:, 0],
        *rng.normal(size=(_STARTS - 3, _SMOOTH_VECTORS)) @ smooth.T,
    ]
    sides = [_descend(weights, _best_threshold(weights, f, inside, known), known) for f in starts]
    return min(sides, key=lambda side: normalised_cut(weights, side))


def _best_threshold(weights: Array, values: Array, inside: Array, known: Array) -> Array:
    order = np.argsort(-np.where(known, np.where(inside, np.inf, -np.inf), values))
    ordered = weights[np.ix_(order, order)]
    cuts = np.cumsum(np.triu(ordered, 1).sum(axis=1) - np.tril(ordered, -1).sum(axis=1))
    volumes = np.cumsum(ordered.sum(axis=1))
    last = np.arange(inside.sum() - 1, len(order) - (known & ~inside).sum())
    best = last[np.argmin(cuts[last] / (volumes[last] * (volumes[-1] - volumes[last])))]
    return np.isin(np.arange(len(order)), order[: best + 1])


def _descend(weights: Array, side: Array, known: Array) -> Array:
    """Minimise the cut less the present ratio times the linearised balance, for as long as that helps."""
    n, degrees = len(side), weights.sum(axis=1)
    while True:
        ratio = normalised_cut(weights, side)
        pull = ratio * degrees * (side - degrees @ side / degrees.sum())
        pull[known] = np.where(side, 1, -1)[known] * 2 * degrees[known]
        network = np.zeros((n + 2, n + 2))
        network[:n, :n], network[n, :n], network[:n, n + 1] = weights, pull.clip(0), (-pull).clip(0)
        capacities = sparse.csr_array(np.ceil(network * (_CAPACITY / degrees.sum())).astype(np.int32))
        residual = capacities - csgraph.maximum_flow(capacities, n, n + 1).flow
        better = np.isin(np.arange(n), csgraph.breadth_first_order(residual > 0, n)[0])
        if normalised_cut(weights, better) >= ratio:
            return side
        side = better

"""Approximate neighbour graphs of unit rows. Each gives the recall of a sample as its evidence."""

# mypy: disable-error-code="import-not-found, import-untyped, no-untyped-call"

from collections.abc import Callable
from functools import partial

import numpy as np

import tepui

from ..data import Array, Data
from ..timing import Contender

#: The neighbours that count, without the row itself, and the rows that they are checked for.
NEIGHBOURS, _SAMPLED = 15, 1000


def recall(X: Array, found: Array) -> Array:
    """Return the share of a sample's true neighbours that are found. One that is as near counts too."""
    rows = np.linspace(0, len(X) - 1, _SAMPLED).astype(int)
    hits = 0
    for some in np.array_split(rows, 20):
        similarities = X[some] @ X.T
        similarities[np.arange(len(some)), some] = -np.inf
        least = np.partition(similarities, -NEIGHBOURS)[:, -NEIGHBOURS, None]
        is_near = np.take_along_axis(similarities, found[some].astype(int), 1) >= least - 1e-6
        hits += is_near.sum(axis=1).clip(max=NEIGHBOURS).sum()
    return np.array([hits / (NEIGHBOURS * _SAMPLED)])


def _contender(name: str, search: Callable[[Array], Array]) -> Contender:
    def prepare(data: Data) -> Callable[[], tuple[Array, Array]]:
        return lambda: (data.X, search(data.X))

    return Contender(name, prepare, lambda result: recall(*result))


def _tepui(X: Array) -> Array:
    return tepui.DensityGraph(NEIGHBOURS + 1, metric="cosine", neighbors="approximate").fit(X).kneighbors()[1]


def _pynndescent(width: int, X: Array) -> Array:
    from pynndescent import NNDescent

    return np.asarray(NNDescent(X, metric="dot", n_neighbors=width, n_jobs=-1).neighbor_graph[0])


def _deglib(edges: int, X: Array) -> Array:
    import deglib

    graph = deglib.build_from_data(X, edges_per_vertex=edges, metric=deglib.Metric.FP32_InnerProduct)
    rows = np.arange(len(X), dtype=np.uint32)
    return np.asarray(graph.explore(rows, NEIGHBOURS + 1, eps=0.0, threads=0)[0])


def _faiss(probes: int, X: Array) -> Array:
    import faiss

    cells = max(1, len(X) // 256)
    index = faiss.IndexIVFFlat(faiss.IndexFlatIP(X.shape[1]), X.shape[1], cells, faiss.METRIC_INNER_PRODUCT)
    index.cp.niter, index.cp.max_points_per_centroid, index.nprobe = 4, 40, probes
    index.train(X)
    index.add(X)
    return np.asarray(index.search(X, NEIGHBOURS + 1)[1])


OURS = _contender("tepui", _tepui)
#: Each peer's settings, from the quickest on.
PEERS = {
    "pynndescent": [_contender(f"n_neighbors={k}", partial(_pynndescent, k)) for k in range(16, 47, 3)],
    "deglib": [_contender(f"edges_per_vertex={k}", partial(_deglib, k)) for k in (16, 24, 32)],
    "faiss": [_contender(f"IVF, nprobe={k}", partial(_faiss, k)) for k in (12, 24, 48)],
}

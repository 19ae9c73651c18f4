"""Other metrics and forms of input, each against the exact peers that take it."""

from collections.abc import Callable, Iterator
from functools import partial

from ..contenders.trees import fast_plscan, fit, hdbscan, hdbscan_rs, scikit_learn
from ..data import Data, blobs, distance_matrix, fingerprints, neighbour_graph, tf_idf, uniform
from ..options import Options
from ..race import Row, race
from ..report import Table
from ..timing import Contender


def _row(name: str, data: Callable[[], Data], *peers: Contender, target: float | None = 5) -> Row:
    return Row(name, data, fit(), peers, target)


def tables(options: Options) -> Iterator[Table]:
    """Yield the race."""
    plscan, rs = fast_plscan(), hdbscan_rs()
    trees, matrices = (plscan, hdbscan("boruvka_kdtree")), (scikit_learn(), hdbscan("generic"))
    texts, bits = partial(tf_idf, options.data, n=10_000), partial(fingerprints, 3000, 1024)
    rows = [
        _row("manhattan, blobs 100k x 5", lambda: blobs(100_000, 5).under("manhattan"), *trees, rs),
        _row("manhattan, blobs 6k x 128", lambda: blobs(6000, 128).under("manhattan"), plscan, *matrices, rs),
        _row("chebyshev, blobs 100k x 5", lambda: blobs(100_000, 5).under("chebyshev"), *trees),
        _row("minkowski p=3, blobs 30k x 5", lambda: blobs(30_000, 5).under("minkowski", 3), *trees, rs),
        _row("correlation, blobs 8k x 64", lambda: blobs(8000, 64).under("correlation"), *matrices),
        _row("hamming, 3k x 1024 bits", lambda: bits().under("hamming"), *matrices, plscan),
        _row("jaccard, 3k x 1024 bits", bits, *matrices, plscan),
        _row("jaccard, 100k x 1024 bits", lambda: fingerprints(100_000, 1024), target=None),
        _row("sparse cosine, TF-IDF of 10k titles", lambda: texts("stackoverflow20k"), *matrices),
        _row(
            "sparse euclidean, TF-IDF of 10k queries",
            lambda: texts("banking77").under("euclidean"),
            *matrices,
        ),
        _row("matrix, 8k x 8k", lambda: distance_matrix(blobs(8000, 5)), *matrices, rs, plscan, target=2),
        _row(
            "sparse graph, 200k rows, 20 neighbours",
            lambda: neighbour_graph(uniform(200_000, 3), 20),
            plscan,
            scikit_learn(),
            target=2,
        ),
    ]
    yield race("inputs", rows, options)[0]

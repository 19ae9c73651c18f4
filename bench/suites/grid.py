"""No cliffs: tepui should be the fastest exact package for any shape of data."""

from collections.abc import Callable, Iterator

from ..contenders.trees import fast_plscan, fit, hdbscan_rs, quitefastmst, scikit_learn
from ..data import Data, blobs, heavy_tailed, uniform
from ..options import Options
from ..race import Row, race
from ..report import Table

#: The kind of data, rows, columns, min_samples and type.
Cell = tuple[Callable[[int, int], Data], int, int, int, str]

GROWTH: list[Cell] = [(blobs, 10**power, 2, 10, "float64") for power in range(2, 8)]
CELLS: list[Cell] = [
    (blobs, 500_000, 1, 10, "float64"),
    (heavy_tailed, 100_000, 1, 100, "float32"),
    (uniform, 500_000, 2, 2, "float32"),
    (heavy_tailed, 300_000, 2, 10, "float64"),
    (blobs, 100_000, 2, 200, "float64"),
    (uniform, 200_000, 3, 50, "float32"),
    (heavy_tailed, 200_000, 4, 5, "float32"),
    (uniform, 50_000, 6, 10, "float64"),
    (blobs, 30_000, 8, 200, "float32"),
    (uniform, 20_000, 10, 2, "float64"),
    (heavy_tailed, 20_000, 12, 10, "float64"),
    (uniform, 10_000, 16, 25, "float32"),
    (blobs, 300, 16, 5, "float64"),
    (blobs, 30_000, 20, 2, "float32"),
    (blobs, 15_000, 32, 10, "float64"),
    (heavy_tailed, 8000, 32, 100, "float32"),
    (uniform, 8000, 64, 10, "float64"),
    (blobs, 8000, 128, 200, "float32"),
    (heavy_tailed, 8000, 256, 10, "float64"),
    (uniform, 1000, 384, 2, "float32"),
    (blobs, 8000, 768, 15, "float32"),
    (blobs, 100, 1536, 5, "float64"),
    (uniform, 5000, 1536, 50, "float32"),
    (heavy_tailed, 5000, 1536, 10, "float64"),
]


def _row(kind: Callable[[int, int], Data], n: int, d: int, k: int, dtype: str) -> Row:
    peers = [quitefastmst(k), hdbscan_rs(k)]
    if k > 2:  # It refuses fewer than two other rows.
        peers.append(fast_plscan(k))
    if 10 <= d <= 20:  # Around here a kd-tree stops paying.
        peers.append(quitefastmst(k, "brute"))
    if n <= 10_000:
        peers.insert(0 if d > 64 else len(peers), scikit_learn(k))
    name = f"{kind.__name__.replace('_', '-')}, {n:,} x {d}, k={k}, {dtype}"
    return Row(name, lambda: kind(n, d).cast(dtype), fit(min_samples=k), peers, 1)


def tables(options: Options) -> Iterator[Table]:
    """Yield the cells, and the growth with the number of rows."""
    yield race("grid", (_row(*cell) for cell in CELLS), options)[0]
    sizes = {_row(*cell).name: cell[1] for cell in GROWTH}
    table = race("growth", (_row(*cell) for cell in GROWTH), options)[0]
    table.figures = [{**figure, "n": sizes[figure["row"]]} for figure in table.figures]
    yield table

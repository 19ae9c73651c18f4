"""Generated rows, and the sets of the data folder."""

import csv
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import scale

Array = NDArray[Any]
_WARM_UP_ROWS = 500


@dataclass(frozen=True)
class Data:
    """Rows (dense or sparse), their classes with -1 for unknown, and how to compare them."""

    X: Any
    y: Array = field(default_factory=lambda: np.empty(0, int))
    metric: str = "euclidean"
    #: Minkowski's power.
    p: float | None = None
    #: For the warm-up, where a slice of the rows would not do.
    miniature: Self | None = None

    def small(self) -> Self:
        """Return a few of the rows, to warm up on."""
        rows = slice(None, None, max(1, self.X.shape[0] // _WARM_UP_ROWS))
        if self.miniature:
            return self.miniature
        X = self.X[rows, rows] if self.metric == "precomputed" else self.X[rows]
        return replace(self, X=X.copy(), y=self.y[rows])

    def under(self, metric: str, p: float | None = None) -> Self:
        """Return the same rows under another metric."""
        return replace(self, metric=metric, p=p)

    def cast(self, dtype: str) -> Self:
        """Return the rows in another type."""
        return replace(self, X=self.X.astype(dtype, copy=False))

    def standardised(self) -> Self:
        """Return the rows with each column z-scored."""
        return replace(self, X=scale(self.X))

    def sparsely_labelled(self, share: float, seed: int = 0, *, every_class: bool = True) -> Self:
        """Hide all but a share of the classes."""
        order = np.random.default_rng(seed).permutation(np.flatnonzero(self.y >= 0))
        firsts = order[np.unique(self.y[order], return_index=True)[1]] if every_class else order[:0]
        rest = order[~np.isin(order, firsts)][: max(0, round(share * len(self.y)) - len(firsts))]
        shown = np.isin(np.arange(len(self.y)), np.concatenate([firsts, rest]))
        return replace(self, y=np.where(shown, self.y, -1))


def blobs(n: int, d: int, groups: int = 30) -> Data:
    """Return Gaussians of uneven sizes in [0, 100]^d, with deviations from 0.5 to 4, and 10% noise."""
    rng = np.random.default_rng(0)
    centres, deviations = rng.uniform(0, 100, (groups, d)), rng.uniform(0.5, 4, groups)
    y = rng.choice(groups, n, p=rng.dirichlet(np.full(groups, 2.0)))
    X = centres[y] + deviations[y, None] * rng.standard_normal((n, d))
    noise = rng.random(n) < 0.1
    X[noise] = rng.uniform(0, 100, (noise.sum(), d))
    return Data(X, np.where(noise, -1, y))


def ribbons(n: int, d: int = 8, groups: int = 12) -> Data:
    """Return bent, flattened, unevenly dense groups to 4 decimals, with 5% noise and 5% repeated rows."""
    rng = np.random.default_rng(0)
    centres, scales = rng.uniform(-12, 12, (groups, d)), np.exp(rng.uniform(-1.5, 0.5, groups))
    turns = np.linalg.qr(rng.standard_normal((groups, d, d)))[0]
    y = rng.choice(groups, n, p=rng.dirichlet(np.full(groups, 1.5)))
    along = rng.beta(1.5, 4, n)
    X = rng.standard_normal((n, d)) * 0.6 ** np.arange(d) * (scales[y] * (0.3 + 2 * along))[:, None]
    X[:, -3:] += 6 * np.column_stack([np.sin(5 * along), np.cos(3 * along), 2 * along])
    for group in range(groups):
        X[y == group] = X[y == group] @ turns[group] + centres[group]
    noise = rng.random(n) < 0.05
    X[noise], y[noise] = rng.uniform(-20, 20, (noise.sum(), d)), -1
    rows = np.arange(n)
    repeated = np.flatnonzero(rng.random(n) < 0.05)
    rows[repeated] = repeated * rng.random(len(repeated)) ** 4  # Early rows recur many times.
    return Data(X[rows].round(4), y[rows])


def uniform(n: int, d: int) -> Data:
    """Return rows with no structure, which defeat pruning."""
    return Data(np.random.default_rng(0).random((n, d)))


def heavy_tailed(n: int, d: int) -> Data:
    """Return rows of a multivariate t distribution with two degrees of freedom."""
    rng = np.random.default_rng(0)
    return Data(rng.standard_normal((n, d)) / np.sqrt(rng.chisquare(2, (n, 1)) / 2))


def embeddings(n: int, d: int) -> Data:
    """Return unit rows like a text model's: 100 overlapping topics, with a decaying spectrum."""
    rng = np.random.default_rng(0)
    y = rng.integers(100, size=n)
    X = (rng.standard_normal((100, d))[y] + rng.standard_normal((n, d))) / np.sqrt(np.arange(d) + 10)
    X = X @ np.linalg.qr(rng.standard_normal((d, d)))[0]
    return Data(X / np.linalg.norm(X, axis=1, keepdims=True), y)


def fingerprints(n: int, d: int) -> Data:
    """Return sparse bits like molecules': most of one of 200 scaffolds, and a few of their own."""
    rng = np.random.default_rng(0)
    y = rng.integers(200, size=n)
    kept = (rng.random((200, d)) < 0.05)[y] & (rng.random((n, d), np.float32) < 0.8)
    return Data(kept | (rng.random((n, d), np.float32) < 0.01), y, "jaccard")


def distance_matrix(data: Data) -> Data:
    """Return all the distances."""
    matrix = pairwise_distances(data.X)
    return Data(np.maximum(matrix, matrix.T), metric="precomputed")


def neighbour_graph(data: Data, k: int) -> Data:
    """Return the symmetric sparse graph of each row's nearest."""

    def graph(X: Array) -> Data:
        edges = kneighbors_graph(X, k, mode="distance", n_jobs=-1)
        return Data(edges.maximum(edges.T).tocsr(), metric="precomputed")

    return replace(graph(data.X), miniature=graph(data.small().X))


def unit_vectors(places: Data) -> Data:
    """Turn latitudes and longitudes in degrees into points on the sphere."""
    lat, lon = np.radians(places.X.T)
    return Data(np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]))


def unscaled(folder: Path, name: str) -> Data:
    """Return a set of the data folder in float64, and otherwise as it is."""
    with np.load(folder / f"data/sets/{name}.npz") as arrays:
        return Data(np.ascontiguousarray(arrays["X"], np.float64), arrays["y"])


def stored(folder: Path, name: str) -> Data:
    """Return a set of the data folder in float64, with the metric and the scaling of its index."""
    with (folder / "data/index.tsv").open() as index:
        metrics = {row["file"]: row["metric"] for row in csv.DictReader(index, delimiter="\t")}
    data, metric = unscaled(folder, name), metrics[f"sets/{name}.npz"]
    data = data.under(metric.split()[0])
    return data.standardised() if "z-score" in metric or "scaling" in metric else data


def embedded(folder: Path, name: str, cache: Path) -> Data:
    """Return the sentence embeddings of a file of texts, which the folder's embed.py makes the first time."""
    if not (saved := cache / f"{name}.npz").exists():
        script = (folder / "embed.py").resolve(strict=True)
        texts = (folder / f"data/text/{name}.csv").resolve(strict=True)
        unfinished = saved.with_suffix(".part.npz")
        cache.mkdir(parents=True, exist_ok=True)
        subprocess.run([sys.executable, script, texts, unfinished], check=True)
        unfinished.rename(saved)
    with np.load(saved) as arrays:
        return Data(arrays["X"], arrays["y"], "cosine")


def tf_idf(folder: Path, name: str, n: int) -> Data:
    """Return the sparse TF-IDF rows of n texts, spread evenly over the file."""
    with (folder / f"data/text/{name}.csv").open(newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    X = TfidfVectorizer().fit_transform(texts[i * len(texts) // n] for i in range(n))
    return Data(X[X.getnnz(axis=1) > 0], metric="cosine")

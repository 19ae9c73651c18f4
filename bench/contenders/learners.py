"""Peers that learn from the features, find wrong labels, or choose the rows to label."""

# mypy: disable-error-code="import-not-found, import-untyped"

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import KFold
from sklearn.preprocessing import normalize

import tepui

from ..data import Array, Data
from ..timing import Contender, Run

#: Given the labels so far and a count, it returns that many unlabelled rows.
Chooser = Callable[[Array, int], Array]
#: The settings with which logistic regression did best at each task.
_FEW_LABELS: dict[str, Any] = {"C": 10, "class_weight": "balanced"}
_WRONG_LABELS: dict[str, Any] = {"C": 3}
_HERDING_ROWS = 2000
_TYPICAL_NEIGHBOURS = 20
_LEAST_CLUSTER = 5


def features(data: Data) -> Array:
    """Return the rows centred, and with a mean square length of 1, so that one penalty suits every set."""
    X = normalize(data.X) if data.metric == "cosine" else data.X
    X = X - X.mean(axis=0)
    return np.asarray(X / np.sqrt((X**2).sum(axis=1).mean()), np.float32)


def _regression(X: Array, y: Array, rows: Array, n_classes: int, settings: dict[str, Any]) -> Array:
    """Return the given rows' probabilities of every class, of which the labels may lack some."""
    model = LogisticRegression(max_iter=200, **settings).fit(X[y >= 0], y[y >= 0])
    shares = np.zeros((len(rows), n_classes))
    shares[:, model.classes_] = model.predict_proba(rows)
    return shares


def logistic_regression(data: Data) -> Array:
    """Return each row's probability of each class."""
    X = features(data)
    return _regression(X, data.y, X, data.y.max() + 1, _FEW_LABELS)


def random_forest(data: Data) -> Array:
    """Return each row's class, by scikit-learn's forest at its defaults."""
    known = data.y >= 0
    return np.asarray(
        RandomForestClassifier(random_state=0).fit(data.X[known], data.y[known]).predict(data.X)
    )


def cleanlab_doubts(data: Data) -> Array:
    """Rate the labels with cleanlab, from logistic regression cross-validated in five folds."""
    from cleanlab.rank import get_label_quality_scores

    X, shares = features(data), np.empty((len(data.y), data.y.max() + 1))
    for train, test in KFold(5, shuffle=True, random_state=0).split(X):
        shares[test] = _regression(X[train], data.y[train], X[test], shares.shape[1], _WRONG_LABELS)
    return np.asarray(1 - get_label_quality_scores(data.y, shares))


def tepui_doubts(data: Data) -> Array:
    """Rate the labels with tepui, starting from the rows and fitting the classifier on the way."""
    return np.asarray(tepui.DensityClassifier(metric=data.metric).fit(data.X, data.y).label_doubts_)


def _audit_of_graph(data: Data) -> Run:
    graph = tepui.DensityGraph(metric=data.metric).fit(data.X)
    return lambda: graph.audit(data.y).doubts


AUDIT_OF_ROWS = Contender("tepui", lambda data: lambda: tepui_doubts(data))
AUDIT_OF_GRAPH = Contender("tepui", _audit_of_graph)
CLEANLAB = Contender("cleanlab", lambda data: lambda: cleanlab_doubts(data))


def typiclust(data: Data) -> Chooser:
    """TypiClust (Hacohen et al. 2022): the densest rows of the largest k-means clusters with no label."""
    X = features(data)

    def choose(y: Array, count: int) -> Array:
        k = int((y >= 0).sum()) + count
        model = KMeans(k, random_state=0) if k <= 50 else MiniBatchKMeans(k, batch_size=1024, random_state=0)
        clusters, free, picks = model.fit_predict(X), y < 0, list[int]()
        sizes, labelled = np.bincount(clusters, minlength=k), np.bincount(clusters[y >= 0], minlength=k)
        order = np.lexsort((-sizes, labelled, sizes <= _LEAST_CLUSTER))
        while len(picks) < count:
            for cluster in order:
                rows = np.flatnonzero((clusters == cluster) & free)
                if len(rows) and len(picks) < count:
                    nearest = np.sort(euclidean_distances(X[rows]))[
                        :, : min(_TYPICAL_NEIGHBOURS, len(rows) // 2) + 1
                    ]
                    picks.append(rows[nearest.mean(axis=1).argmin()])
                    free[picks[-1]] = False
        return np.array(picks)

    return choose


def uncertainty_herding(data: Data, graph: tepui.DensityGraph) -> Chooser:
    """Uncertainty Herding (Bae et al. 2025): greedy kernel coverage, weighted by the classifier's margin.

    The kernel's width is the least distance between two labelled rows. The classifier is tepui's, which is
    calibrated already.
    """
    X, rng = features(data), np.random.default_rng(0)

    def choose(y: Array, count: int) -> Array:
        pool, labelled = rng.permutation(np.flatnonzero(y < 0))[:_HERDING_ROWS], X[y >= 0]
        width, uncertainty = np.float32(1), np.ones(len(pool), np.float32)
        if len(np.unique(y[y >= 0])) > 1:
            squares = euclidean_distances(labelled, squared=True)
            width = squares[squares > 1e-6].min()
            top = np.sort(graph.classify(y).distributions[pool])[:, -2:]
            uncertainty = 1 - (top[:, 1] - top[:, 0])
        kernel = np.exp(-np.minimum(euclidean_distances(X[pool], squared=True) / width, 50))
        covered = np.zeros(len(pool), np.float32)
        if len(labelled):
            covered = np.exp(
                -np.minimum(euclidean_distances(X[pool], labelled, squared=True).min(axis=1) / width, 50)
            )
        gains, picks = np.maximum(kernel - covered, 0) @ uncertainty, list[int]()
        for _ in range(count):
            gains[picks] = -np.inf
            picks.append(int(gains.argmax()))
            rows = np.flatnonzero(kernel[picks[-1]] > covered)
            before, covered[rows] = covered[rows], kernel[picks[-1], rows]
            gains -= uncertainty[rows] @ (
                kernel[rows].clip(before[:, None], covered[rows, None]) - before[:, None]
            )
        return pool[picks]

    return choose

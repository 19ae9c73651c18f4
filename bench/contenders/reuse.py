"""Questions put to one fit: sweeps, new selections, new rows, memberships and validity."""

from collections.abc import Callable
from typing import Any

import numpy as np

import tepui

from ..data import Array, Data
from ..timing import Contender, Run
from .trees import (
    MIN_CLUSTER_SIZE,
    MIN_SAMPLES,
    estimator,
    hdbscan_estimator,
    labelled,
    quitefastmst,
    weights,
)

_SWEPT, _CHECKED = range(2, 51), (2, 10, 25, 50)


def _sweep(data: Data) -> tepui.DensityGraph:
    graph = tepui.DensityGraph(max(_SWEPT)).fit(data.X)
    graph.sweep(_SWEPT, MIN_CLUSTER_SIZE).labels  # noqa: B018
    return graph


def _swept_weights(graph: tepui.DensityGraph) -> Array:
    return np.concatenate([weights(graph.hierarchy(k)) for k in _CHECKED])


def _reruns(data: Data) -> Run:
    runs = {k: quitefastmst(k).prepare(data) for k in _SWEPT}
    return lambda: {k: run() for k, run in runs.items()}


SWEEP = Contender("tepui", lambda data: lambda: _sweep(data), _swept_weights)
RERUNS = Contender("quitefastmst", _reruns, lambda trees: np.concatenate([trees[k] for k in _CHECKED]))


def _graph(data: Data) -> tepui.DensityGraph:
    return tepui.DensityGraph(MIN_SAMPLES).fit(data.X)


def _new_labels(data: Data) -> Run:
    hierarchy = _graph(data).hierarchy(MIN_SAMPLES, MIN_CLUSTER_SIZE)
    return lambda: hierarchy.clusters(data.y, criterion="bcubed").labels


def _new_size(data: Data) -> Run:
    graph = _graph(data)
    graph.hierarchy(MIN_SAMPLES, 2 * MIN_CLUSTER_SIZE)
    return lambda: graph.hierarchy(MIN_SAMPLES, MIN_CLUSTER_SIZE).clusters().labels


def _guided_refit(data: Data) -> Run:
    model = tepui.GuidedHDBSCAN(MIN_CLUSTER_SIZE, MIN_SAMPLES, criterion="bcubed")
    return lambda: labelled(model, data.X, data.y).labels_


NEW_LABELS, GUIDED_REFIT = (
    Contender("tepui", _new_labels, np.asarray),
    Contender("refit", _guided_refit, np.asarray),
)
NEW_SIZE = Contender("tepui", _new_size, np.asarray)
FIT_LABELS = Contender("Python fit", lambda data: lambda: estimator(data).fit(data.X).labels_, np.asarray)

Question = Callable[[Any, Array, Array], Any]


def after_fit(ours: Question, theirs: Question) -> tuple[Contender, list[Contender]]:
    """Race two functions of a model, its rows (two thirds of the data) and new rows (the rest)."""

    def contender(name: str, model: Callable[[Data], Any], question: Question) -> Contender:
        def prepare(data: Data) -> Run:
            old, new = np.split(data.X, [len(data.X) * 2 // 3])
            fitted = labelled(model(data), old)
            return lambda: question(fitted, old, new)

        return Contender(name, prepare)

    peer = contender("hdbscan", lambda data: hdbscan_estimator(data, prediction_data=True), theirs)
    return contender("tepui", estimator, ours), [peer]


def _hdbscan() -> Any:
    import hdbscan

    return hdbscan


PREDICT = after_fit(lambda m, _, new: m.place(new), lambda m, _, new: _hdbscan().approximate_predict(m, new))
MEMBERSHIPS = after_fit(
    lambda m, *_: m.membership(), lambda m, *_: _hdbscan().all_points_membership_vectors(m)
)
DBCV = after_fit(
    lambda m, X, _: tepui.metrics.dbcv(X, m.labels_), lambda m, X, _: _hdbscan().validity_index(X, m.labels_)
)

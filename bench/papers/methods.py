"""The methods of the unified view with its parameters, and those that we add."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from sklearn.metrics import pairwise_distances

import tepui

from ..contenders import classifiers
from ..data import Array, Data
from . import originals

#: Does the work that needs no labels, and returns the rest: from a few labels to a label for every row.
Method = Callable[[Data], Callable[[Array], Array]]
_MIN_PTS = 4


def _classifier(method: str, core_distance: str = "knn", weighting: str | None = None) -> Method:
    def prepare(data: Data) -> Callable[[Array], Array]:
        options: dict[str, Any] = {"core_distance": core_distance, "weighting": weighting}
        model = tepui.DensityClassifier(method, min_samples=_MIN_PTS, metric=data.metric, **options)
        return lambda y: model.fit(data.X, y).transduction_

    return prepare


def _selection(criterion: str | None, stability_weight: float = 0) -> Method:
    def prepare(data: Data) -> Callable[[Array], Array]:
        tree = tepui.DensityGraph(_MIN_PTS, metric=data.metric).fit(data.X).hierarchy(_MIN_PTS, _MIN_PTS)
        if criterion is None:
            return lambda _: tree.clusters().labels
        return lambda y: tree.clusters(y, criterion=criterion, stability_weight=stability_weight).labels

    return prepare


def _estimator(make: Callable[..., Any], result: str = "labels_") -> Method:
    return lambda data: lambda y: getattr(make(metric=data.metric).fit(data.X, y), result)


def _distances(data: Data) -> Array:
    matrix: Array = pairwise_distances(data.X > 0 if data.metric == "jaccard" else data.X, metric=data.metric)
    # Ties decide much here, so both directions must round alike.
    matrix += matrix.T
    return matrix / 2


def _nearest_label(data: Data) -> Callable[[Array], Array]:
    return lambda y: classifiers.nearest_label(replace(data, y=y))


CLASSIFIERS: dict[str, Method] = {
    **{
        f"{core},{stretch}": _classifier("expansion", core_distance, weighting)
        for core, core_distance in {"cd": "knn", "ap": "all_points"}.items()
        for stretch, weighting in {"-": None, "wMST": "tree", "wPWD": "pairwise"}.items()
    },
    "HISSCLU": lambda data: partial(originals.hissclu, _distances(data)),
    "GFHF": _classifier("gfhf"),
    "RMGT": _classifier("rmgt"),
    "LapSVM": _classifier("lapsvm"),
}
ADDED_CLASSIFIERS: dict[str, Method] = {
    "tepui default": _estimator(tepui.DensityClassifier, "transduction_"),
    "Nearest label": _nearest_label,
}
CLUSTERERS: dict[str, Method] = {
    "UN": _selection(None),
    "CON": _selection("constraints"),
    "MixCON": _selection("constraints", 0.5),
    "BC": _selection("bcubed"),
    "MixBC": _selection("bcubed", 0.5),
    "SSDBSCAN++": _estimator(partial(tepui.SSDBSCAN, _MIN_PTS), "transduction_"),
    "k-clustering": _estimator(partial(tepui.HISSCLU, _MIN_PTS, rho=10, xi=5, cut=0.2)),
}
#: The paper leaves it out of its ranks.
ORIGINAL_SSDBSCAN: dict[str, Method] = {
    "SSDBSCAN": lambda data: partial(originals.ssdbscan, originals.mutual_reachability(_distances(data)))
}
ADDED_CLUSTERERS: dict[str, Method] = {
    "tepui default": _estimator(tepui.GuidedHDBSCAN),
    "tepui auto": _estimator(partial(tepui.GuidedHDBSCAN, "auto", "auto", assign_noise=True)),
    "Nearest label": _nearest_label,
}

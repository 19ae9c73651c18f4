"""Ways to cluster embeddings. The peers have no seed, which would hold them to one thread."""

# mypy: disable-error-code="import-not-found, import-untyped"

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

import tepui

from ..data import Array, Data

MIN_SAMPLES, MIN_CLUSTER_SIZE = 10, 30
OURS, RAW, UMAP = "tepui", "No smoothing", "UMAP"


@dataclass(frozen=True)
class Pipeline:
    """A change of space, and the ways to cluster in it, by name."""

    space: Callable[[Data], Data]
    clusterers: dict[str, Callable[[Data], Array]]


def _unchanged(data: Data) -> Data:
    return data


def _smoothed(data: Data) -> Data:
    return Data(tepui.GraphSmoothing(metric=data.metric).fit_transform(data.X))


def _umap(data: Data) -> Data:
    import umap

    return Data(umap.UMAP(n_components=5, min_dist=0, metric=data.metric).fit_transform(data.X))


def _tepui(data: Data) -> Array:
    return tepui.HDBSCAN(MIN_CLUSTER_SIZE, MIN_SAMPLES, metric=data.metric).fit(data.X).labels_


def _hdbscan(data: Data, min_samples: int = MIN_SAMPLES - 1) -> Array:
    from hdbscan import HDBSCAN

    return np.asarray(HDBSCAN(MIN_CLUSTER_SIZE, min_samples, core_dist_n_jobs=1).fit_predict(data.X))


def _evoc(data: Data, **settings: int) -> Array:
    from evoc import EVoC

    return np.asarray(EVoC(**settings).fit_predict(data.X))


_SIZED_EVOC = partial(_evoc, base_min_cluster_size=MIN_CLUSTER_SIZE, min_samples=MIN_SAMPLES)
PIPELINES = [
    Pipeline(_smoothed, {OURS: _tepui}),
    Pipeline(_umap, {UMAP: _hdbscan, "UMAP, both sizes 30": partial(_hdbscan, min_samples=MIN_CLUSTER_SIZE)}),
    Pipeline(_unchanged, {"EVoC": _SIZED_EVOC, "EVoC, defaults": _evoc}),
    Pipeline(_unchanged, {RAW: _tepui}),
]

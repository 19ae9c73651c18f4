"""DBSCAN, compared by its core rows and their partition, and OPTICS, by its reachability plot."""

# mypy: disable-error-code="import-not-found, import-untyped"

from typing import Any

import numpy as np
from sklearn import cluster

import tepui

from ..data import Array, Data
from ..timing import Contender, Run
from .trees import MIN_SAMPLES, labelled

EPS = 0.1


def _core_partition(labels: Array, cores: Array) -> Array:
    """Name each core row's cluster after its first core row, since border rows may go either way."""
    _, firsts, codes = np.unique(labels[cores], return_index=True, return_inverse=True)
    names = np.full(len(labels), -1)
    names[cores] = firsts[codes]
    return names


def _dbscan(name: str, estimator: Any) -> Contender:
    return Contender(
        name,
        lambda data: lambda: labelled(estimator(EPS, min_samples=MIN_SAMPLES, n_jobs=-1), data.X),
        lambda model: _core_partition(model.labels_, model.core_sample_indices_),
    )


def _dbscan_package(data: Data) -> Run:
    import dbscan

    return lambda: dbscan.DBSCAN(data.X, eps=EPS, min_samples=MIN_SAMPLES)


def _optics(name: str, estimator: Any) -> Contender:
    def run(X: Array) -> tuple[Array, ...]:
        model = labelled(estimator(min_samples=MIN_SAMPLES), X)
        return model.core_distances_, model.ordering_, model.reachability_

    return Contender(name, lambda data: lambda: run(data.X), lambda arrays: arrays[2][arrays[1]][1:])


DBSCAN = _dbscan("tepui", tepui.DBSCAN)
DBSCAN_PEERS = [
    Contender("dbscan", _dbscan_package, lambda found: _core_partition(*found)),
    _dbscan("scikit-learn", cluster.DBSCAN),
]
OPTICS, OPTICS_PEERS = _optics("tepui", tepui.OPTICS), [_optics("scikit-learn", cluster.OPTICS)]

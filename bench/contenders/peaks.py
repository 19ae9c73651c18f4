"""Density peaks."""

# mypy: disable-error-code="import-not-found, import-untyped"

from dataclasses import replace

import numpy as np

import tepui

from ..data import Array, Data
from ..timing import Contender, Run
from .trees import FIT_BY_CORES, MIN_SAMPLES, labelled

_NEIGHBOUR_FRACTION = 0.02


def _decision_graph(densities: Array, deltas: Array) -> Array:
    """Join the two, without the densest row's delta, which is a matter of convention."""
    return np.concatenate([densities, np.delete(deltas, densities.argmax())])


def _gaussian(data: Data) -> Run:
    return lambda: (labelled(tepui.DensityPeaks(neighbor_fraction=_NEIGHBOUR_FRACTION), data.X), data.X)


def _at_pydpc_cutoff(fitted: tuple[tepui.DensityPeaks, Array]) -> Array:
    """Fit again with pydpc's cutoff, which is near tepui's and not equal to it."""
    from pydpc import core

    model, X = fitted
    model.set_params(cutoff=core.get_kernel_size(core.get_distances(X), _NEIGHBOUR_FRACTION)).fit(X)
    return _decision_graph(model.density_, model.delta_)


def _pydpc(data: Data) -> Run:
    from pydpc import Cluster

    return lambda: Cluster(data.X, _NEIGHBOUR_FRACTION, autoplot=False)


def _nearest(data: Data) -> Run:
    return lambda: labelled(tepui.DensityPeaks(kernel="knn", min_samples=MIN_SAMPLES), data.X)


GAUSSIAN = Contender("tepui", _gaussian)
CHECKED_GAUSSIAN = replace(GAUSSIAN, evidence=_at_pydpc_cutoff)
PYDPC = Contender("pydpc", _pydpc, lambda model: _decision_graph(model.density, model.delta))
#: The k-nearest density is one over the core distance, so these two are compared by that.
NEAREST = Contender("tepui", _nearest, lambda model: 1 / model.density_)
HDBSCAN = replace(FIT_BY_CORES, name="HDBSCAN")

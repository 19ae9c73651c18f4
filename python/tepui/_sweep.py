"""The results of many values of ``min_samples``."""

from functools import cached_property

import numpy as np

from . import _native
from ._context import Context
from ._result import Result
from ._types import Codes, Floats, Indices


class Sweep(Result[_native.Sweep]):
    """One clustering for each ``min_samples``, in the order given. It comes from `DensityGraph.sweep`.

    Attributes
    ----------
    min_samples, min_cluster_size : ndarray of shape (n_settings,)
        The sizes of each setting.
    n_clusters, noise : ndarray of shape (n_settings,)
        The number of clusters, and the share of the rows that are noise.
    scores : ndarray of shape (n_settings,)
        With guidance, the criterion's value. Without, the ARI with the clusters of automatic sizes.
    representatives : ndarray
        The positions of up to five settings that between them resemble all the others.
    best : int
        The position of the recommended setting: see ``min_samples[best]`` and ``labels[best]``.
    """

    def __init__(self, core: _native.Sweep, context: Context) -> None:
        super().__init__(core, context)
        columns = [np.array(column) for column in zip(*core.settings(), strict=True)]
        self.min_samples: Indices = columns[0]
        self.min_cluster_size: Indices = columns[1]
        self.n_clusters: Indices = columns[2]
        self.noise: Floats = columns[3]
        self.scores: Floats = columns[4]
        self.representatives: Indices = np.array(core.representatives(), np.intp)
        self.best: int = core.best

    @cached_property
    def labels(self) -> Codes:
        """The clusters, as settings by rows."""
        return self._core.labels()

    @cached_property
    def agreement(self) -> Floats:
        """The hierarchy agreement index (HAI) of each pair of settings."""
        return self._core.agreement()

    @cached_property
    def rand_indices(self) -> Floats:
        """The adjusted Rand index of each pair of settings, with noise rows as singletons."""
        return self._core.rand_indices(self._context.runner)

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.scores)} settings, best at min_samples={self.min_samples[self.best]}>"

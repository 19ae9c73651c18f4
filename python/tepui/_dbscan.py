"""DBSCAN."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._clusterer import Clusterer
from ._clustering import Clustering
from ._estimator import fitted
from ._metric import measured
from ._types import Indices, LabelsLike, MatrixLike, Metric


class DBSCAN(Clusterer):
    """DBSCAN, in memory that does not grow with ``eps``.

    The core rows and their partition are scikit-learn's. A border row joins the core row that reaches it
    most cheaply, so the order of the rows does not matter.

    Parameters
    ----------
    eps : float or str, default=0.5
        The radius of a row's neighbourhood. Under haversine it is in radians, or a text such as ``"200m"``.
    min_samples : int, default=5
        The rows, itself included, that a core row has within ``eps``.
    p : float, optional
        Minkowski's power.
    border : bool, default=True
        Whether rows within ``eps`` of a core row join its cluster. False gives DBSCAN*.
    metric, metric_params, algorithm, leaf_size, n_jobs, assign_noise, neighbors, verbose, device
        As in `HDBSCAN`.
    """

    def __init__(
        self,
        eps: float | str = 0.5,
        *,
        min_samples: int = 5,
        metric: Metric = "euclidean",
        metric_params: dict[str, Any] | None = None,
        algorithm: str = "auto",
        leaf_size: int = 30,
        p: float | None = None,
        n_jobs: int | None = None,
        border: bool = True,
        assign_noise: bool = False,
        neighbors: str = "exact",
        verbose: bool | int = False,
        device: str = "cpu",
    ) -> None:
        self.eps = eps
        self.min_samples = min_samples
        self.metric = metric
        self.metric_params = metric_params
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.p = p
        self.n_jobs = n_jobs
        self.border = border
        self.assign_noise = assign_noise
        self.neighbors = neighbors
        self.verbose = verbose
        self.device = device

    def fit(self, X: MatrixLike, y: LabelsLike = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows. The arguments are those of `HDBSCAN.fit`."""
        self._rows_ = self._fit(X, sample_weight, "DBSCAN")
        # The parameter may be changed after the fit.
        self._eps_ = self._radius()
        return self

    @fitted
    def core_sample_indices_(self) -> Indices:
        """The core rows."""
        return np.flatnonzero(self.hierarchy_.core_distances <= self._eps_)

    def _radius(self) -> float:
        return _native.dbscan_radius(measured(vars(self))[0])

    def _extra(self) -> dict[str, Any]:
        return super()._extra() | {"eps": self._eps_}

    @classmethod
    def _restore(cls, result: Clustering, params: dict[str, Any], extra: dict[str, Any]) -> Self:
        model = super()._restore(result, params, extra)
        model._eps_ = float(extra["eps"]) if "eps" in extra else model._radius()
        return model

    @fitted
    def components_(self) -> MatrixLike:
        """The core rows' values, taken from ``X`` when this is read."""
        indices = self.core_sample_indices_
        if "_rows_" not in vars(self):
            raise AttributeError("a model file does not hold components_; use X[model.core_sample_indices_]")
        return self._rows_[indices]

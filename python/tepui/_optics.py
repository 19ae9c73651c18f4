"""OPTICS."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._clusterer import Clusterer
from ._clustering import Clustering
from ._estimator import fitted
from ._messages import warn
from ._metric import measured
from ._types import Codes, Floats, Indices, LabelsLike, MatrixLike, Metric


class OPTICS(Clusterer):
    """The OPTICS ordering and reachability plot, with flat clusters.

    By default the plot and the clusters are scikit-learn's, and like them depend on the order of the rows.

    Parameters
    ----------
    min_samples : int or float, default=5
        The number of rows, itself included, that a row's core distance reaches. A float up to 1 is a share
        of the rows, counted with their weights, here and for ``min_cluster_size``.
    max_eps : float or str, default=inf
        Rows are not reached from further than this. It may have a unit, as in `DBSCAN`.
    cluster_method : {"xi", "dbscan", "mutual"}, optional
        "xi" takes the smallest valleys between steep slopes, and "dbscan" cuts the plot at ``eps``. "mutual"
        plots mutual reachability, which does not depend on the order of the rows, and takes its most stable
        valleys or a cut at ``eps``. By default it is "xi", or "mutual" if ``eps`` is given without
        ``max_eps``.
    eps : float or str, optional
        The height at which the plot is cut. It may have a unit.
    xi : float, default=0.05
        The least share by which a steep step changes the reachability.
    predecessor_correction : bool, default=True
        Whether a valley loses last rows that were reached from outside it.
    min_cluster_size : int or float, optional
        The fewest rows that make a cluster. By default ``min_samples`` for valleys, and no limit for a cut.
    p : float, optional
        Minkowski's power.
    algorithm, leaf_size, memory
        They have no effect.
    metric, metric_params, n_jobs, assign_noise, neighbors, verbose, device
        As in `HDBSCAN`.
    """

    def __init__(
        self,
        *,
        min_samples: float = 5,
        max_eps: float | str = np.inf,
        metric: Metric = "euclidean",
        p: float | None = None,
        metric_params: dict[str, Any] | None = None,
        cluster_method: str | None = None,
        eps: float | str | None = None,
        xi: float = 0.05,
        predecessor_correction: bool = True,
        min_cluster_size: float | None = None,
        algorithm: str = "auto",
        leaf_size: int = 30,
        memory: object = None,
        n_jobs: int | None = None,
        assign_noise: bool = False,
        neighbors: str = "exact",
        verbose: bool | int = False,
        device: str = "cpu",
    ) -> None:
        self.min_samples = min_samples
        self.max_eps = max_eps
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.cluster_method = cluster_method
        self.eps = eps
        self.xi = xi
        self.predecessor_correction = predecessor_correction
        self.min_cluster_size = min_cluster_size
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.memory = memory
        self.n_jobs = n_jobs
        self.assign_noise = assign_noise
        self.neighbors = neighbors
        self.verbose = verbose
        self.device = device

    def fit(self, X: MatrixLike, y: LabelsLike = None, sample_weight: ArrayLike | None = None) -> Self:
        """Order and cluster the rows. The arguments are those of `HDBSCAN.fit`."""
        self._fit(X, sample_weight, "OPTICS")
        self._keep_parameters()
        if self.max_eps != np.inf and not self.n_clusters_ and np.isinf(self.reachability_).all():
            warn("All reachability values are inf. Set a larger max_eps, or every row is noise.")
        return self

    def _params(self, n_rows: int) -> dict[str, Any]:
        params = super()._params(n_rows)
        # In scikit-learn the default metric is Minkowski's, so `p` applies without one being named.
        if self.p is not None and self.metric == "euclidean":
            params["metric"] = "minkowski"
        for name in ("min_samples", "min_cluster_size"):
            if isinstance(params[name], float | np.floating) and 0 < params[name] <= 1:
                params[name] = max(2, int(params[name] * n_rows))
        return params

    def _keep_parameters(self) -> None:
        """Note those that the plot is made with when it is read, since they may be changed after the fit."""
        sizes = {name: getattr(self.hierarchy_, name) for name in ("min_samples", "min_cluster_size")}
        self._plotted_with_ = measured(self.get_params(deep=False))[0] | sizes

    def _saved_as(self) -> tuple[str, dict[str, Any]]:
        name, params = super()._saved_as()
        kept = ("max_eps", "cluster_method", "eps", "xi", "predecessor_correction")
        return name, params | {"memory": None} | {name: self._plotted_with_[name] for name in kept}

    @classmethod
    def _restore(cls, result: Clustering, params: dict[str, Any], extra: dict[str, Any]) -> Self:
        model = super()._restore(result, params, extra)
        model._keep_parameters()
        return model

    def _plot(self) -> tuple[tuple[Indices, Floats, Codes], Floats, Indices]:
        hierarchy = self.hierarchy_
        if "_plot_" not in vars(self):
            self._plot_ = _native.optics_plot(hierarchy._context.runner, self._plotted_with_, hierarchy._core)
        return self._plot_

    @fitted
    def ordering_(self) -> Indices:
        """The rows in the order visited."""
        return self._plot()[0][0]

    @fitted
    def reachability_(self) -> Floats:
        """For each row, the radius at which it was reached. Plot ``reachability_[ordering_]``."""
        return self._plot()[0][1]

    @fitted
    def predecessor_(self) -> Codes:
        """For each row, the row that it was reached from, or -1."""
        return self._plot()[0][2]

    @fitted
    def core_distances_(self) -> Floats:
        """The core distance of each row; infinite if it is above ``max_eps``."""
        return self._plot()[1]

    @fitted
    def cluster_hierarchy_(self) -> Indices:
        """The first and last place in ``ordering_`` of each valley, before the valleys that hold it."""
        return self._plot()[2]

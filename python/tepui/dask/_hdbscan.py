"""HDBSCAN* on a Dask cluster."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from .._context import Runner
from .._estimator import forget_fit
from .._hierarchy import condensed_records
from .._messages import warn_of_count, warn_of_missing
from .._native import BlockPlan, Clustering
from .._types import Codes, Floats, LabelsLike, MatrixLike, Packet, Size
from ._blocks import find_tree
from ._cluster import connect
from ._estimator import Estimator
from ._rows import read


class HDBSCAN(Estimator):
    """HDBSCAN* for more wide rows than one machine holds. By default the result is that of `tepui.HDBSCAN`.

    The workers compare the rows block by block, and only the spanning tree comes back. Rows of up to 32
    columns are gathered on one worker, whose kd-tree needs far less than all pairs.

    Parameters
    ----------
    min_cluster_size : int or "auto", default=5
        The fewest rows that make a cluster.
    min_samples : int or "auto", optional
        As in `tepui.HDBSCAN`. Memory and traffic grow with it, so set it if ``min_cluster_size`` is large.
    metric, metric_params
        As in `tepui.HDBSCAN`, except for "precomputed".
    cluster_selection_method, cluster_selection_epsilon, max_cluster_size, allow_single_cluster, n_clusters
        As in `tepui.HDBSCAN`. For ``n_clusters`` or "auto", the client holds 15 neighbours for each row.
    assign_noise : bool, default=False
        Give each noise row a cluster. The client then also holds ten neighbours for each row.
    neighbors : {"exact", "approximate", "auto"}, optional
        As in `tepui.HDBSCAN`. An approximate result does not depend on the workers, but it is not
        that of one process.
    address : str, optional
        A scheduler to join. By default the current client is used, or a local cluster during the fit.
    block_size : int, optional
        The rows in a block. By default it follows from the workers. It never changes a result.
    verbose : bool, default=False
        Show progress on standard error.

    Attributes
    ----------
    labels_, probabilities_, outlier_scores_ : ndarray of shape (n_samples,)
        As in `tepui.HDBSCAN`.
    n_clusters_ : int
        The number of clusters.
    neighbor_recall_ : float
        The share of the true neighbours that were found for a sample of the rows; 1 for an exact fit.
    """

    labels_: Codes
    probabilities_: Floats
    outlier_scores_: Floats
    n_clusters_: int
    neighbor_recall_: float

    def __init__(
        self,
        min_cluster_size: Size = 5,
        min_samples: Size | None = None,
        *,
        metric: str = "euclidean",
        metric_params: dict[str, float] | None = None,
        cluster_selection_method: str = "eom",
        cluster_selection_epsilon: float = 0.0,
        max_cluster_size: int | None = None,
        allow_single_cluster: bool = False,
        n_clusters: int | None = None,
        assign_noise: bool = False,
        neighbors: str | None = None,
        address: str | None = None,
        block_size: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples
        self.metric = metric
        self.metric_params = metric_params
        self.cluster_selection_method = cluster_selection_method
        self.cluster_selection_epsilon = cluster_selection_epsilon
        self.max_cluster_size = max_cluster_size
        self.allow_single_cluster = allow_single_cluster
        self.n_clusters = n_clusters
        self.assign_noise = assign_noise
        self.neighbors = neighbors
        self.address = address
        self.block_size = block_size
        self.verbose = verbose

    def fit(self, X: MatrixLike, y: LabelsLike = None) -> Self:
        """Cluster the rows.

        Parameters
        ----------
        X : Dask array or data frame of shape (n_samples, n_features)
            It is computed once, on the workers. A row with a missing or infinite value is labelled -1.
            If a frame or series has a column of embeddings, that is used alone.
        y : ignored

        Returns
        -------
        self
        """
        forget_fit(self)
        params, rows = self.get_params(), read(X, self.address)
        BlockPlan.check(params)
        with connect(self.address) as client:
            tree = find_tree(client, rows, params, self.verbose)
        self._select(tree)
        self._note_columns(rows)
        warn_of_missing(self._result.core.graph.missing_rows(), self.metric)
        return self

    def reselect(self, **params: Any) -> Self:
        """Select other clusters from the fitted tree, which needs neither the rows nor the workers.

        Parameters
        ----------
        **params
            ``min_cluster_size`` and the parameters of the selection. ``min_samples`` stays as it was fitted.

        Returns
        -------
        HDBSCAN
            A fitted copy with these parameters.
        """
        tree, fitted = self._fitted.tree, self._fitted.params
        kept = {**fitted, "min_samples": fitted["min_samples"] or fitted["min_cluster_size"]}
        other: Self = clone(self).set_params(**kept | params)
        other.__dict__.update({name: value for name, value in vars(self).items() if name.endswith("_in_")})
        other._select(tree)
        return other

    def _select(self, tree: Packet) -> None:
        result, runner = _Result(tree, self.get_params()), Runner()
        core = result.core
        self.labels_, self.probabilities_ = core.labels(runner), core.probabilities(runner)
        self.outlier_scores_, self.n_clusters_ = core.hierarchy.outlier_scores(runner), core.n_clusters
        self._result, self.neighbor_recall_ = (
            result,
            BlockPlan.neighbor_recall(np.require(tree, requirements="A")),
        )
        warn_of_count(self.n_clusters, self.n_clusters_)

    @property
    def _fitted(self) -> "_Result":
        if "_result" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first")
        return self._result

    @property
    def core_distances_(self) -> Floats:
        """See `tepui.Hierarchy.core_distances`."""
        return self._fitted.core.hierarchy.core_distances(Runner())

    @property
    def spanning_tree_(self) -> Floats:
        """See `tepui.Hierarchy.spanning_tree`."""
        return self._fitted.core.hierarchy.spanning_tree(Runner())

    @property
    def linkage_(self) -> Floats:
        """See `tepui.Hierarchy.linkage`."""
        return self._fitted.core.hierarchy.linkage(Runner())

    @property
    def condensed_tree_(self) -> NDArray[np.void]:
        """See `tepui.Hierarchy.condensed_tree`."""
        return condensed_records(self._fitted.core.hierarchy.condensed_tree(Runner()))


class _Result:
    """A tree and the parameters that select from it. Only these are pickled."""

    def __init__(self, tree: Packet, params: dict[str, Any]) -> None:
        self.tree, self.params = tree, params

    @cached_property
    def core(self) -> Clustering:
        return BlockPlan.clusters(Runner(), self.params, np.require(self.tree, requirements="A"))

    def __reduce__(self) -> tuple[Any, ...]:
        return _Result, (self.tree, self.params)

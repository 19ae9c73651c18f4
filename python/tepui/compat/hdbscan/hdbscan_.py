"""The ``hdbscan`` package's estimator and function."""

from types import SimpleNamespace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..._clusterer import Clusterer
from ..._estimator import fitted
from ..._metric import measured
from ..._types import Codes, Floats, LabelsLike, MatrixLike, Metric, Selection, Smooth
from .plots import CondensedTree, MinimumSpanningTree, SingleLinkageTree, _persistences
from .validity import relative_validity


class HDBSCAN(Clusterer):
    """`tepui.HDBSCAN` with the parameters and attributes of ``hdbscan.HDBSCAN``.

    Here ``min_samples`` does not count the row itself. The tree is always exact, and prediction needs no
    preparation, so ``algorithm``, ``leaf_size``, ``memory``, ``approx_min_span_tree``, ``gen_min_span_tree``
    and the two kinds of ``_data`` have no effect. ``core_dist_n_jobs`` is the number of threads for the whole
    fit. ``V``, ``VI`` and any ``metric_params`` go to the metric.
    ``smooth``, ``layers_`` and ``predict_layers`` are those of `tepui.HDBSCAN`.
    """

    verbose = False

    def __init__(
        self,
        min_cluster_size: int = 5,
        min_samples: int | None = None,
        cluster_selection_epsilon: float = 0.0,
        cluster_selection_persistence: float = 0.0,
        max_cluster_size: int = 0,
        metric: Metric = "euclidean",
        alpha: float = 1.0,
        p: float | None = None,
        algorithm: str = "best",
        leaf_size: int = 40,
        memory: object = None,
        approx_min_span_tree: bool = True,
        gen_min_span_tree: bool = False,
        core_dist_n_jobs: int = -1,
        cluster_selection_method: str = "eom",
        allow_single_cluster: bool = False,
        prediction_data: bool = False,
        branch_detection_data: bool = False,
        match_reference_implementation: bool = False,
        cluster_selection_epsilon_max: float = float("inf"),
        *,
        smooth: Smooth = False,
        V: ArrayLike | None = None,
        VI: ArrayLike | None = None,
        metric_params: dict[str, Any] | None = None,
    ) -> None:
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples
        self.cluster_selection_epsilon = cluster_selection_epsilon
        self.cluster_selection_persistence = cluster_selection_persistence
        self.max_cluster_size = max_cluster_size
        self.metric = metric
        self.alpha = alpha
        self.p = p
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.memory = memory
        self.approx_min_span_tree = approx_min_span_tree
        self.gen_min_span_tree = gen_min_span_tree
        self.core_dist_n_jobs = core_dist_n_jobs
        self.cluster_selection_method = cluster_selection_method
        self.allow_single_cluster = allow_single_cluster
        self.prediction_data = prediction_data
        self.branch_detection_data = branch_detection_data
        self.match_reference_implementation = match_reference_implementation
        self.cluster_selection_epsilon_max = cluster_selection_epsilon_max
        self.smooth = smooth
        self.V = V
        self.VI = VI
        self.metric_params = metric_params

    @property
    def n_jobs(self) -> int:  # type: ignore[override]
        """Another name for ``core_dist_n_jobs``."""
        return self.core_dist_n_jobs

    def fit(self, X: MatrixLike, y: LabelsLike = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows. The arguments are those of `tepui.HDBSCAN.fit`."""
        if self.match_reference_implementation:
            raise ValueError("match_reference_implementation must be False in tepui")
        self._rows_ = self._fit(X, sample_weight, "HDBSCAN")
        return self

    def _params(self, n_rows: int) -> dict[str, Any]:
        others = self.min_cluster_size if self.min_samples is None else self.min_samples
        return {
            "min_cluster_size": self.min_cluster_size,
            # A value that is wrong goes on as it is, for the core to refuse.
            "min_samples": min(others + 1, n_rows)
            if isinstance(others, int | np.integer) and others > 0
            else others,
            "alpha": self.alpha,
            "cluster_selection_persistence": self.cluster_selection_persistence,
            "smooth": self.smooth,
            **self._metric(),
            **self._selection(),
        }

    def _metric(self) -> dict[str, Any]:
        has_power = str(self.metric).lower() in ("minkowski", "p")
        own = {"p": self.p if has_power else None, "V": self.V, "VI": self.VI}
        given = {name: value for name, value in own.items() if value is not None} | (self.metric_params or {})
        return {"metric": self.metric, "metric_params": given or None}

    def _selection(self) -> Selection:
        most = self.cluster_selection_epsilon_max
        return {
            "cluster_selection_method": self.cluster_selection_method,
            "cluster_selection_epsilon": self.cluster_selection_epsilon,
            "cluster_selection_epsilon_max": None if most == np.inf else most,
            "max_cluster_size": self.max_cluster_size or None,
            "allow_single_cluster": self.allow_single_cluster,
        }

    def _saved_as(self) -> tuple[str, dict[str, Any]]:
        return "HDBSCAN", measured(self._params(self.hierarchy_.min_samples))[0]

    @fitted
    def condensed_tree_(self) -> CondensedTree:
        """The condensed tree."""
        return CondensedTree(self._fitted)

    @fitted
    def single_linkage_tree_(self) -> SingleLinkageTree:
        """The dendrogram."""
        return SingleLinkageTree(self.hierarchy_)

    @fitted
    def minimum_spanning_tree_(self) -> MinimumSpanningTree:
        """The minimum spanning tree under mutual reachability."""
        rows = None if self.metric == "precomputed" else self._rows_
        return MinimumSpanningTree(self.hierarchy_.spanning_tree, rows)

    @fitted
    def cluster_persistence_(self) -> Floats:
        """Each cluster's stability per row, as a share of the tree's largest lambda.

        A topic is no node of that tree, and has the mean strength of its rows.
        """
        if self.hierarchy_.smoothed:
            return np.bincount(self.labels_ + 1, self.probabilities_)[1:] / np.bincount(self.labels_ + 1)[1:]
        return _persistences(self._fitted)

    @fitted
    def exemplars_(self) -> list[MatrixLike]:
        """For each cluster, the values of the rows at its peaks of density."""
        return [self._rows_[rows] for rows in self.exemplar_indices_]

    @fitted
    def relative_validity_(self) -> float:
        """A quick stand-in for DBCV, from the spanning tree."""
        return relative_validity(self.hierarchy_.spanning_tree, self.labels_)

    @fitted
    def prediction_data_(self) -> SimpleNamespace:
        """The fitted rows as ``raw_data``, and ``exemplars``."""
        return SimpleNamespace(exemplars=self.exemplars_, raw_data=self._rows_)

    def generate_prediction_data(self) -> None:
        """Do nothing, since prediction needs no preparation."""

    @fitted
    def branch_detection_data_(self) -> SimpleNamespace:
        """The ``core_distances`` and ``neighbors`` of the complete rows, which ``finite_index`` lists."""
        hierarchy = self.hierarchy_
        rows, count = np.flatnonzero(~np.isnan(hierarchy.core_distances)), max(hierarchy.min_samples - 1, 1)
        neighbors = hierarchy._core.graph.kneighbors(hierarchy._context.runner, {"n_neighbors": count})[1]
        all_finite = len(rows) == len(self.labels_)
        return SimpleNamespace(
            all_finite=all_finite,
            finite_index=None if all_finite else rows,
            core_distances=hierarchy.core_distances[rows],
            neighbors=np.searchsorted(rows, neighbors[rows]),
        )

    def generate_branch_detection_data(self) -> None:
        """Do nothing, since branch detection needs no preparation."""

    def dbscan_clustering(self, cut_distance: float, min_cluster_size: int = 5) -> Codes:
        """Return the labels of DBSCAN* at one radius."""
        return self.single_linkage_tree_.get_clusters(cut_distance, min_cluster_size)

    def weighted_cluster_centroid(self, cluster_id: int) -> Floats:
        """Return a cluster's mean row, weighted by strength."""
        return np.asarray(self._fitted.centroids[self._checked(cluster_id)])

    def weighted_cluster_medoid(self, cluster_id: int) -> MatrixLike:
        """Return the values of a cluster's most central row."""
        row = self.medoid_indices_[self._checked(cluster_id)]
        return self._rows_[row]

    def _checked(self, cluster_id: int) -> int:
        if not 0 <= cluster_id < self.n_clusters_:
            raise ValueError(
                f"there is no cluster {cluster_id}: there are {self.n_clusters_}, and -1 is noise"
            )
        return cluster_id


def hdbscan(
    X: MatrixLike, min_cluster_size: int = 5, min_samples: int | None = None, **params: Any
) -> tuple[Any, ...]:
    """Cluster the rows, with the parameters of `HDBSCAN`.

    Returns
    -------
    tuple of ndarray
        The labels, strengths, persistences, condensed tree, dendrogram and spanning tree.
    """
    model = HDBSCAN(min_cluster_size, min_samples, **{"metric": "minkowski", **params}).fit(X)
    tree = model.hierarchy_
    trees = model.condensed_tree_.to_numpy(), tree.linkage, tree.spanning_tree
    return model.labels_, model.probabilities_, model.cluster_persistence_, *trees

"""The ``hdbscan`` package's branch detection (FLASC; Bot, Peeters, Liesenborgs and Aerts 2025)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClusterMixin

from ... import _native
from ..._clustering import Clustering
from ..._context import Context
from ..._estimator import fitted
from ..._hdbscan import HDBSCAN as _Plain
from ..._labels import as_numbers
from ..._types import Codes, Floats, MatrixLike
from ._branch_graph import ApproximationGraph
from .hdbscan_ import HDBSCAN
from .plots import CondensedTree, SingleLinkageTree, _persistences
from .prediction import connecting_rows


class BranchDetector(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Splits the clusters of a fitted `HDBSCAN` into their branches.

    Parameters
    ----------
    branch_detection_method : {"full", "core"}, default="full"
        Which rows of a cluster are adjacent: those within its longest spanning edge, or nearest neighbours.
    label_sides_as_branches : bool, default=False
        Whether a cluster with only two branches, its two ends, is split too.
    min_cluster_size, max_cluster_size, allow_single_cluster, cluster_selection_method : optional
        For the branches. By default they are the clusterer's.
    cluster_selection_epsilon : float, default=0.0
        Branches that split below this centrality stay whole. Centrality is one over the distance from the
        cluster's centroid.
    cluster_selection_persistence : float, default=0.0
        Branches are dropped that reach less than this distance beyond their fork.
    """

    def __init__(
        self,
        branch_detection_method: str = "full",
        label_sides_as_branches: bool = False,
        min_cluster_size: int | None = None,
        max_cluster_size: int | None = None,
        allow_single_cluster: bool | None = None,
        cluster_selection_method: str | None = None,
        cluster_selection_epsilon: float = 0.0,
        cluster_selection_persistence: float = 0.0,
    ) -> None:
        self.branch_detection_method = branch_detection_method
        self.label_sides_as_branches = label_sides_as_branches
        self.min_cluster_size = min_cluster_size
        self.max_cluster_size = max_cluster_size
        self.allow_single_cluster = allow_single_cluster
        self.cluster_selection_method = cluster_selection_method
        self.cluster_selection_epsilon = cluster_selection_epsilon
        self.cluster_selection_persistence = cluster_selection_persistence

    def fit(
        self, clusterer: HDBSCAN, labels: ArrayLike | None = None, probabilities: ArrayLike | None = None
    ) -> Self:
        """Find the branches of the clusterer's clusters, or of other ``labels`` for its rows."""
        hierarchy = clusterer.hierarchy_
        given = clusterer.labels_ if labels is None else as_numbers(labels, "labels", least=-1)
        self.cluster_labels_ = np.asarray(given, np.int32)
        if probabilities is None:
            probabilities = clusterer.probabilities_ if labels is None else self.cluster_labels_ >= 0
        self.cluster_probabilities_ = np.ascontiguousarray(probabilities, float)
        inherited = ("max_cluster_size", "allow_single_cluster", "cluster_selection_method")
        params = {name: getattr(clusterer, name) for name in inherited}
        params |= {name: value for name, value in self.get_params().items() if value is not None}
        params["max_cluster_size"] = params["max_cluster_size"] or None
        runner, rows = hierarchy._context.runner, (self.cluster_labels_, self.cluster_probabilities_)
        codes, strengths, clusters = _native.branches(runner, params, hierarchy._core, *rows)
        self.labels_, self.branch_labels_ = codes
        self.probabilities_, self.branch_probabilities_, self.centralities_ = strengths
        self.cluster_points_ = [points for points, _, _ in clusters]
        self._branches_ = [Clustering(core, Context(clusterer.n_jobs)) for _, core, _ in clusters]
        self._is_split_ = [is_split for _, _, is_split in clusters]
        self._clusterer_ = clusterer
        return self

    def fit_predict(
        self, clusterer: HDBSCAN, labels: ArrayLike | None = None, probabilities: ArrayLike | None = None
    ) -> Codes:
        """Return ``labels_``: a group for each cluster, or for the centre and each branch of a split one."""
        return self.fit(clusterer, labels, probabilities).labels_

    @fitted
    def branch_persistences_(self) -> list[Floats]:
        """For each cluster, its branches' stabilities per row, as shares of its largest eccentricity."""
        return [_persistences(branches) for branches in self._branches_]

    @fitted
    def condensed_trees_(self) -> list[CondensedTree]:
        """The condensed tree of each cluster. Its rows are the places in ``cluster_points_``."""
        return [CondensedTree(branches) for branches in self._branches_]

    @fitted
    def linkage_trees_(self) -> list[SingleLinkageTree]:
        """The dendrogram of each cluster."""
        return [SingleLinkageTree(branches.hierarchy) for branches in self._branches_]

    @fitted
    def approximation_graph_(self) -> ApproximationGraph:
        """The spanning tree of each cluster under centrality, which the branches follow from."""
        return ApproximationGraph(self, [branches.hierarchy.spanning_tree for branches in self._branches_])

    @fitted
    def exemplars_(self) -> list[list[MatrixLike] | None]:
        """For each cluster that is split, the values of the rows at the tips of each branch."""
        clusters = zip(self.cluster_points_, self._branches_, self._is_split_, strict=True)
        return [
            [self._clusterer_._rows_[points[tips]] for tips in branches.exemplar_indices]
            if is_split
            else None
            for points, branches, is_split in clusters
        ]

    def weighted_centroid(self, label_id: int, data: MatrixLike = None) -> Floats:
        """Return a group's mean row, weighted by strength."""
        rows, strengths = self._members(label_id, data)
        return np.asarray(np.average(rows, axis=0, weights=strengths))

    def weighted_medoid(self, label_id: int, data: MatrixLike = None) -> MatrixLike:
        """Return the values of a group's most central row."""
        (rows, strengths), params = self._members(label_id, data), self._clusterer_._metric()
        whole = _Plain(2, 1, cluster_selection_epsilon=np.inf, allow_single_cluster=True, **params)
        medoids = whole.fit(rows, sample_weight=strengths).medoid_indices_
        return rows[medoids[0] if len(medoids) else strengths.argmax()]

    def _members(self, label: int, data: MatrixLike) -> tuple[NDArray[Any], Floats]:
        is_member = self.labels_ == label
        if label < 0 or not is_member.any():
            raise ValueError(
                f"there is no group {label}: there are {self.labels_.max() + 1}, and -1 is noise"
            )
        rows = self._clusterer_._rows_ if data is None else np.asarray(data)
        return rows[is_member], self.probabilities_[is_member]


def detect_branches_in_clusters(
    clusterer: HDBSCAN,
    cluster_labels: ArrayLike | None = None,
    cluster_probabilities: ArrayLike | None = None,
    *args: Any,
    **kwargs: Any,
) -> tuple[Any, ...]:
    """Return the twelve results of `BranchDetector` in the ``hdbscan`` package's order, as arrays."""
    found = BranchDetector(*args, **kwargs).fit(clusterer, cluster_labels, cluster_probabilities)
    return (
        *(found.labels_, found.probabilities_, found.cluster_labels_, found.cluster_probabilities_),
        *(found.branch_labels_, found.branch_probabilities_, found.branch_persistences_),
        found.approximation_graph_._by_cluster,
        [tree.to_numpy() for tree in found.condensed_trees_],
        [tree.to_numpy() for tree in found.linkage_trees_],
        *(found.centralities_, found.cluster_points_),
    )


def approximate_predict_branch(
    branch_detector: BranchDetector, points_to_predict: MatrixLike
) -> tuple[NDArray[Any], ...]:
    """Return the labels and strengths of new rows: in the groups, in the clusters, and in the branches.

    A new row takes the branch of the fitted row through which it joins its cluster.
    """
    found, clusterer = branch_detector, branch_detector._clusterer_
    clusters, strengths = clusterer.place(points_to_predict)[:2]
    hosts, is_member = connecting_rows(clusterer, points_to_predict), clusters >= 0
    in_split = np.zeros(len(found.labels_), bool)
    for points, is_split in zip(found.cluster_points_, found._is_split_, strict=True):
        in_split[points] = is_split
    has_branch = is_member & in_split[hosts]
    branch_strengths = np.where(has_branch, found.branch_probabilities_[hosts], 1.0)
    return (
        np.where(is_member, found.labels_[hosts], -1),
        np.where(has_branch, (strengths + branch_strengths) / 2, strengths),
        *(clusters, strengths),
        *(np.where(has_branch, found.branch_labels_[hosts], 0), branch_strengths),
    )

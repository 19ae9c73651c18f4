"""HDBSCAN* guided by labels or constraints."""

from typing import Any, Self

from numpy.typing import ArrayLike

from ._clustering import Constraints
from ._estimator import fitted
from ._hdbscan import HDBSCAN
from ._labels import read_guidance
from ._types import LabelsLike, MatrixLike, Metric, Size, Smooth, Unknown


class GuidedHDBSCAN(HDBSCAN):
    """HDBSCAN* whose clusters agree with a few labels or pairs.

    Groups that nothing is known about are still found. With nothing known at all, the result is that of
    `HDBSCAN`, whose parameters it shares.

    Parameters
    ----------
    criterion : {"auto", "bcubed", "precision", "recall", "constraints"}, default="auto"
        "auto" starts from the unguided clusters, and joins, splits or moves only what the labels and pairs
        concern. The others select from the tree by a score: BCubed F, precision or recall, or one constraint
        for each pair of labelled rows. They always score given pairs as constraints.
    stability_weight : float, default=0.0
        The share of stability in that score, from 0 to 1. At 0 it only breaks ties. Above 0, "auto" means
        "bcubed".
    unknown : "auto", None, number or str, default="auto"
        The label of an unlabelled row, beside None, NaN and "". "auto" is -1. With any other, -1 is a class.

    Examples
    --------
    >>> X = [[0], [1], [2], [3], [8], [13], [14], [15], [16]]
    >>> GuidedHDBSCAN(min_cluster_size=3).fit(X, ["low"] + 8 * [None]).cluster_classes_
    [{'low': 1.0}, {}]
    """

    def __init__(
        self,
        min_cluster_size: Size = 5,
        min_samples: Size | None = None,
        cluster_selection_epsilon: float = 0.0,
        max_cluster_size: int | None = None,
        metric: Metric = "euclidean",
        metric_params: dict[str, Any] | None = None,
        alpha: float = 1.0,
        algorithm: str = "auto",
        leaf_size: int = 40,
        n_jobs: int | None = None,
        cluster_selection_method: str = "eom",
        allow_single_cluster: bool = False,
        store_centers: str | None = None,
        copy: bool = False,
        *,
        criterion: str = "auto",
        stability_weight: float = 0.0,
        unknown: Unknown = "auto",
        cluster_selection_persistence: float = 0.0,
        cluster_selection_epsilon_max: float | None = None,
        smooth: Smooth = False,
        n_components: int = 8,
        neighbors: str | None = None,
        core_distance: str = "knn",
        n_clusters: int | None = None,
        assign_noise: bool = False,
        verbose: bool | int = False,
        device: str = "cpu",
    ) -> None:
        super().__init__(
            min_cluster_size,
            min_samples,
            cluster_selection_epsilon,
            max_cluster_size,
            metric,
            metric_params,
            alpha,
            algorithm,
            leaf_size,
            n_jobs,
            cluster_selection_method,
            allow_single_cluster,
            store_centers,
            copy,
            cluster_selection_persistence=cluster_selection_persistence,
            cluster_selection_epsilon_max=cluster_selection_epsilon_max,
            smooth=smooth,
            n_components=n_components,
            neighbors=neighbors,
            core_distance=core_distance,
            n_clusters=n_clusters,
            assign_noise=assign_noise,
            verbose=verbose,
            device=device,
        )
        self.criterion = criterion
        self.stability_weight = stability_weight
        self.unknown = unknown

    def fit(
        self,
        X: MatrixLike,
        y: LabelsLike = None,
        sample_weight: ArrayLike | None = None,
        *,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
    ) -> Self:
        """Cluster the rows.

        Parameters
        ----------
        X : array, frame or sparse matrix of shape (n_samples, n_features)
            The rows, or their distances under the precomputed metric.
        y : array-like of shape (n_samples,), optional
            Classes, with -1, None, NaN or "" for unknown.
        sample_weight : array-like of shape (n_samples,), optional
            An integer weight equals repeating the row.
        must_link, cannot_link : array-like of shape (n_pairs, 2), optional
            Pairs of row numbers that should, or should not, share a cluster.

        Returns
        -------
        self
        """
        return self._select(X, sample_weight, *read_guidance(y, must_link, cannot_link, self.unknown))

    @fitted
    def cluster_classes_(self) -> list[dict[Any, float]]:
        """For each cluster, its labelled rows counted by class, commonest first. Empty if it is new."""
        return self._fitted.classes

    @fitted
    def violated_(self) -> Constraints:
        """The given pairs that the clusters do not satisfy, as ``must_link`` and ``cannot_link``."""
        return self._fitted.violated

    @fitted
    def violation_causes_(self) -> dict[tuple[int, int], str]:
        """Why each of those pairs is not met."""
        return self._fitted.violation_causes

    @fitted
    def score_(self) -> float | None:
        """The criterion's value, from 0 to 1; None if nothing was known."""
        return self._fitted.score

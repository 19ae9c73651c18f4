"""The ``hdbscan`` package's robust single linkage (Chaudhuri and Dasgupta 2010)."""

from typing import Any, Self

from sklearn.base import BaseEstimator, ClusterMixin

from ..._types import Codes, Floats, LabelsLike, MatrixLike, Metric
from .hdbscan_ import HDBSCAN


class RobustSingleLinkage(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Single linkage under mutual reachability, cut at one radius.

    Parameters
    ----------
    cut : float, default=0.4
        The radius.
    k : int, default=5
        The number of other rows that a row's core distance reaches.
    alpha : float, default=sqrt(2)
        Distances between rows are divided by this, and core distances are not.
    gamma : int, default=5
        Smaller groups are noise.
    metric, metric_params, algorithm, core_dist_n_jobs
        As in `HDBSCAN`.
    """

    def __init__(
        self,
        cut: float = 0.4,
        k: int = 5,
        alpha: float = 2**0.5,
        gamma: int = 5,
        metric: Metric = "euclidean",
        algorithm: str = "best",
        core_dist_n_jobs: int = -1,
        metric_params: dict[str, Any] | None = None,
    ) -> None:
        self.cut = cut
        self.k = k
        self.alpha = alpha
        self.gamma = gamma
        self.metric = metric
        self.algorithm = algorithm
        self.core_dist_n_jobs = core_dist_n_jobs
        self.metric_params = metric_params

    def fit(self, X: MatrixLike, y: LabelsLike = None) -> Self:
        """Set ``labels_``, and the dendrogram ``cluster_hierarchy_``."""
        shared = {
            name: getattr(self, name) for name in ("alpha", "metric", "metric_params", "core_dist_n_jobs")
        }
        model = HDBSCAN(min_samples=self.k, **shared).fit(X)
        self.cluster_hierarchy_ = model.single_linkage_tree_
        self.labels_ = self.cluster_hierarchy_.get_clusters(self.cut, self.gamma)
        return self


def robust_single_linkage(
    X: MatrixLike,
    cut: float,
    k: int = 5,
    alpha: float = 2**0.5,
    gamma: int = 5,
    metric: Metric = "euclidean",
    algorithm: str = "best",
    memory: object = None,
    leaf_size: int = 40,
    core_dist_n_jobs: int = -1,
    **kwargs: Any,
) -> tuple[Codes, Floats]:
    """Return the labels and the linkage matrix of `RobustSingleLinkage`. ``kwargs`` go to the metric."""
    model = RobustSingleLinkage(cut, k, alpha, gamma, metric, algorithm, core_dist_n_jobs, kwargs).fit(X)
    return model.labels_, model.cluster_hierarchy_.to_numpy()

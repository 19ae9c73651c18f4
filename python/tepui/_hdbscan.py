"""HDBSCAN*."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from ._clusterer import Clusterer
from ._clustering import Clustering
from ._estimator import fitted
from ._hierarchy import as_records
from ._labels import Known, read_guidance
from ._messages import warn_of_count
from ._types import Classes, Codes, Floats, Indices, LabelsLike, MatrixLike, Metric, Size, Smooth


class HDBSCAN(Clusterer):
    """Exact HDBSCAN*, with the parameters and defaults of scikit-learn's.

    Parameters
    ----------
    min_cluster_size : int or "auto", default=5
        The fewest rows that make a cluster. With "auto" for either size, the clusters are the groups that
        the neighbour graph sets apart, and rows without any are one cluster.
    min_samples : int or "auto", optional
        The number of rows, itself included, that a row's core distance reaches. Larger values call more
        rows noise. By default it follows ``min_cluster_size``.
    cluster_selection_epsilon : float, default=0.0
        Clusters that split below this distance stay whole.
    max_cluster_size : int, optional
        Excess of mass passes over clusters with more rows than this.
    metric : str or callable, default="euclidean"
        One of euclidean, manhattan, chebyshev, minkowski, cosine, correlation, haversine (in radians),
        hamming, jaccard (or tanimoto), seuclidean, mahalanobis, canberra, braycurtis and precomputed. A
        function of two rows is called for every pair, and so are SciPy's for its other names.
    metric_params : dict, optional
        ``p`` is Minkowski's power. ``V`` holds the variances for seuclidean, or the covariance for
        mahalanobis, whose inverse is ``VI``; by default they are those of ``X``. A function gets them all.
    alpha : float, default=1.0
        Distances between rows are divided by this, and core distances are not. It needs fixed sizes.
    algorithm, leaf_size, copy
        They have no effect: the engine is chosen from the data, and ``X`` is never written to.
    n_jobs : int, optional
        The number of threads; all cores by default. It never changes a result.
    cluster_selection_method : {"eom", "leaf"}, default="eom"
        The most stable clusters (excess of mass), or the smallest and densest.
    allow_single_cluster : bool, default=False
        Whether all of the data may be one cluster. Rows far out in its tail are still noise.
    store_centers : {"centroid", "medoid", "both"}, optional
        Sets ``centroids_``, ``medoids_`` or both.
    cluster_selection_persistence : float, default=0.0
        Clusters are dropped whose peak density is less than this above that of their birth. Density is one
        over the radius. It needs fixed sizes.
    cluster_selection_epsilon_max : float, optional
        Excess of mass passes over clusters that are born above this distance. It needs fixed sizes.
    smooth : bool or "auto", default=False
        Find topics in embeddings, where most rows would otherwise be noise. It takes the place of UMAP, and
        is the same on every run. ``metric`` still describes the rows as given. "auto" smooths 200 or more
        rows of 32 or more columns.
    n_components : int, default=8
        The dimensions of the layout that smoothing makes, from 1 to 32.
    neighbors : {"exact", "approximate", "auto"}, optional
        The search among dense rows of more than 32 columns, under the Euclidean, cosine or correlation
        metric. "approximate" finds at least nine in ten of the nearest neighbours, in about n log n time,
        and "auto" uses it from 50,000 distinct rows. By default it is "auto" with smoothing, and else exact.
    core_distance : {"knn", "all_points"}, default="knn"
        The all-points core distance ignores ``min_samples``, and takes quadratic time.
    n_clusters : int, optional
        Asks for this many groups of the neighbour graph, none of them a crumb. If there cannot be so many,
        the nearest count is taken, with a warning.
    assign_noise : bool, default=False
        Give each noise row a cluster through the neighbour graph. Its strength stays 0.
    verbose : bool, default=False
        Report progress, the time of each stage and the engine on standard error.
    device : {"cpu", "cuda", "auto"}, default="cpu"
        Where rows of many columns are compared: "cuda" needs an NVIDIA GPU, and "auto" uses one where that
        is faster. It never changes a result.

    Examples
    --------
    >>> model = HDBSCAN(min_cluster_size=3).fit([[0], [1], [2], [3], [8], [13], [14], [15], [16]])
    >>> model.labels_.tolist()
    [0, 0, 0, 0, -1, 1, 1, 1, 1]
    >>> model.predict([[14.5], [100]]).tolist()
    [1, -1]
    """

    centroids_: Floats
    medoids_: Floats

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
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples
        self.cluster_selection_epsilon = cluster_selection_epsilon
        self.max_cluster_size = max_cluster_size
        self.metric = metric
        self.metric_params = metric_params
        self.alpha = alpha
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.n_jobs = n_jobs
        self.cluster_selection_method = cluster_selection_method
        self.allow_single_cluster = allow_single_cluster
        self.store_centers = store_centers
        self.copy = copy
        self.cluster_selection_persistence = cluster_selection_persistence
        self.cluster_selection_epsilon_max = cluster_selection_epsilon_max
        self.smooth = smooth
        self.n_components = n_components
        self.neighbors = neighbors
        self.core_distance = core_distance
        self.n_clusters = n_clusters
        self.assign_noise = assign_noise
        self.verbose = verbose
        self.device = device

    def fit(self, X: MatrixLike, y: LabelsLike = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows.

        Parameters
        ----------
        X : array, frame or sparse matrix of shape (n_samples, n_features)
            The rows, or their distances under the precomputed metric. A row with a missing or infinite
            value takes no part, and is labelled -1.
        y : ignored
            `GuidedHDBSCAN` uses it.
        sample_weight : array-like of shape (n_samples,), optional
            An integer weight equals repeating the row.

        Returns
        -------
        self
        """
        return self._select(X, sample_weight, *read_guidance(), "HDBSCAN")

    def _check_parameters(self) -> None:
        """Refuse what is wrong with those that the core does not read."""
        if self.store_centers not in (None, "centroid", "medoid", "both"):
            raise ValueError(f"store_centers must be centroid, medoid or both, got {self.store_centers!r}")
        if self.store_centers and self.metric == "precomputed":
            raise ValueError("Cannot store centers when using a precomputed distance matrix.")

    def _select(
        self,
        X: MatrixLike,
        weights: ArrayLike | None,
        known: Known,
        classes: Classes | None,
        estimator: str = "GuidedHDBSCAN",
    ) -> Self:
        self._check_parameters()
        matrix = self._fit(X, weights, estimator, known, classes=classes)
        warn_of_count(self.n_clusters, self.n_clusters_)
        if self.store_centers in ("centroid", "both"):
            self.centroids_ = self._fitted.centroids
        if self.store_centers in ("medoid", "both"):
            medoids = matrix[self.medoid_indices_]
            self.medoids_ = np.asarray(medoids.toarray() if sparse.issparse(medoids) else medoids, np.float64)
        return self

    @fitted
    def min_samples_(self) -> int:
        """The value in ``hierarchy_``. If it was "auto", the number alone need not give the same clusters."""
        return self.hierarchy_.min_samples

    @fitted
    def min_cluster_size_(self) -> int:
        """The value in ``hierarchy_``. If it was "auto", the number alone need not give the same clusters."""
        return self.hierarchy_.min_cluster_size

    @fitted
    def cluster_nodes_(self) -> Indices:
        """Each cluster's number in ``hierarchy_.condensed_tree``, or that of the node most like it, or -1."""
        return self._fitted.nodes

    @fitted
    def _single_linkage_tree_(self) -> NDArray[np.void]:
        """Private in scikit-learn too, but its users have no other way to the dendrogram."""
        linkage = self.hierarchy_.linkage
        return as_records(linkage, left_node=np.intp, right_node=np.intp, value=float, cluster_size=np.intp)

    def dbscan_clustering(self, cut_distance: float, min_cluster_size: int = 5) -> Codes:
        """Return the labels of DBSCAN* at one radius. See `Hierarchy.cut`."""
        return self.hierarchy_.cut(cut_distance, min_cluster_size=min_cluster_size).labels

    def _summary(self) -> list[str]:
        sizes = f"min_samples={self.min_samples_}, min_cluster_size={self.min_cluster_size_}"
        unsplit = not self.n_clusters_ and not self.allow_single_cluster
        hint = "; if the rows may be one group, set allow_single_cluster=True" if unsplit else ""
        return [*["smoothed"] * self.hierarchy_.smoothed, sizes, self._fitted._summary() + hint]

    def _extra(self) -> dict[str, Any]:
        centres = {name: value for name, value in vars(self).items() if name in ("centroids_", "medoids_")}
        return super()._extra() | centres

    @classmethod
    def _restore(cls, result: Clustering, params: dict[str, Any], extra: dict[str, Any]) -> Self:
        estimator = super()._restore(result, params, extra)
        for name in extra.keys() & {"centroids_", "medoids_"}:
            setattr(estimator, name, np.reshape(extra[name], (-1, estimator.n_features_in_)))
        return estimator

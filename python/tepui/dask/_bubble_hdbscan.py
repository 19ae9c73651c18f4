"""HDBSCAN* on data bubbles, on a Dask cluster."""

from typing import Self

import dask.array as da
from sklearn.utils.validation import check_is_fitted

from .. import _bubble_hdbscan, _native
from .._clustering import Clustering
from .._context import Context
from .._estimator import forget_fit
from .._messages import warn_of_count, warn_of_missing_count
from .._types import LabelsLike, MatrixLike, Size
from ._cluster import connect
from ._estimator import Estimator
from ._rows import read
from ._summary import LazyPrediction, place, tally


class BubbleHDBSCAN(Estimator):
    """Approximate HDBSCAN* for any number of rows. The result is that of `tepui.BubbleHDBSCAN`.

    The workers summarise the partitions in two passes, the client clusters the merged summary, and the rows
    are labelled lazily. No more than a few partitions for each worker are in memory at a time.

    Parameters
    ----------
    min_cluster_size, min_samples : int or "auto"
        As in `tepui.BubbleHDBSCAN`. They count rows, not bubbles.
    n_bubbles : int, default=10000
        The most bubbles that stand for the rows.
    bubble_distance : {"cloud", "paper"}, default="cloud"
        As in `tepui.BubbleHDBSCAN`.
    metric : {"euclidean", "cosine"}, default="euclidean"
        How distances are measured.
    cluster_selection_method, cluster_selection_epsilon, max_cluster_size, allow_single_cluster, n_clusters
        As in `tepui.HDBSCAN`.
    assign_noise : bool, default=False
        Give each noise row a cluster.
    address : str, optional
        A scheduler to join. By default the current client is used, or a local cluster during the fit.
    verbose : bool, default=False
        Show progress on standard error.

    Attributes
    ----------
    labels_, probabilities_, outlier_scores_ : Dask array of shape (n_samples,)
        Lazy: computing them reads the rows again, on whatever scheduler is current then.
    n_clusters_ : int
        The number of clusters.
    model_ : tepui.BubbleHDBSCAN
        The fitted model, which needs no Dask: to save, to plot, to predict with, or to go on with batches.
    """

    labels_: da.Array
    probabilities_: da.Array
    outlier_scores_: da.Array
    n_clusters_: int
    model_: _bubble_hdbscan.BubbleHDBSCAN

    def __init__(
        self,
        min_cluster_size: Size = "auto",
        min_samples: Size | None = None,
        *,
        n_bubbles: int = 10_000,
        bubble_distance: str = "cloud",
        metric: str = "euclidean",
        cluster_selection_method: str = "eom",
        cluster_selection_epsilon: float = 0.0,
        max_cluster_size: int | None = None,
        allow_single_cluster: bool = False,
        n_clusters: int | None = None,
        assign_noise: bool = False,
        address: str | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples
        self.n_bubbles = n_bubbles
        self.bubble_distance = bubble_distance
        self.metric = metric
        self.cluster_selection_method = cluster_selection_method
        self.cluster_selection_epsilon = cluster_selection_epsilon
        self.max_cluster_size = max_cluster_size
        self.allow_single_cluster = allow_single_cluster
        self.n_clusters = n_clusters
        self.assign_noise = assign_noise
        self.address = address
        self.verbose = verbose

    def fit(self, X: MatrixLike, y: LabelsLike = None) -> Self:
        """Summarise the rows and cluster them.

        Parameters
        ----------
        X : Dask array or data frame of shape (n_samples, n_features)
            It is computed once for each pass. A row with a missing or infinite value is labelled -1.
            If a frame or series has a column of embeddings, that is used alone.
        y : ignored

        Returns
        -------
        self
        """
        forget_fit(self)
        params, rows = self.get_params(), read(X, self.address)
        _native.check_bubbles(params)
        with connect(self.address) as client:
            total = tally(client, rows, params, self.verbose)
        context = Context(verbose=self.verbose, columns=rows.columns)
        core, n_missing = _native.cluster_tally(context.runner, params, total)
        self.model_ = _bubble_hdbscan.BubbleHDBSCAN._restore(Clustering(core, context), params, {})
        self.labels_, self.probabilities_, self.outlier_scores_ = place(self.model_, rows, are_fitted=True)
        self.n_clusters_ = self.model_.n_clusters_
        self._note_columns(rows)
        warn_of_missing_count(n_missing, self.metric)
        warn_of_count(self.n_clusters, self.n_clusters_)
        return self

    def predict(self, X: MatrixLike, *, max_novelty: float | None = None) -> da.Array:
        """Return the cluster of each row, or -1, lazily."""
        return self.place(X, max_novelty=max_novelty).labels

    def place(self, X: MatrixLike, *, max_novelty: float | None = None) -> LazyPrediction:
        """Return the labels, strengths and outlier scores of rows, lazily."""
        check_is_fitted(self, "model_")
        rows = read(X, self.address)
        self.model_.clustering_._context.check_columns(X)
        if rows.n_columns != self.n_features_in_:
            raise ValueError(
                f"X has {rows.n_columns} columns, but the fitted rows have {self.n_features_in_}"
            )
        return place(self.model_, rows, max_novelty=max_novelty)

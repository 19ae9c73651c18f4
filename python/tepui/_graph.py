"""The density graph: one costly step that answers many questions."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._bubbles import Bubbles, approximation, bubbles_of
from ._classification import Classification, LabelAudit
from ._estimator import Estimator, fitted
from ._hierarchy import Hierarchy
from ._labels import as_numbers, decode, read_guidance, read_labels
from ._result import Result
from ._sweep import Sweep
from ._types import (
    ClassifierOptions,
    Floats,
    Indices,
    LabelsLike,
    MatrixLike,
    Metric,
    Selection,
    Size,
    Unknown,
    check_options,
)


class DensityGraph(Estimator[Result[_native.Graph]]):
    """Nearest neighbours and one spanning tree, which serve every ``min_samples`` up to a limit.

    After the fit, other sizes, other labels and classifications need no new search.

    Parameters
    ----------
    max_min_samples : int, default=16
        The largest ``min_samples`` that the graph serves.
    n_bubbles : int, optional
        Summarise the rows by at most this many data bubbles, as `BubbleHDBSCAN` does. Every result is then
        approximate.
    bubble_distance : {"cloud", "paper"}, default="cloud"
        As in `BubbleHDBSCAN`.
    metric, metric_params, neighbors, core_distance, n_jobs, verbose, device
        As in `HDBSCAN`.

    Examples
    --------
    >>> graph = DensityGraph(max_min_samples=4).fit([[0], [1], [2], [3], [8], [13], [14], [15], [16]])
    >>> graph.hierarchy(min_samples=3, min_cluster_size=3).clusters().labels.tolist()
    [0, 0, 0, 0, -1, 1, 1, 1, 1]
    """

    _result_type = Result

    def __init__(
        self,
        max_min_samples: int = 16,
        *,
        n_bubbles: int | None = None,
        bubble_distance: str = "cloud",
        metric: Metric = "euclidean",
        metric_params: dict[str, Any] | None = None,
        neighbors: str = "exact",
        core_distance: str = "knn",
        n_jobs: int | None = None,
        verbose: bool | int = False,
        device: str = "cpu",
    ) -> None:
        self.max_min_samples = max_min_samples
        self.n_bubbles = n_bubbles
        self.bubble_distance = bubble_distance
        self.metric = metric
        self.metric_params = metric_params
        self.neighbors = neighbors
        self.core_distance = core_distance
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.device = device

    def fit(self, X: MatrixLike, y: LabelsLike = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the neighbours and the tree. The arguments are those of `HDBSCAN.fit`."""
        self._fit(X, sample_weight, "DensityGraph")
        return self

    @fitted
    def bubbles_(self) -> Bubbles | None:
        """The summary, or None if the graph is exact."""
        return bubbles_of(self._fitted._core)

    def refine(
        self,
        X: MatrixLike,
        bubbles: ArrayLike,
        *,
        n_bubbles: int | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Return a new graph, in which some bubbles have given way to their rows. See `Clustering.refine`.

        ``bubbles`` holds their places in ``bubbles_``.
        """
        graph = self._fitted
        table, chosen = graph._context.read(X, sample_weight), as_numbers(bubbles, "bubbles", least=0)
        core = graph._core.refine(graph._context.runner, {"n_bubbles": n_bubbles}, table, chosen)
        return self._restore(Result(core, replace(graph._context)), self.get_params(deep=False), {})

    def _summary(self) -> list[str]:
        return approximation(self._fitted._core)

    def kneighbors(self, n_neighbors: int | None = None) -> tuple[Floats, Indices]:
        """Return the nearest neighbours of each fitted row, without itself, as scikit-learn does.

        Parameters
        ----------
        n_neighbors : int, optional
            By default ``max_min_samples - 1``, which the graph holds already.

        Returns
        -------
        distances, indices : ndarray of shape (n_samples, n_neighbors)
            Nearest first. A place without a neighbour, as in a row with a missing value, has inf and -1.
        """
        graph = self._fitted
        usual = max(1, min(self.max_min_samples, graph._core.n_rows) - 1)
        params = {"n_neighbors": usual if n_neighbors is None else n_neighbors}
        return graph._core.kneighbors(graph._context.runner, params)

    def hierarchy(self, min_samples: Size | None = None, min_cluster_size: Size = 5) -> Hierarchy:
        """Take the hierarchy for one pair of sizes.

        Parameters
        ----------
        min_samples : int or "auto", optional
            At most ``max_min_samples``. By default it follows ``min_cluster_size``.
        min_cluster_size : int or "auto", default=5
            The fewest rows that make a cluster.

        Returns
        -------
        Hierarchy
        """
        graph, params = self._fitted, {"min_samples": min_samples, "min_cluster_size": min_cluster_size}
        return Hierarchy(graph._core.hierarchy(graph._context.runner, params), graph._context)

    def sweep(
        self,
        min_samples: Iterable[int],
        min_cluster_size: int | None = None,
        *,
        y: LabelsLike = None,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        unknown: Unknown = "auto",
        **selection: Unpack[Selection],
    ) -> Sweep:
        """Cluster the rows for each ``min_samples``, exactly as separate fits would, and compare the results.

        Parameters
        ----------
        min_samples : iterable of int
            The values to try.
        min_cluster_size : int, optional
            By default it equals each ``min_samples``.
        y, must_link, cannot_link, unknown, **selection
            As in `Hierarchy.clusters`.

        Returns
        -------
        Sweep
        """
        check_options(selection, Selection)
        graph, known = self._fitted, read_guidance(y, must_link, cannot_link, unknown)[0]
        params = {"min_samples": min_samples, "min_cluster_size": min_cluster_size, **selection}
        return Sweep(graph._core.sweep(graph._context.runner, params, known), graph._context)

    def classify(
        self, y: LabelsLike, *, unknown: Unknown = "auto", **options: Unpack[ClassifierOptions]
    ) -> Classification:
        """Give every row a class from the few that have one.

        Parameters
        ----------
        y : array-like of shape (n_samples,)
            Classes, with -1, None, NaN or "" for unknown.
        unknown, **options
            As in `DensityClassifier`: ``method``, ``min_samples``, ``weighting``, ``rho`` and ``xi``.

        Returns
        -------
        Classification
        """
        check_options(options, ClassifierOptions)
        graph, (codes, classes) = self._fitted, read_labels(y, unknown)
        core = graph._core.classify(graph._context.runner, options, codes)
        return Classification(core, replace(graph._context, classes=classes, unknown=unknown))

    def audit(self, y: LabelsLike, *, unknown: Unknown = "auto") -> LabelAudit:
        """Find the labels that are most likely to be wrong, by how well the others predict each.

        Parameters
        ----------
        y : array-like of shape (n_samples,)
            The classes of some rows, or of all.
        unknown : "auto", None, number or str, default="auto"
            The label of an unlabelled row, as in `classify`.

        Returns
        -------
        LabelAudit
            The arrays ``doubts`` and ``suggested``.
        """
        graph, (codes, classes) = self._fitted, read_labels(y, unknown)
        doubts, suggested = graph._core.audit(graph._context.runner, codes)
        return LabelAudit(doubts, decode(suggested, classes, unknown))

    def suggest(self, y: LabelsLike = None, n: int = 10, *, unknown: Unknown = "auto") -> Indices:
        """Find the rows most worth labelling next: where classes are unsure, and in groups with no label.

        Parameters
        ----------
        y : array-like of shape (n_samples,), optional
            The classes known so far.
        n : int, default=10
            The most rows to return.
        unknown : "auto", None, number or str, default="auto"
            As in `DensityClassifier`.

        Returns
        -------
        ndarray
            Row numbers, best first.
        """
        graph = self._fitted
        codes = np.full(graph._core.n_rows, -1, np.int32) if y is None else read_labels(y, unknown)[0]
        return graph._core.suggest(graph._context.runner, {"n": n}, codes)

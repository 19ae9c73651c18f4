"""HDBSCAN* on data bubbles, for large tables and for streams."""

import os
from contextlib import AbstractContextManager
from dataclasses import replace
from threading import RLock
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._bubbles import Bubbles
from ._clustering import Clustering
from ._context import Context
from ._estimator import fitted
from ._hdbscan import HDBSCAN
from ._labels import read_batch, read_guidance
from ._messages import warn_of_missing
from ._new_rows import Prediction
from ._numbering import Numbering
from ._result import Result
from ._table import as_table
from ._types import Codes, Floats, LabelsLike, MatrixLike, Path, Size, Unknown


class BubbleHDBSCAN(HDBSCAN):
    """Approximate HDBSCAN* on a summary of the rows, in one fit or batch by batch.

    Parameters
    ----------
    n_bubbles : int, default=10000
        The most bubbles that stand for the rows. More are slower, and closer to the exact result.
    half_life : float, optional
        In `partial_fit`, a row's weight halves with each so many later rows. By default nothing fades.
    guided : bool, default=False
        Whether ``y`` guides the selection, as in `GuidedHDBSCAN`. Each bubble counts its classes.
    unknown : "auto", None, number or str, default="auto"
        The label of an unlabelled row, beside None, NaN and "". "auto" is -1. With any other, -1 is a class.
    bubble_distance : {"cloud", "paper"}, default="cloud"
        How distances are estimated from bubbles: as between round clouds of rows, or by the equations of the
        CORE-SSG paper, which fail in many dimensions.

    The other parameters are those of `HDBSCAN`, but ``min_cluster_size`` is "auto" by default. A size counts
    rows, not bubbles, so make it several times the rows of a bubble. The metric is euclidean or cosine.

    Examples
    --------
    >>> rows = np.random.default_rng(0).normal(size=(20_000, 2)) + np.tile([[0, 0], [20, 0]], (10_000, 1))
    >>> model = BubbleHDBSCAN(min_cluster_size=1000, n_bubbles=200)
    >>> for batch in np.split(rows, 4):
    ...     model = model.partial_fit(batch)
    >>> model.n_clusters_, model.n_samples_seen_
    (2, 20000)
    >>> model.predict([[100, 100]]).tolist()
    [-1]
    """

    #: All that `partial_fit` goes on from. Its clustering is the ``_result``.
    _stream: Result[_native.Stream]
    #: The results of the last batch, if there was one.
    _batch: Prediction | None

    def __init__(
        self,
        min_cluster_size: Size = "auto",
        min_samples: Size | None = None,
        cluster_selection_epsilon: float = 0.0,
        max_cluster_size: int | None = None,
        metric: str = "euclidean",
        metric_params: dict[str, float] | None = None,
        alpha: float = 1.0,
        algorithm: str = "auto",
        leaf_size: int = 40,
        n_jobs: int | None = None,
        cluster_selection_method: str = "eom",
        allow_single_cluster: bool = False,
        store_centers: str | None = None,
        copy: bool = False,
        *,
        n_bubbles: int = 10_000,
        half_life: float | None = None,
        guided: bool = False,
        unknown: Unknown = "auto",
        bubble_distance: str = "cloud",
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
            core_distance=core_distance,
            n_clusters=n_clusters,
            assign_noise=assign_noise,
            verbose=verbose,
            device=device,
        )
        self.n_bubbles = n_bubbles
        self.half_life = half_life
        self.guided = guided
        self.unknown = unknown
        self.bubble_distance = bubble_distance

    def fit(self, X: MatrixLike, y: LabelsLike = None, sample_weight: ArrayLike | None = None) -> Self:
        """Summarise the rows in two passes, and cluster them. The arguments are those of `HDBSCAN.fit`.

        The result does not depend on the order of the rows, and none of them fades.
        """
        guidance = read_guidance(y if self.guided else None, unknown=self.unknown)
        self._check_parameters()
        with self._turn():
            self.__dict__.pop("_stream", None)
            self._select(X, sample_weight, *guidance, estimator="BubbleHDBSCAN")
            return self._start_stream()

    def partial_fit(
        self, X: MatrixLike, y: LabelsLike = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Take in one more batch, and cluster all the rows so far. Memory does not grow with their number.

        A cluster that goes on keeps its number, and a new one gets a new number. ``labels_``,
        ``probabilities_`` and ``outlier_scores_`` are then those of this batch, while ``clustering_`` and
        ``membership()`` have a row for each bubble.

        Threads may feed one model. They take turns, and `predict` never waits for them.

        Raises
        ------
        ValueError
            If the batch has the wrong columns, or a missing or infinite value. The model stays as it was.
        """
        self._check_parameters(in_batches=True)
        with self._turn():
            if self.__sklearn_is_fitted__():
                (result, matrix), earlier = self._ask(X), self._stream._core
                model, context = self, replace(result._context)
                table = context.read(matrix, sample_weight)
            else:
                model, earlier = type(self)(**self.get_params(deep=False)), None
                matrix, context = model._meet(X)
                table = as_table(matrix, sample_weight)
            known, context.classes = read_batch(y if self.guided else None, self.unknown, context.classes)
            stream = _native.push_batch(context.runner, self._params(matrix.shape[0]), earlier, table, known)
            batch = Prediction.of(*stream.predict(context.runner, table.as_fitted()))
            self.__dict__.update(vars(model))
            return self._adopt(stream, context, batch)

    def merge(self, other: "BubbleHDBSCAN") -> Self:
        """Take in the rows that another model has summarised, and cluster all of them.

        This model's parameters and cluster numbers go on. ``labels_`` is then that of the bubbles.
        """
        if not isinstance(other, BubbleHDBSCAN):
            raise TypeError(f"only another tepui.BubbleHDBSCAN can be merged, got {type(other).__name__}")
        theirs = other._fitted_stream
        with self._turn():
            ours = self._fitted_stream
            context = replace(ours._context)
            context.check_mergeable(theirs._context)
            context.classes = theirs._context.classes if context.classes is None else context.classes
            merged = ours._core.merged(context.runner, self._params(ours._core.n_rows), theirs._core)
            return self._adopt(merged, context)

    def place(self, X: MatrixLike, *, max_novelty: float | None = None) -> Prediction:
        """Return the labels, strengths, GLOSH scores and novelty of rows, each from its nearest bubble."""
        matrix, stream = self._ask(X)[1], self._fitted_stream
        table = stream._context.read(matrix, max_novelty=max_novelty)
        new = Prediction.of(*stream._core.predict(stream._context.runner, table))
        warn_of_missing(np.flatnonzero(np.isnan(new.outlier_scores)), stream._core.clustering.graph.metric)
        return new

    def save(self, path: Path) -> None:
        """Write a model file, whole or not at all. `tepui.load` resumes from it as if nothing had stopped."""
        stream = self._fitted_stream
        stream._save(path, stream._context.describe(*self._saved_as(), **self._extra()))

    @fitted
    def labels_(self) -> Codes:
        """The cluster of each row of the fit or of the last batch. Noise is -1."""
        result, batch = self._fitted, self._batch
        return batch.labels if batch else np.append(self.cluster_numbers_, np.int32(-1))[result.labels]

    @fitted
    def probabilities_(self) -> Floats:
        """How firmly each of those rows is in its cluster, from 0 to 1."""
        result = self._fitted
        return (self._batch or result).probabilities

    @fitted
    def outlier_scores_(self) -> Floats:
        """The GLOSH score of each of those rows, from 0 to 1."""
        hierarchy = self._fitted.hierarchy
        return (self._batch or hierarchy).outlier_scores

    @fitted
    def bubbles_(self) -> Bubbles | None:
        """The summary."""
        return self._fitted.hierarchy.bubbles

    @fitted
    def n_samples_seen_(self) -> int:
        """The number of rows that were taken in."""
        return self._fitted_stream._core.n_rows

    @property
    def _numbering(self) -> Numbering:
        return Numbering(*self._fitted_stream._core.numbering())

    def _places(self, X: MatrixLike) -> Codes:
        """After `partial_fit`, the clustering's own rows are the bubbles."""
        return self._fitted.predict(X, max_novelty=1)

    def _renumber(self, numbering: Numbering) -> None:
        with self._turn():
            stream = self._fitted_stream
            self._stream, self._batch = Result(stream._core.renumbered(numbering), stream._context), None

    @property
    def _fitted_stream(self) -> Result[_native.Stream]:
        """One state of the model, whose clusters, numbers and classes agree whatever other threads do."""
        now, stream = self._fitted._context, self._stream
        context = replace(stream._context, n_jobs=now.n_jobs, verbose=now.verbose, device=now.device)
        return Result(stream._core, context)

    def _turn(self) -> AbstractContextManager[Any]:
        """Return the lock for changing the model. A fork gets a new one, since its copy may be held."""
        locks: dict[int, AbstractContextManager[Any]] = self.__dict__.setdefault("_locks", {})
        return locks.setdefault(os.getpid(), RLock())

    def _check_parameters(self, *, in_batches: bool = False) -> None:
        super()._check_parameters()
        _native.check_bubbles(self._params(1))
        if in_batches and self.store_centers in ("medoid", "both"):
            raise ValueError("partial_fit keeps no rows, so store_centers can only be centroid")

    def _start_stream(self) -> Self:
        """Let batches follow the clustering in ``_result``."""
        result = self._fitted
        params = self._params(result._core.graph.n_rows)
        self._stream = Result(_native.stream_of(params, result._core), result._context)
        self._batch = None
        return self

    def _adopt(self, stream: _native.Stream, context: Context, batch: Prediction | None = None) -> Self:
        self._stream, self._batch = Result(stream, context), batch
        self._result = Clustering(stream.clustering, context)
        self.__dict__.pop("medoids_", None)
        if self.store_centers:
            self.centroids_ = self._result.centroids
        return self

    @classmethod
    def _restore(cls, result: Result[Any], params: dict[str, Any], extra: dict[str, Any]) -> Self:
        if isinstance(result, Clustering):
            return super()._restore(result, params, extra)._start_stream()
        clustering = Clustering(result._core.clustering, result._context)
        model = super()._restore(clustering, params, extra)
        model._stream, model._batch = result, None
        return model

    def __getstate__(self) -> dict[str, Any]:
        # The stream holds the clustering too.
        state = dict(super().__getstate__())
        return {name: value for name, value in state.items() if name not in ("_result", "_locks")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if stream := state.get("_stream"):
            self._result = Clustering(stream._core.clustering, stream._context)

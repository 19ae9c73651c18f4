"""Density peaks, plain and semi-supervised."""

from functools import cached_property
from typing import Any, Literal, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._clusterer import GuidableClusterMixin
from ._description import describe
from ._estimator import fitted
from ._frames import TableLike
from ._labels import Known, read_guidance, require_guidance
from ._messages import warn, warn_of_missing
from ._new_rows import PeakPrediction
from ._numbering import Numbered
from ._result import Result
from ._types import CenterOptions, Codes, Floats, Indices, LabelsLike, MatrixLike, Unknown, check_options


class Peaks(Result[_native.Peaks]):
    """The decision graph, and the clusters of one choice of centres."""

    @cached_property
    def labels(self) -> Codes:
        return self._core.labels(self._context.runner)

    @cached_property
    def densities(self) -> Floats:
        return self._core.densities(self._context.runner)

    @cached_property
    def deltas(self) -> Floats:
        return self._core.deltas(self._context.runner)

    @cached_property
    def centres(self) -> Indices:
        return self._core.centres(self._context.runner)


class DensityPeaks(GuidableClusterMixin, Numbered[Peaks]):
    """Clustering by density peaks: exact, and in linear memory.

    Centres are dense rows that are far from any denser one. Every other row follows its nearest denser row.

    Parameters
    ----------
    n_clusters : int, optional
        Takes this many rows of the largest ``density_ * delta_`` as centres. With neither this nor a
        threshold, the centres are those that stand out, which are at least two.
    kernel : {"gaussian", "cutoff", "knn"}, default="gaussian"
        A row's density is the sum of ``exp(-(d/cutoff)**2)`` over the others, their number within the
        cutoff, or one over its core distance. Only the last takes less than quadratic time.
    cutoff : float or "auto", optional
        The kernel's radius. "auto" takes the best of five, by the labels in ``y`` if there are any.
    neighbor_fraction : float, optional
        Without a ``cutoff``, it is the distance that this share of all pairs of rows are within. By default
        that is 0.02, and beyond 20,000 distinct rows the share that gives each about 400 others.
    min_samples : int, default=10
        For the knn kernel, the rows that a row's core distance reaches, itself included.
    min_density, min_delta : float, optional
        The centres are the rows that reach both, and the densest row. They replace ``n_clusters``.
    halo : bool, default=False
        Whether rows less dense than the densest on their cluster's border are noise.
    unknown : "auto", None, number or str, default="auto"
        The label of an unlabelled row, beside None, NaN and "". "auto" is -1. With any other, -1 is a class.
    metric, metric_params, n_jobs, verbose, device
        As in `HDBSCAN`.

    Examples
    --------
    >>> model = DensityPeaks(cutoff=1.5).fit([[0], [1], [2], [3], [4], [13], [14], [15]])
    >>> model.labels_.tolist(), model.centers_.tolist()
    ([0, 0, 0, 0, 0, 1, 1, 1], [2, 6])
    >>> model.select_centers(n_clusters=1).centers_.tolist()
    [2]
    """

    _result_type = Peaks

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        kernel: str = "gaussian",
        cutoff: float | Literal["auto"] | None = None,
        neighbor_fraction: float | None = None,
        min_samples: int = 10,
        min_density: float | None = None,
        min_delta: float | None = None,
        halo: bool = False,
        unknown: Unknown = "auto",
        metric: str = "euclidean",
        metric_params: dict[str, float] | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        device: str = "cpu",
    ) -> None:
        self.n_clusters = n_clusters
        self.kernel = kernel
        self.cutoff = cutoff
        self.neighbor_fraction = neighbor_fraction
        self.min_samples = min_samples
        self.min_density = min_density
        self.min_delta = min_delta
        self.halo = halo
        self.unknown = unknown
        self.metric = metric
        self.metric_params = metric_params
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.device = device

    def fit(self, X: MatrixLike, y: LabelsLike = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows. The arguments are those of `GuidedHDBSCAN.fit`; only cutoff="auto" uses ``y``."""
        known, _ = read_guidance(y if self.cutoff == "auto" else None, unknown=self.unknown)
        return self._climb(X, sample_weight, "DensityPeaks", known)

    def _climb(self, X: MatrixLike, weights: ArrayLike | None, estimator: str, known: Known) -> Self:
        self._fit(X, weights, estimator, known)
        self._warn_of_count()
        return self

    def select_centers(self, **options: Unpack[CenterOptions]) -> Self:
        """Change the centres or the halo, without computing any density or delta again.

        Parameters
        ----------
        **options
            New values for ``n_clusters``, ``min_density``, ``min_delta`` or ``halo``, which become the
            estimator's parameters. A count clears the thresholds, and a threshold clears the count.

        Returns
        -------
        self
        """
        check_options(options, CenterOptions)
        peaks, cleared = self._fitted, []
        if "n_clusters" in options:
            cleared += ["min_density", "min_delta"]
        if options.keys() & {"min_density", "min_delta"}:
            cleared += ["n_clusters"]
        changes = {**dict.fromkeys(cleared), **options}
        core = peaks._core.with_centres(peaks._context.runner, vars(self) | changes)
        self._result, self._kept_numbers = Peaks(core, peaks._context), None
        self.__dict__.pop("changes_", None)
        self.set_params(**changes)
        self._warn_of_count()
        return self

    def describe(self, table: TableLike = None, *, text: Any = None) -> TableLike:
        """Return a line for each cluster, with what sets it apart. See `Clustering.describe`."""
        return describe(self._fitted, self._saved(), table, text, False)

    def predict(self, X: MatrixLike, *, max_novelty: float | None = None) -> Codes:
        """Return the cluster of each new row: that of the nearest fitted row, or -1. See `place`."""
        return self.place(X, max_novelty=max_novelty).labels

    def place(self, X: MatrixLike, *, max_novelty: float | None = None) -> PeakPrediction:
        """Return the ``labels``, ``densities``, ``deltas`` and ``novelty`` of new rows.

        A row is -1 in the halo, or if its novelty is above ``max_novelty``: by default 0.9, or 0.7 for
        32 or more columns.
        """
        peaks, matrix = self._ask(X)
        table = peaks._context.read(matrix, max_novelty=max_novelty)
        labels, *others, novelty = peaks._core.predict(peaks._context.runner, table)
        warn_of_missing(np.flatnonzero(np.isnan(novelty)), str(self.metric))
        return PeakPrediction.of(self._numbered(labels), *others, novelty)

    @fitted
    def labels_(self) -> Codes:
        """The cluster of each row, from the largest down unless numbers were kept. The halo is -1."""
        return self._numbered(self._fitted.labels)

    @fitted
    def n_clusters_(self) -> int:
        """The number of clusters."""
        return len(self.centers_)

    @fitted
    def density_(self) -> Floats:
        """The density of each row; NaN for a row with a missing value."""
        return self._fitted.densities

    @fitted
    def delta_(self) -> Floats:
        """Each row's distance to the nearest denser one. The densest has its largest distance."""
        return self._fitted.deltas

    @fitted
    def centers_(self) -> Indices:
        """The row at the centre of each cluster."""
        return self._fitted.centres

    @fitted
    def cutoff_(self) -> float | None:
        """The radius that was used; None for the knn kernel."""
        return self._fitted._core.cutoff

    def _warn_of_count(self) -> None:
        if self.n_clusters is not None and self.n_clusters > self.n_clusters_:
            warn(f"n_clusters={self.n_clusters} is more than the number of distinct rows, {self.n_clusters_}")

    def _summary(self) -> list[str]:
        cutoff = [] if self.cutoff_ is None else [f"cutoff={self.cutoff_:.6g}"]
        return [*cutoff, f"n_clusters={self.n_clusters_}"]


class SSDPC(DensityPeaks):
    """Semi-supervised density peaks: `ConstraintProjection`, and then `DensityPeaks` in its space.

    It shares the parameters of `DensityPeaks`. The cutoff and the deltas are distances in the new space.

    Parameters
    ----------
    metric : {"euclidean", "cosine"}, default="euclidean"
        Under cosine, rows get unit length before they are projected.
    n_components : int, optional
        Keeps only this many of the best directions.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        kernel: str = "gaussian",
        cutoff: float | Literal["auto"] | None = None,
        neighbor_fraction: float | None = None,
        min_samples: int = 10,
        min_density: float | None = None,
        min_delta: float | None = None,
        halo: bool = False,
        unknown: Unknown = "auto",
        metric: str = "euclidean",
        n_components: int | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        device: str = "cpu",
    ) -> None:
        super().__init__(
            n_clusters,
            kernel=kernel,
            cutoff=cutoff,
            neighbor_fraction=neighbor_fraction,
            min_samples=min_samples,
            min_density=min_density,
            min_delta=min_delta,
            halo=halo,
            unknown=unknown,
            metric=metric,
            n_jobs=n_jobs,
            verbose=verbose,
            device=device,
        )
        self.n_components = n_components

    def fit(
        self,
        X: MatrixLike,
        y: LabelsLike = None,
        sample_weight: ArrayLike | None = None,
        *,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
    ) -> Self:
        """Project and cluster the rows. The arguments are those of `ConstraintProjection.fit`."""
        return self._climb(X, sample_weight, "SSDPC", require_guidance(self, y, must_link, cannot_link))

    @fitted
    def n_components_(self) -> int:
        """The number of directions that were kept."""
        return self._fitted._core.graph.n_columns

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

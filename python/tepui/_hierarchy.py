"""All clusters at all radii."""

from dataclasses import replace
from functools import cached_property
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _clustering, _native
from ._bubbles import Bubbles, approximation, bubbles_of
from ._labels import read_guidance
from ._messages import warn_of_count
from ._result import Result
from ._types import Codes, Floats, Indices, LabelsLike, Selection, Unknown, check_options


class Hierarchy(Result[_native.Hierarchy]):
    """All clusters at all radii, for one ``min_samples`` and one ``min_cluster_size``.

    It comes from `DensityGraph.hierarchy`, or from an estimator's ``hierarchy_``.
    """

    @property
    def min_samples(self) -> int:
        """The number of rows, itself included, that a row's core distance reaches."""
        return self._core.min_samples

    @property
    def min_cluster_size(self) -> int:
        """The fewest rows that make a cluster."""
        return self._core.min_cluster_size

    @property
    def smoothed(self) -> bool:
        """Whether `clusters` selects topics through smoothing. All else is of the rows as they were given."""
        return self._core.smoothed

    @property
    def approximate(self) -> bool:
        """Whether it was made from data bubbles, and not from the rows themselves."""
        return self._core.graph.bubbles is not None

    @cached_property
    def bubbles(self) -> Bubbles | None:
        """The summary that it was made from, or None if it is exact."""
        return bubbles_of(self._core.graph)

    @cached_property
    def core_distances(self) -> Floats:
        """The core distance of each row; NaN for a row with a missing value."""
        return self._core.core_distances(self._context.runner)

    @cached_property
    def outlier_scores(self) -> Floats:
        """The GLOSH score of each row, from 0 to 1; NaN for a row with a missing value."""
        return self._core.outlier_scores(self._context.runner)

    @cached_property
    def spanning_tree(self) -> Floats:
        """The minimum spanning tree under mutual reachability, as rows of (i, j, weight), lightest first."""
        return self._core.spanning_tree(self._context.runner)

    @cached_property
    def linkage(self) -> Floats:
        """The dendrogram in SciPy's layout. Rows that take no part join last, at infinity."""
        return self._core.linkage(self._context.runner)

    @cached_property
    def condensed_tree(self) -> NDArray[np.void]:
        """The condensed tree in the ``hdbscan`` package's layout.

        The fields are ``parent``, ``child``, ``lambda_val`` and ``child_size``. Clusters count up from the
        number of rows, which is the root. Sizes are floats only if weights make them fractional.
        """
        return condensed_records(self._core.condensed_tree(self._context.runner))

    @property
    def ordering(self) -> Indices:
        """The rows in OPTICS order."""
        return self._walk[0]

    @property
    def reachability(self) -> Floats:
        """For each row, the radius at which the ordering reaches it. Index it by `ordering` to plot it."""
        return self._walk[1]

    @property
    def predecessors(self) -> Codes:
        """For each row, the row that the ordering reaches it from, or -1."""
        return self._walk[2]

    @cached_property
    def _walk(self) -> tuple[Indices, Floats, Codes]:
        return self._core.ordering(self._context.runner)

    def clusters(
        self,
        y: LabelsLike = None,
        *,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        unknown: Unknown = "auto",
        **selection: Unpack[Selection],
    ) -> "_clustering.Clustering":
        """Select flat clusters, by stability or by agreement with what is known.

        Parameters
        ----------
        y : array-like of shape (n_samples,), optional
            Classes, with -1, None, NaN or "" for unknown.
        must_link, cannot_link : array-like of shape (n_pairs, 2), optional
            Pairs of row numbers that should, or should not, share a cluster.
        unknown : "auto", None, number or str, default="auto"
            As in `GuidedHDBSCAN`.
        **selection
            ``cluster_selection_method``, ``cluster_selection_epsilon``, ``cluster_selection_epsilon_max``,
            ``max_cluster_size``, ``allow_single_cluster``, ``n_clusters``, ``assign_noise``,
            ``criterion`` and ``stability_weight``, as in `GuidedHDBSCAN`.

        Returns
        -------
        Clustering
        """
        check_options(selection, Selection)
        known, classes = read_guidance(y, must_link, cannot_link, unknown)
        core = self._core.clusters(self._context.runner, selection, known)
        warn_of_count(selection.get("n_clusters"), core.n_clusters)
        return _clustering.Clustering(core, replace(self._context, classes=classes, unknown=unknown))

    def cut(
        self, eps: float, *, min_cluster_size: int | None = None, assign_noise: bool = False
    ) -> "_clustering.Clustering":
        """Take the clusters at one radius, as DBSCAN* does.

        Parameters
        ----------
        eps : float
            The radius.
        min_cluster_size : int, optional
            Smaller groups are noise. By default it is the hierarchy's own.
        assign_noise : bool, default=False
            Give each noise row a cluster through the neighbour graph.

        Returns
        -------
        Clustering
        """
        params = {"eps": eps, "min_cluster_size": min_cluster_size, "assign_noise": assign_noise}
        return _clustering.Clustering(self._core.cut(self._context.runner, params), self._context)

    def __repr__(self) -> str:
        sizes = f"min_samples={self.min_samples}, min_cluster_size={self.min_cluster_size}"
        facts = ", ".join([sizes, *approximation(self._core.graph)])
        return f"<Hierarchy of {self._core.graph.n_rows:,} rows, {facts}>"


def condensed_records(table: Floats) -> NDArray[np.void]:
    size = np.intp if np.all((table[:, 3] % 1 == 0) & (table[:, 3] < 2**53)) else float
    return as_records(table, parent=np.intp, child=np.intp, lambda_val=float, child_size=size)


def as_records(table: Floats, **fields: type) -> NDArray[np.void]:
    """Give each column a name and a type."""
    records = np.empty(len(table), list(fields.items()))
    for name, column in zip(fields, table.T, strict=True):
        records[name] = column
    return records

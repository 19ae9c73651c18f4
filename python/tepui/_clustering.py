"""Flat clusters, and what follows from them."""

from functools import cached_property
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _hierarchy, _native
from ._bubbles import approximation
from ._description import describe
from ._frames import TableLike
from ._labels import as_numbers
from ._messages import warn_of_missing
from ._new_rows import Prediction
from ._result import Result
from ._types import Codes, Floats, Indices, MatrixLike


class Layers(NamedTuple):
    """Nested clusterings, finest first. They share their noise, and number their largest cluster 0.

    ``parents[i][c]`` is the cluster of layer ``i + 1`` that holds cluster ``c`` of layer ``i``, or -1 in the
    last layer. ``labels[best]`` are the selected clusters.
    """

    labels: list[Codes]
    parents: list[Codes]
    best: int


class TopMemberships(NamedTuple):
    """Each row's likeliest clusters and its shares in them, largest first. A share of 0 has cluster -1."""

    clusters: Codes
    shares: Floats


class Constraints(NamedTuple):
    """Pairs of row numbers, as two arrays of shape (n_pairs, 2)."""

    must_link: Indices
    cannot_link: Indices


class Clustering(Result[_native.Clustering]):
    """Flat clusters, numbered from the largest down. Noise is -1.

    One stored selection is behind the labels, the strengths, the predictions and the memberships, so they
    agree. It comes from `Hierarchy.clusters`, `Hierarchy.cut`, or an estimator's ``clustering_``.
    """

    @cached_property
    def labels(self) -> Codes:
        """The cluster of each row."""
        return self._core.labels(self._context.runner)

    @cached_property
    def probabilities(self) -> Floats:
        """How firmly each row is in its cluster, from 0 to 1. It is 0 for noise, assigned or not."""
        return self._core.probabilities(self._context.runner)

    @cached_property
    def layers(self) -> Layers:
        """These clusters, with up to two finer and three coarser layers where the data has them."""
        return Layers(*self._core.layers(self._context.runner, None))

    @cached_property
    def hierarchy(self) -> "_hierarchy.Hierarchy":
        """The hierarchy that the clusters were taken from."""
        return _hierarchy.Hierarchy(self._core.hierarchy, self._context)

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return self._core.n_clusters

    @property
    def approximate(self) -> bool:
        """Whether it was made from data bubbles, and not from the rows themselves."""
        return self.hierarchy.approximate

    @cached_property
    def sizes(self) -> Floats:
        """The number, or the total weight, of each cluster's rows before any noise is assigned."""
        return self._core.sizes()

    @cached_property
    def nodes(self) -> Indices:
        """Each cluster's number in `Hierarchy.condensed_tree`; -1 for a cluster that is no node of it."""
        return self._core.nodes(self._context.runner)

    @cached_property
    def stabilities(self) -> Floats:
        """Each cluster's excess of mass; NaN for a cluster without a node, as those of a cut are."""
        return self._core.stabilities(self._context.runner)

    @cached_property
    def separations(self) -> Floats:
        """How clearly each cluster stands apart, from 0 to 1. It is 0 for the only cluster.

        It is NaN for a cut, and for a cluster that guidance split or joined.
        """
        return self._core.separations(self._context.runner)

    @cached_property
    def classes(self) -> list[dict[Any, float]]:
        """For each cluster, its labelled rows counted by class, commonest first. Empty if it is new."""
        names = None if self._context.classes is None else self._context.classes.tolist()
        return [{names[code] if names else code: n for code, n in counts} for counts in self._core.classes()]

    @property
    def score(self) -> float | None:
        """The criterion's value, from 0 to 1, if labels or pairs guided it. For "auto" it is BCubed's."""
        return self._core.score

    @cached_property
    def violated(self) -> Constraints:
        """The given pairs that the clusters do not satisfy."""
        return Constraints(*(np.array(pairs, np.intp).reshape(-1, 2) for pairs in self._core.violated()))

    @cached_property
    def violation_causes(self) -> dict[tuple[int, int], str]:
        """Why each of the `violated` pairs is not met."""
        must_link, cannot_link = self._core.violated()
        return dict(zip(must_link + cannot_link, self._core.obstacles(), strict=True))

    @cached_property
    def exemplar_indices(self) -> list[Indices]:
        """For each cluster, the rows at its peaks of density."""
        return self._core.exemplars(self._context.runner)

    @cached_property
    def medoid_indices(self) -> Indices:
        """For each cluster, the row with the least sum of distances to the others, weighted by strength.

        It is exact for clusters of up to 2,048 distinct rows, and found by sampling beyond.
        """
        return self._core.medoids(self._context.runner)

    @cached_property
    def centroids(self) -> Floats:
        """Each cluster's mean row, weighted by strength. Under cosine it is the mean of unit rows.

        After the command line's ``--project`` it lies in that space.
        """
        centroids, scaling = self._core.centroids(self._context.runner), self._context.scaling
        return (
            centroids * scaling[1] + scaling[0] if scaling and not self._context.transformers else centroids
        )

    def predict(self, X: MatrixLike, *, max_novelty: float | None = None) -> Codes:
        """Return the cluster of each new row, or -1. See `place`."""
        return self.place(X, max_novelty=max_novelty).labels

    def predict_layers(self, X: MatrixLike, *, max_novelty: float | None = None) -> list[Codes]:
        """Return the cluster of each new row in each of the `layers`, finest first."""
        return self._core.layers(self._context.runner, self._context.read(X, max_novelty=max_novelty))[0]

    def describe(self, table: TableLike = None, *, text: Any = None, layers: bool = False) -> TableLike:
        """Return a line for each cluster: its size, its typical rows, and what sets it apart.

        Parameters
        ----------
        table : path, data frame or array, optional
            The fitted rows, with any other columns. Without it, no column is compared.
        text : str or sequence of str, optional
            The column of texts to take words from, or the texts themselves.
        layers : bool, default=False
            Whether the clusters of every layer get a line.

        Returns
        -------
        data frame
            The columns that the command's ``--describe`` writes.
        """
        return describe(self, self._saved(), table, text, layers)

    def place(self, X: MatrixLike, *, max_novelty: float | None = None) -> Prediction:
        """Find the labels, strengths, GLOSH scores and novelty of new rows.

        A new row joins the fitted tree at its least mutual reachability, and takes the cluster that is
        alive there. A row equal to a fitted one takes that row's results.

        Parameters
        ----------
        X : matrix of shape (n_new, n_features)
            The new rows; under the precomputed metric, their distances to the fitted ones.
        max_novelty : float, optional
            A row of higher novelty is noise. By default it is 0.5 for a smoothed model, 0.7 for other
            rows of 32 or more columns, and otherwise 0.9. A cut, such as DBSCAN's, goes by its radius alone.
            With 1, no row is too novel.

        Returns
        -------
        Prediction
            The arrays ``labels``, ``probabilities``, ``outlier_scores`` and ``novelty``.
        """
        table = self._context.read(X, max_novelty=max_novelty)
        new = Prediction.of(*self._core.predict(self._context.runner, table))
        warn_of_missing(np.flatnonzero(np.isnan(new.novelty)), self._core.graph.metric)
        return new

    @overload
    def membership(self, X: MatrixLike = None, *, top_k: None = None) -> Floats: ...
    @overload
    def membership(self, X: MatrixLike = None, *, top_k: int) -> TopMemberships: ...
    def membership(self, X: MatrixLike = None, *, top_k: int | None = None) -> Floats | TopMemberships:
        """Find each row's share in each cluster.

        The largest share is the label's. A row's shares add up to at most 1; the rest is its share in
        the noise. Among more than 256 clusters, it has shares only in its own and the 16 nearest.

        Parameters
        ----------
        X : matrix of shape (n_new, n_features), optional
            New rows. By default the fitted ones.
        top_k : int, optional
            Keep only this many shares per row, in memory that does not grow with the clusters.

        Returns
        -------
        ndarray of shape (n_rows, n_clusters), or TopMemberships
            With ``top_k``, the arrays ``clusters`` and ``shares``, each of shape (n_rows, top_k).
        """
        runner, table = self._context.runner, None if X is None else self._context.read(X)
        if top_k is None:
            return self._core.membership(runner, table)
        return TopMemberships(*self._core.top_memberships(runner, {"top_k": top_k}, table))

    def refine(
        self,
        X: MatrixLike,
        clusters: ArrayLike,
        *,
        n_bubbles: int | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> "_hierarchy.Hierarchy":
        """Look closer at some clusters of an approximate result, within the whole hierarchy.

        Parameters
        ----------
        X : matrix of shape (n_samples, n_features)
            All the rows that were summarised. A memory-mapped array is read in pieces.
        clusters : int or array-like
            The clusters whose bubbles give way. -1 is the noise.
        n_bubbles : int, optional
            The number of new bubbles for their rows. By default the rows are clustered exactly.
        sample_weight : array-like of shape (n_samples,), optional
            The weights of the fit, which are needed if it had any.

        Returns
        -------
        Hierarchy
            Of all the rows, with the same sizes.
        """
        table, chosen = self._context.read(X, sample_weight), as_numbers(clusters, "clusters", least=-1)
        core = self._core.refine(self._context.runner, {"n_bubbles": n_bubbles}, table, chosen)
        return _hierarchy.Hierarchy(core, self._context)

    def __repr__(self) -> str:
        return f"<Clustering of {self._core.graph.n_rows:,} rows, {self._summary()}>"

    def _summary(self) -> str:
        clusters = "1 cluster" if self.n_clusters == 1 else f"{self.n_clusters:,} clusters"
        return ", ".join(
            [clusters, f"{np.mean(self.labels < 0):.1%} noise", *approximation(self._core.graph)]
        )

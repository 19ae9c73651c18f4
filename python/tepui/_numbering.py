"""Cluster numbers that last from one fit to the next."""

from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._estimator import Estimator, Fitted, fitted
from ._table import as_table
from ._types import Codes, MatrixLike


class Numbering(NamedTuple):
    """The lasting number of each cluster, from the largest down, and the lowest number never given."""

    numbers: list[int]
    next: int


class Change(NamedTuple):
    """One difference between two fits: the earlier clusters and the later ones that it concerns."""

    kind: Literal["new", "gone", "split", "merged"]
    before: list[int]
    after: list[int]


class Numbered(Estimator[Fitted]):
    """A clusterer whose labels can follow those of an earlier fit."""

    changes_: list[Change]
    #: Absent or None while each cluster's number is its place by size.
    _kept_numbers: Numbering | None = None

    def keep_numbers(
        self, earlier: "Numbered[Any]", X: MatrixLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Give each cluster the number that it has in an earlier model, and each new cluster a new number.

        ``labels_``, ``predict``, ``place`` and the model file then have those numbers, and ``changes_``
        lists the clusters that are new, gone, split or merged. Results with an entry for each cluster stay in
        order of size, and ``cluster_numbers_`` gives the number of each.

        Parameters
        ----------
        earlier : fitted clusterer
            Of any kind, for the same columns. It may come from `tepui.load`.
        X : array, frame or sparse matrix of shape (n_samples, n_features)
            The rows that this model was fitted on.
        sample_weight : array-like of shape (n_samples,), optional
            Their weights.

        Returns
        -------
        self
        """
        if not isinstance(earlier, Numbered):
            raise TypeError(f"earlier must be a fitted clusterer of tepui, got {type(earlier).__name__}")
        matrix = self._ask(X)[1]
        weights = as_table(matrix, sample_weight).weights
        numbering, changes = _native.carry_numbers(
            earlier._numbering, len(self.cluster_numbers_), earlier.predict(X), self._places(X), weights
        )
        self._renumber(Numbering(*numbering))
        self.changes_ = [Change(*change) for change in changes]
        return self

    def predict(self, X: MatrixLike) -> Codes:
        """Return the number of each new row's cluster, or -1."""
        raise NotImplementedError

    @fitted
    def cluster_numbers_(self) -> Codes:
        """The label of each cluster, from the largest down: the order of all results by cluster."""
        return np.array(self._numbering.numbers, np.int32)

    @property
    def _numbering(self) -> Numbering:
        count: int = self.n_clusters_
        return self._kept_numbers or Numbering(list(range(count)), count)

    def _places(self, X: MatrixLike) -> Codes:
        """Return the place by size of each fitted row's cluster."""
        result: Any = self._fitted
        return np.asarray(result.labels)

    def _renumber(self, numbering: Numbering) -> None:
        self._kept_numbers = numbering

    def _numbered(self, places: Codes) -> Codes:
        """Turn places by size into lasting numbers."""
        kept = self._kept_numbers
        return places if kept is None else np.array([*kept.numbers, -1], np.int32)[places]

    def _extra(self) -> dict[str, Any]:
        return {"numbering": self._kept_numbers._asdict()} if self._kept_numbers else {}

    @classmethod
    def _restore(cls, result: Fitted, params: dict[str, Any], extra: dict[str, Any]) -> Self:
        estimator = super()._restore(result, params, extra)
        if numbering := result._context.carried.get("numbering"):
            estimator._kept_numbers = Numbering(**numbering)
        return estimator

"""A class and a confidence for every row."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from . import _native
from ._clustering import Clustering
from ._labels import decode
from ._messages import warn_of_missing
from ._new_rows import ClassPrediction
from ._result import Result
from ._types import Classes, Floats, MatrixLike, Shares


class LabelAudit(NamedTuple):
    """For each row, the chance that its label is wrong, and its likeliest class.

    A row without a label has the doubt NaN, and its class is unknown.
    """

    doubts: Floats
    suggested: Classes


class Classification(Result[_native.Classification]):
    """The classes of the fitted rows, as they were given.

    A row that no label reaches is unknown, or has a confidence near chance. Unknown is the value that was
    given as ``unknown``, or else -1 among numbers, "" in a NumPy string array, and otherwise None. It comes
    from `DensityGraph.classify`, or from an estimator's ``classification_``.
    """

    @cached_property
    def classes(self) -> Classes:
        """The known classes. They are the columns of `distributions`."""
        return self._names[self._core.classes()]

    @cached_property
    def labels(self) -> Classes:
        """The class of each row."""
        return decode(self._core.labels(self._context.runner), self._names, self._context.unknown)

    @cached_property
    def confidences(self) -> Shares:
        """How sure each row's class is; 0 for an unknown row. By default it is the chance of being right."""
        return self._core.confidences(self._context.runner)

    @cached_property
    def distributions(self) -> Shares:
        """Each row's share in each class. An unknown row's shares are equal."""
        return self._core.distributions(self._context.runner)

    @cached_property
    def audit(self) -> LabelAudit:
        """How likely each given label is to be wrong, worked out on first use. See `DensityGraph.audit`."""
        doubts, codes = self._core.audit(self._context.runner)
        return LabelAudit(doubts, decode(codes, self._names, self._context.unknown))

    @cached_property
    def groups(self) -> Clustering | None:
        """The groups that `SSDBSCAN` and `HISSCLU` find; None for the other methods."""
        groups = self._core.groups()
        return groups and Clustering(groups, self._context)

    @property
    def _names(self) -> Classes:
        """The class of each code. A file written from Rust may have only codes."""
        names = self._context.classes
        return np.arange(self._core.classes()[-1] + 1) if names is None else names

    def predict(self, X: MatrixLike, *, max_novelty: float | None = None) -> Classes:
        """Return the class of each new row. See `place`."""
        return self.place(X, max_novelty=max_novelty).labels

    def place(self, X: MatrixLike, *, max_novelty: float | None = None) -> ClassPrediction:
        """Find the classes, confidences, distributions and novelty of new rows.

        A row equal to a fitted one takes that row's distribution.

        Parameters
        ----------
        X : matrix of shape (n_new, n_features)
            The new rows; under the precomputed metric, their distances to the fitted ones.
        max_novelty : float, optional
            A row of higher novelty is unknown. By default the limit rises from 0.5 to 0.9 with the row's
            confidence. With 1, no row is too novel.

        Returns
        -------
        ClassPrediction
            The arrays ``labels``, ``confidences``, ``distributions`` and ``novelty``.
        """
        context = self._context
        codes, *others, novelty = self._core.predict(context.runner, context.read(X, max_novelty=max_novelty))
        warn_of_missing(np.flatnonzero(np.isnan(novelty)), self._core.graph.metric)
        return ClassPrediction.of(decode(codes, self._names, context.unknown), *others, novelty)

    def __repr__(self) -> str:
        return f"<Classification of {self._core.graph.n_rows:,} rows, {len(self.classes):,} classes>"

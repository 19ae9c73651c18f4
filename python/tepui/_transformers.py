"""Better spaces to cluster in."""

from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from . import _native
from ._estimator import Estimator, fitted
from ._labels import require_guidance
from ._messages import warn_of_missing
from ._result import Result
from ._types import Floats, LabelsLike, MatrixLike, Unknown


class Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator[Result[_native.Transformer]]):  # type: ignore[misc]
    """An estimator that gives rows new coordinates, meant for Euclidean distance."""

    _result_type = Result

    @fitted
    def n_components_(self) -> int:
        """The number of columns that it gives."""
        return self._fitted._core.n_components

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def transform(self, X: MatrixLike) -> Floats:
        """Return the coordinates of the rows. Those of a row with a missing value are all NaN."""
        return self._transform(X)

    def _transform(self, X: MatrixLike, max_novelty: float | None = None) -> Floats:
        result, matrix = self._ask(X)
        table = result._context.read(matrix, max_novelty=max_novelty)
        rows = result._core.transform(result._context.runner, table)
        warn_of_missing(np.flatnonzero(np.isnan(rows[:, 0])), str(self.metric))
        return rows


class ConstraintProjection(Transformer):
    """Drops the directions along which rows that belong together differ more than those that do not.

    Parameters
    ----------
    n_components : int, optional
        Keeps only this many of the best directions.
    unknown : "auto", None, number or str, default="auto"
        The label of an unlabelled row, beside None, NaN and "". "auto" is -1. With any other, -1 is a class.
    metric : {"euclidean", "cosine"}, default="euclidean"
        Under cosine, rows get unit length first.
    n_jobs, verbose
        As in `HDBSCAN`.

    Examples
    --------
    >>> X, y = [[0, 0], [0, 9], [2, 0], [2, 9]], ["left", "left", "right", "right"]
    >>> abs(ConstraintProjection().fit_transform(X, y)).round(9).tolist()
    [[0.0], [0.0], [2.0], [2.0]]
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        unknown: Unknown = "auto",
        metric: str = "euclidean",
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_components = n_components
        self.unknown = unknown
        self.metric = metric
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        X: MatrixLike,
        y: LabelsLike = None,
        sample_weight: ArrayLike | None = None,
        *,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
    ) -> Self:
        """Learn the directions. The arguments are those of `GuidedHDBSCAN.fit`.

        Both kinds of pair are needed: given, or implied by labels of two classes with two rows in one.
        """
        self._fit(X, sample_weight, "ConstraintProjection", require_guidance(self, y, must_link, cannot_link))
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class GraphSmoothing(Transformer):
    """Lays the neighbour graph out in a few dimensions, where its communities are dense and apart.

    It takes the place of UMAP before `HDBSCAN`, and gives the same result on every run. It keeps who is
    near whom but not how near, so outliers do not stay outliers. It needs a few hundred rows to help.

    Parameters
    ----------
    n_components : int, default=8
        From 1 to 32. With 2 it makes a picture.
    metric : {"euclidean", "cosine"}, default="euclidean"
        How the neighbours are found.
    neighbors, n_jobs, verbose, device
        As in `HDBSCAN`.
    """

    def __init__(
        self,
        n_components: int = 8,
        *,
        metric: str = "euclidean",
        neighbors: str = "auto",
        n_jobs: int | None = None,
        verbose: bool | int = False,
        device: str = "cpu",
    ) -> None:
        self.n_components = n_components
        self.metric = metric
        self.neighbors = neighbors
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.device = device

    def fit(self, X: MatrixLike, y: LabelsLike = None, sample_weight: ArrayLike | None = None) -> Self:
        """Lay the rows out. ``y`` is ignored. Equal rows count as one, so only a weight of 0 matters."""
        self._fit(X, sample_weight, "GraphSmoothing")
        return self

    def transform(self, X: MatrixLike, *, max_novelty: float | None = None) -> Floats:
        """Place each row among the fitted rows nearest to it. A row with a missing value is all NaN.

        A row whose novelty is above ``max_novelty``, 0.5 by default, is moved outside the layout, so that the
        next step of a pipeline makes it noise or unknown. With 1 none is moved, as suits a picture.
        """
        return self._transform(X, max_novelty)

    def fit_transform(
        self, X: MatrixLike, y: LabelsLike = None, sample_weight: ArrayLike | None = None
    ) -> Floats:
        """Fit, and return what ``transform(X)`` would, without a second search for neighbours."""
        result = self.fit(X, y, sample_weight)._fitted
        return cast(Floats, result._core.fitted(result._context.runner))

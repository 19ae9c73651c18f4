"""What the clusterers share."""

from typing import Any, overload

from sklearn.base import ClusterMixin

from ._clustering import Clustering, TopMemberships
from ._description import describe
from ._estimator import fitted
from ._frames import TableLike
from ._hierarchy import Hierarchy
from ._new_rows import Prediction
from ._numbering import Numbered
from ._types import Codes, Floats, Indices, LabelsLike, MatrixLike


class GuidableClusterMixin(ClusterMixin):  # type: ignore[misc]
    """scikit-learn's mixin, which would drop ``y``."""

    def fit_predict(self, X: MatrixLike, y: LabelsLike = None, **fit_params: Any) -> Codes:
        """Pass everything on to ``fit``, and return ``labels_``."""
        self.fit(X, y, **fit_params)
        labels: Codes = self.labels_
        return labels


class Clusterer(GuidableClusterMixin, Numbered[Clustering]):
    """An estimator whose result is a `Clustering`."""

    _result_type = Clustering

    @fitted
    def clustering_(self) -> Clustering:
        """The clusters with all that follows from them."""
        return self._fitted

    @fitted
    def hierarchy_(self) -> Hierarchy:
        """The hierarchy that the clusters were taken from."""
        return self._fitted.hierarchy

    @fitted
    def labels_(self) -> Codes:
        """The cluster of each row, numbered from the largest down unless numbers were kept. Noise is -1."""
        return self._numbered(self._fitted.labels)

    @fitted
    def layers_(self) -> list[Codes]:
        """Nested clusterings of the rows, finest first. They share their noise, and ``labels_`` is one."""
        return self._fitted.layers.labels

    @fitted
    def layer_parents_(self) -> list[Codes]:
        """For each layer, the cluster of the next that holds each of its clusters; -1 in the last."""
        return self._fitted.layers.parents

    @fitted
    def best_layer_(self) -> int:
        """The place of ``labels_`` in ``layers_``."""
        return self._fitted.layers.best

    @fitted
    def n_clusters_(self) -> int:
        """The number of clusters."""
        return self._fitted.n_clusters

    @fitted
    def probabilities_(self) -> Floats:
        """How firmly each row is in its cluster, from 0 to 1. It is 0 for noise, assigned or not."""
        return self._fitted.probabilities

    @fitted
    def separations_(self) -> Floats:
        """How clearly each cluster stands apart, from 0 to 1: 0 for the only cluster, NaN for a cut."""
        return self._fitted.separations

    @fitted
    def outlier_scores_(self) -> Floats:
        """The GLOSH score of each row, from 0 to 1; NaN for a row with a missing value."""
        return self._fitted.hierarchy.outlier_scores

    @fitted
    def exemplar_indices_(self) -> list[Indices]:
        """For each cluster, the rows at its peaks of density."""
        return self._fitted.exemplar_indices

    @fitted
    def medoid_indices_(self) -> Indices:
        """For each cluster, its most central row."""
        return self._fitted.medoid_indices

    def predict(self, X: MatrixLike, *, max_novelty: float | None = None) -> Codes:
        """Return the cluster of each new row, or -1. For the fitted rows that is ``labels_``."""
        return self.place(X, max_novelty=max_novelty).labels

    def predict_layers(self, X: MatrixLike, *, max_novelty: float | None = None) -> list[Codes]:
        """Return the cluster of each new row in each layer. For the fitted rows that is ``layers_``."""
        clustering, matrix = self._ask(X)
        return clustering.predict_layers(matrix, max_novelty=max_novelty)

    def describe(self, table: TableLike = None, *, text: Any = None, layers: bool = False) -> TableLike:
        """Return a line for each cluster, with what sets it apart. See `Clustering.describe`."""
        return describe(self._fitted, self._saved(), table, text, layers)

    def place(self, X: MatrixLike, *, max_novelty: float | None = None) -> Prediction:
        """Return the labels, strengths, GLOSH scores and novelty of new rows. See `Clustering.place`."""
        clustering, matrix = self._ask(X)
        new = clustering.place(matrix, max_novelty=max_novelty)
        return Prediction.of(self._numbered(new.labels), *new[1:], new.novelty)

    @overload
    def membership(self, X: MatrixLike = None, *, top_k: None = None) -> Floats: ...
    @overload
    def membership(self, X: MatrixLike = None, *, top_k: int) -> TopMemberships: ...
    def membership(self, X: MatrixLike = None, *, top_k: int | None = None) -> Floats | TopMemberships:
        """Return each new or fitted row's share in each cluster. See `Clustering.membership`."""
        clustering, matrix = (self._fitted, None) if X is None else self._ask(X)
        return clustering.membership(matrix, top_k=top_k)

    def _summary(self) -> list[str]:
        return [self._fitted._summary()]

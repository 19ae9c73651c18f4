"""What the classifiers share."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin

from ._classification import Classification
from ._estimator import Estimator, fitted
from ._labels import NOTHING_KNOWN, SIGNS, as_labels, encode, has_signs, read_labels
from ._new_rows import ClassPrediction
from ._types import Classes, Floats, LabelsLike, MatrixLike, Shares, Unknown


class Classifier(ClassifierMixin, Estimator[Classification]):  # type: ignore[misc]
    """An estimator whose result is a `Classification`."""

    _result_type = Classification
    #: The core's name for the estimator.
    _estimator: ClassVar[str]
    unknown: Unknown

    def fit(self, X: MatrixLike, y: LabelsLike, sample_weight: ArrayLike | None = None) -> Self:
        """Give every row a class from the few that have one.

        Parameters
        ----------
        X : array, frame or sparse matrix of shape (n_samples, n_features)
            The rows, labelled or not; under the precomputed metric, their distances.
        y : array-like of shape (n_samples,)
            Classes, with -1, None, NaN or "" for unknown.
        sample_weight : array-like of shape (n_samples,), optional
            An integer weight equals repeating the row.

        Returns
        -------
        self
        """
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        codes, classes = read_labels(y, self.unknown)
        self._fit(X, sample_weight, self._estimator, NOTHING_KNOWN._replace(codes=codes), classes=classes)
        return self

    @fitted
    def classification_(self) -> Classification:
        """The classes with all that follows from them."""
        return self._fitted

    @fitted
    def classes_(self) -> Classes:
        """The known classes, as they were given."""
        return self._fitted.classes

    @fitted
    def transduction_(self) -> Classes:
        """The class of each row. `Classification` says how an unknown one is given."""
        return self._fitted.labels

    @fitted
    def confidences_(self) -> Shares:
        """How sure each row's class is; 0 for an unknown row. By default it is the chance of being right."""
        return self._fitted.confidences

    @fitted
    def label_distributions_(self) -> Shares:
        """Each row's share in each class. An unknown row's shares are equal."""
        return self._fitted.distributions

    @fitted
    def label_doubts_(self) -> Floats:
        """For each labelled row, the chance that its label is wrong; NaN for the others."""
        return self._fitted.audit.doubts

    @fitted
    def suggested_labels_(self) -> Classes:
        """For each labelled row, its likeliest class, which is its own unless that is doubted."""
        return self._fitted.audit.suggested

    def fit_predict(self, X: MatrixLike, y: LabelsLike, sample_weight: ArrayLike | None = None) -> Classes:
        """Fit, and return ``transduction_``."""
        return self.fit(X, y, sample_weight).transduction_

    def predict(self, X: MatrixLike, *, max_novelty: float | None = None) -> Classes:
        """Return the class of each new row. One that is unlike all the fitted rows is unknown."""
        return self.place(X, max_novelty=max_novelty).labels

    def predict_proba(self, X: MatrixLike, *, max_novelty: float | None = None) -> Shares:
        """Return each new row's share in each of ``classes_``."""
        return self.place(X, max_novelty=max_novelty).distributions

    def place(self, X: MatrixLike, *, max_novelty: float | None = None) -> ClassPrediction:
        """Return the classes of new rows, with their confidences and novelty. See `Classification.place`."""
        classification, matrix = self._ask(X)
        return classification.place(matrix, max_novelty=max_novelty)

    def score(self, X: MatrixLike, y: LabelsLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy on the rows whose class is known, so that a search can use partial labels."""
        predicted, labels = self.predict(X), as_labels(y)
        if len(labels) != len(predicted):
            raise ValueError(f"there are {len(labels)} labels for {len(predicted)} rows")
        if has_signs(labels, self.classes_, self.unknown):
            raise ValueError(SIGNS)
        known = encode(labels, self.unknown)[0] >= 0
        if not known.any():
            raise ValueError("there are no labelled rows to score")
        weights: Any = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(np.average(predicted[known] == labels[known], weights=weights))

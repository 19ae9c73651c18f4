"""What the two estimators share."""

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from ._rows import Rows


class Estimator(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """A clusterer of lazy rows, which scikit-learn's validation would compute."""

    def _note_columns(self, rows: Rows) -> None:
        self.n_features_in_ = rows.n_columns
        if rows.columns:
            self.feature_names_in_ = np.array(rows.columns, object)

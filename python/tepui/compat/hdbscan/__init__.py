"""The ``hdbscan`` package's names, and its way of counting ``min_samples``.

Write ``from tepui.compat import hdbscan``, or call `install` for code that imports ``hdbscan`` itself.
"""

import sys

from . import hdbscan_, plots, prediction, validity
from .hdbscan_ import HDBSCAN, hdbscan
from .prediction import (
    all_points_membership_vectors,
    approximate_predict,
    approximate_predict_scores,
    membership_vector,
)
from .validity import validity_index

__all__ = [
    "HDBSCAN",
    "all_points_membership_vectors",
    "approximate_predict",
    "approximate_predict_scores",
    "hdbscan",
    "install",
    "membership_vector",
    "validity_index",
]


def install() -> None:
    """Make ``import hdbscan`` give this module, in this process only.

    Call it before importing a library that looks for ``hdbscan``, such as BERTopic.
    """
    sys.modules["hdbscan"] = sys.modules[__name__]
    for module in (hdbscan_, plots, prediction, validity):
        sys.modules[module.__name__.removeprefix("tepui.compat.")] = module

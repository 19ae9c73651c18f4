"""The ``hdbscan`` package's names, and its way of counting ``min_samples``.

Write ``from tepui.compat import hdbscan``, or call `install` for code that imports ``hdbscan`` itself.
"""

import sys

from . import branches, flat, hdbscan_, plots, prediction, robust_single_linkage_, validity
from .branches import BranchDetector, approximate_predict_branch, detect_branches_in_clusters
from .hdbscan_ import HDBSCAN, hdbscan
from .prediction import (
    all_points_membership_vectors,
    approximate_predict,
    approximate_predict_scores,
    membership_vector,
)
from .robust_single_linkage_ import RobustSingleLinkage, robust_single_linkage
from .validity import validity_index

__all__ = [
    "HDBSCAN",
    "BranchDetector",
    "RobustSingleLinkage",
    "all_points_membership_vectors",
    "approximate_predict",
    "approximate_predict_branch",
    "approximate_predict_scores",
    "detect_branches_in_clusters",
    "hdbscan",
    "install",
    "membership_vector",
    "robust_single_linkage",
    "validity_index",
]


def install() -> None:
    """Make ``import hdbscan`` give this module, in this process only.

    Call it before importing a library that looks for ``hdbscan``, such as BERTopic.
    """
    sys.modules["hdbscan"] = sys.modules[__name__]
    for module in (branches, flat, hdbscan_, plots, prediction, robust_single_linkage_, validity):
        sys.modules[module.__name__.removeprefix("tepui.compat.")] = module

"""Exact density-based clustering, classification and outlier detection."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION

__version__ = VERSION

__all__ = [
    "DBSCAN",
    "HDBSCAN",
    "HISSCLU",
    "OPTICS",
    "SSDBSCAN",
    "SSDPC",
    "BubbleHDBSCAN",
    "Classification",
    "Clustering",
    "ConstraintProjection",
    "DensityClassifier",
    "DensityGraph",
    "DensityPeaks",
    "Explorer",
    "GraphSmoothing",
    "GroupedModel",
    "GuidedHDBSCAN",
    "Hierarchy",
    "OutlierDetector",
    "Sweep",
    "TableResult",
    "classify",
    "cluster",
    "compat",
    "explore",
    "load",
    "metrics",
    "outlier_scores",
    "outliers",
    "predict",
    "summarise",
]

if TYPE_CHECKING:
    from . import compat, metrics
    from . import dask as dask
    from . import plot as plot
    from ._bubble_hdbscan import BubbleHDBSCAN
    from ._bubbles import summarise
    from ._classification import Classification
    from ._classifiers import HISSCLU, SSDBSCAN, DensityClassifier
    from ._clustering import Clustering
    from ._dbscan import DBSCAN
    from ._explorer import Explorer, explore
    from ._graph import DensityGraph
    from ._guided import GuidedHDBSCAN
    from ._hdbscan import HDBSCAN
    from ._hierarchy import Hierarchy
    from ._jobs import TableResult, classify, cluster, outliers, predict
    from ._loading import GroupedModel, load
    from ._optics import OPTICS
    from ._outliers import OutlierDetector, outlier_scores
    from ._peaks import SSDPC, DensityPeaks
    from ._sweep import Sweep
    from ._transformers import ConstraintProjection, GraphSmoothing
else:
    _HOMES = {
        "BubbleHDBSCAN": "_bubble_hdbscan",
        "Classification": "_classification",
        "Clustering": "_clustering",
        "ConstraintProjection": "_transformers",
        "DBSCAN": "_dbscan",
        "DensityClassifier": "_classifiers",
        "DensityGraph": "_graph",
        "DensityPeaks": "_peaks",
        "Explorer": "_explorer",
        "GraphSmoothing": "_transformers",
        "GroupedModel": "_loading",
        "GuidedHDBSCAN": "_guided",
        "HDBSCAN": "_hdbscan",
        "HISSCLU": "_classifiers",
        "Hierarchy": "_hierarchy",
        "OPTICS": "_optics",
        "OutlierDetector": "_outliers",
        "SSDBSCAN": "_classifiers",
        "SSDPC": "_peaks",
        "Sweep": "_sweep",
        "TableResult": "_jobs",
        "classify": "_jobs",
        "cluster": "_jobs",
        "explore": "_explorer",
        "load": "_loading",
        "outlier_scores": "_outliers",
        "outliers": "_jobs",
        "predict": "_jobs",
        "summarise": "_bubbles",
    }

    # These need an extra, so `from tepui import *` leaves them out.
    _EXTRAS = ["dask", "plot"]

    # Names are imported on first use, so that the `tepui` command starts without NumPy and scikit-learn.
    def __getattr__(name):
        if name not in __all__ + _EXTRAS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = import_module(f"{__name__}.{_HOMES.get(name, name)}")
        return globals().setdefault(name, getattr(module, name) if name in _HOMES else module)

    def __dir__():
        return [*__all__, "__version__"]

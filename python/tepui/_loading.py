"""Reading a model file."""

import json
from typing import Any

from . import _native
from ._bubble_hdbscan import BubbleHDBSCAN
from ._classification import Classification
from ._classifiers import HISSCLU, SSDBSCAN, DensityClassifier
from ._clustering import Clustering
from ._context import Context, Runner
from ._dbscan import DBSCAN, OPTICS
from ._estimator import Estimator
from ._graph import DensityGraph
from ._guided import GuidedHDBSCAN
from ._hdbscan import HDBSCAN
from ._hierarchy import Hierarchy
from ._peaks import SSDPC, DensityPeaks, Peaks
from ._result import Result
from ._sweep import Sweep
from ._transformers import ConstraintProjection, GraphSmoothing
from ._types import Path

_RESULTS: dict[type, type[Result[Any]]] = {
    _native.Graph: Result,
    _native.Hierarchy: Hierarchy,
    _native.Clustering: Clustering,
    _native.Classification: Classification,
    _native.Stream: Result,
    _native.Sweep: Sweep,
    _native.Peaks: Peaks,
    _native.Transformer: Result,
}
_ESTIMATORS: dict[str, type[Estimator[Any]]] = {
    kind.__name__: kind
    for kind in (
        DBSCAN,
        HDBSCAN,
        HISSCLU,
        OPTICS,
        SSDBSCAN,
        SSDPC,
        BubbleHDBSCAN,
        DensityClassifier,
        DensityPeaks,
        GuidedHDBSCAN,
    )
}


def load(path: Path) -> Any:
    """Read a file written by ``save`` or by the command line's ``--save``. It holds no code.

    Parameters
    ----------
    path : str or path
        The model file.

    Returns
    -------
    estimator, Hierarchy, Clustering, Classification or Sweep
        What was saved. If the command line scaled, projected or smoothed its rows, new ones are
        treated in the same way.

    Raises
    ------
    ValueError
        If the file is not a model, is damaged, or is from a newer version.
    """
    transformers, core, description = _native.load(Runner(), path)
    info = json.loads(description)
    result = _RESULTS[type(core)](core, Context.from_description(info, transformers))
    estimator = _estimator_of(core, info["estimator"])
    fits = estimator and (estimator._result_type is type(result) or isinstance(core, _native.Stream))
    if estimator is None or not fits:
        return result
    return estimator._restore(result, _with_infinities(info["params"]), info["extra"])


def _estimator_of(core: "_native.Fitted", name: str) -> type[Estimator[Any]] | None:
    """Return the class for a model. Some kinds have no other form, whatever their file calls them."""
    if isinstance(core, _native.Graph):
        return DensityGraph
    if isinstance(core, _native.Stream):
        return BubbleHDBSCAN
    if isinstance(core, _native.Transformer):
        return GraphSmoothing if core.graph else ConstraintProjection
    return _ESTIMATORS.get(name, DensityPeaks if isinstance(core, _native.Peaks) else None)


def _with_infinities(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_infinities(inner) for name, inner in value.items()}
    return float(value) if value == "Infinity" else value

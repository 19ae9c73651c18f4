"""Reading a model file."""

import json
from typing import Any

from . import _native
from ._classification import Classification
from ._classifiers import HISSCLU, SSDBSCAN, DensityClassifier
from ._clustering import Clustering
from ._context import Context, Job
from ._dbscan import DBSCAN, OPTICS
from ._estimator import Estimator
from ._graph import DensityGraph
from ._guided import GuidedHDBSCAN
from ._hdbscan import HDBSCAN
from ._hierarchy import Hierarchy
from ._result import Result
from ._sweep import Sweep
from ._types import Path

_RESULTS: dict[type, type[Result[Any]]] = {
    _native.Graph: Result,
    _native.Hierarchy: Hierarchy,
    _native.Clustering: Clustering,
    _native.Classification: Classification,
    _native.Sweep: Sweep,
}
_ESTIMATORS: dict[str, type[Estimator[Any]]] = {
    kind.__name__: kind
    for kind in (DBSCAN, HDBSCAN, HISSCLU, OPTICS, SSDBSCAN, DensityClassifier, DensityGraph, GuidedHDBSCAN)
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
        What was saved. If the command line scaled its columns, new rows are scaled in the same way.

    Raises
    ------
    ValueError
        If the file is not a model, is damaged, or is from a newer version.
    """
    core, description = _native.load(Job(), path)
    info = json.loads(description)
    result = _RESULTS[type(core)](core, Context.from_description(info))
    estimator = DensityGraph if isinstance(core, _native.Graph) else _ESTIMATORS.get(info["estimator"])
    if estimator is None or estimator._result_type is not type(result):
        return result
    return estimator._restore(result, _with_infinities(info["params"]), info["extra"])


def _with_infinities(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_infinities(inner) for name, inner in value.items()}
    return float(value) if value == "Infinity" else value

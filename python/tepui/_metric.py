"""A metric as callers give it, in the two parts that the core takes: its parameters, and its measure."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ._types import Floats

#: A function of two rows; or whether a covariance is inverted, with its values.
Measure: TypeAlias = Callable[[Floats, Floats], float] | tuple[bool, list[float]] | None

#: scikit-learn's other names for metrics of the core or of SciPy.
_ALIASES = {
    "p": "minkowski",
    "infinity": "chebyshev",
    "matching": "hamming",
    "sokalmichener": "rogerstanimoto",
}
#: The metrics that are left to SciPy's functions, and the type that each takes.
_OF_SCIPY = {
    **dict.fromkeys(["dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule"], bool),
    **dict.fromkeys(["jensenshannon", "sqeuclidean"], float),
}


def measured(given_params: Mapping[str, Any]) -> tuple[dict[str, Any], Measure]:
    """Return the parameters as the core reads them, and the measure that goes with the rows."""
    params = dict(given_params)
    metric, given = params.get("metric"), params.get("metric_params")
    if isinstance(metric, str):
        metric = _ALIASES.get(metric, metric)
        metric = partial(_by_scipy, metric) if metric in _OF_SCIPY else metric
        params = params | {"metric": metric}
    if callable(metric):
        return params | {"metric": "function", "metric_params": None}, partial(metric, **(given or {}))
    names = [name for name in ("VI", "V") if isinstance(given, dict) and given.get(name) is not None]
    if not names or given is None:
        return params, None
    return params, (names[0] == "VI", np.ravel(np.asarray(given[names[0]], float)).tolist())


def _by_scipy(name: str, a: Floats, b: Floats, **options: Any) -> float:
    from scipy.spatial import distance

    return float(getattr(distance, name)(a.astype(_OF_SCIPY[name]), b.astype(_OF_SCIPY[name]), **options))

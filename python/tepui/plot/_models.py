"""What there is to draw in an estimator or a result."""

from typing import Any, TypeAlias

from .._classification import Classification
from .._clustering import Clustering
from .._estimator import Estimator
from .._hierarchy import Hierarchy
from .._result import Result

Model: TypeAlias = Estimator[Any] | Result[Any]


def result_of(model: object) -> object:
    """Return a fitted estimator's result, and anything else as it is."""
    return model._fitted if isinstance(model, Estimator) else model


def number_of(model: Model, label: int) -> int:
    """Return a cluster's label as the caller knows it: streams and refits keep numbers of their own."""
    numbers = getattr(model, "cluster_numbers_", None)
    return label if numbers is None or label < 0 else int(numbers[label])


def tree_of(model: Model) -> Clustering | Hierarchy:
    """Return a model's clusters, or the hierarchy that it is."""
    result = result_of(model)
    if isinstance(result, Classification):
        result = result.groups
    if not isinstance(result, Clustering | Hierarchy):
        raise TypeError(
            f"this {type(model).__name__} has no hierarchy to draw; "
            "pass a clusterer such as HDBSCAN, a Clustering, or the Hierarchy from DensityGraph.hierarchy"
        )
    return result

"""Type names that the modules share."""

from collections.abc import Callable
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

#: An array, a pandas or polars frame, or a SciPy sparse matrix. They have no type in common.
MatrixLike: TypeAlias = Any
#: A list, an array or a series with one class per row.
LabelsLike: TypeAlias = Any
Path: TypeAlias = str | PathLike[str]
#: The label of an unlabelled row. "auto" is -1.
Unknown: TypeAlias = str | float | None
#: A name, or a function of two rows.
Metric: TypeAlias = str | Callable[..., float]
Size: TypeAlias = int | Literal["auto"]
Smooth: TypeAlias = bool | Literal["auto"]

Classes: TypeAlias = NDArray[Any]
Codes: TypeAlias = NDArray[np.int32]
Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Shares: TypeAlias = NDArray[np.float32]
#: What one task of a fit by blocks hands to another.
Packet: TypeAlias = NDArray[np.uint64]


class Selection(TypedDict, total=False):
    """How flat clusters are taken from a hierarchy. `tepui.GuidedHDBSCAN` describes each option."""

    cluster_selection_method: str
    cluster_selection_epsilon: float
    cluster_selection_epsilon_max: float | None
    max_cluster_size: int | None
    allow_single_cluster: bool
    n_clusters: int | None
    assign_noise: bool
    criterion: str
    stability_weight: float


class ClassifierOptions(TypedDict, total=False):
    """How labels spread over a graph. `tepui.DensityClassifier` describes each option."""

    method: str
    min_samples: int
    weighting: str | None
    rho: float
    xi: float


class CenterOptions(TypedDict, total=False):
    """How clusters are picked from a decision graph. `tepui.DensityPeaks` describes each option."""

    n_clusters: int | None
    min_density: float | None
    min_delta: float | None
    halo: bool


def check_options(given: Selection | ClassifierOptions | CenterOptions, known: type) -> None:
    """Refuse a misspelt keyword, which the core would pass over."""
    for name in given.keys() - known.__annotations__:
        raise TypeError(f"unexpected keyword {name!r}; the options are {', '.join(known.__annotations__)}")

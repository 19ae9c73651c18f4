"""The results of new rows.

Each is a tuple of three arrays, which programs unpack. ``novelty`` is an attribute beside them.
"""

from typing import Any, Generic, NamedTuple, Self, TypeVar

from ._types import Classes, Codes, Floats, Shares

Array = TypeVar("Array")


class WithNovelty(Generic[Array]):
    """Adds an attribute to a named tuple, and leaves its length as it is."""

    #: From 0 to 1, how unlike all the fitted rows each row is; NaN for a row with a missing value.
    novelty: Array

    @classmethod
    def of(cls, *arrays: Any) -> Self:
        """Make one from its fields, followed by the novelty."""
        new = cls(*arrays[:-1])
        new.novelty = arrays[-1]
        return new


class _Clusters(NamedTuple):
    labels: Codes
    probabilities: Floats
    outlier_scores: Floats


class _Classes(NamedTuple):
    labels: Classes
    confidences: Shares
    distributions: Shares


class _Peaks(NamedTuple):
    labels: Codes
    densities: Floats
    deltas: Floats


class Prediction(_Clusters, WithNovelty[Floats]):
    """The clusters of new rows, their strengths and GLOSH scores. A missing value gives -1, 0 and NaN."""


class ClassPrediction(_Classes, WithNovelty[Floats]):
    """The classes of new rows, their confidences, and their shares in each class."""


class PeakPrediction(_Peaks, WithNovelty[Floats]):
    """The clusters of new rows, and their places in the decision graph."""

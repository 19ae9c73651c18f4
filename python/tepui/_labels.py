"""The caller's classes and pairs, to and from the core's numbers."""

from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import column_or_1d

from ._types import Classes, Codes, LabelsLike

_Pairs = list[tuple[int, int]]


class Known(NamedTuple):
    """What guides a selection: a code for each row, and the must-link and cannot-link pairs."""

    codes: Codes | None
    pairs: tuple[_Pairs, _Pairs]


NOTHING_KNOWN = Known(None, ([], []))


def read_guidance(
    y: LabelsLike = None, must_link: ArrayLike | None = None, cannot_link: ArrayLike | None = None
) -> tuple[Known, Classes | None]:
    """Return what is known, and the classes that its codes stand for."""
    codes, classes = (None, None) if y is None else encode(y)
    return Known(codes, (_pairs(must_link, "must-link"), _pairs(cannot_link, "cannot-link"))), classes


def extend_classes(
    earlier: Classes | None, known: Known, classes: Classes | None
) -> tuple[Known, Classes | None]:
    """Recode a batch so that the classes of earlier batches keep their codes. Return the classes of all."""
    if classes is None or not len(classes) or known.codes is None:
        return known, classes if earlier is None else earlier
    if earlier is None or not len(earlier):
        return known, classes
    # NumPy would make strings of numbers, and then 1 and "1" would be two classes of one name.
    _sorted([earlier.item(0), classes.item(0)])
    code_of = {value: code for code, value in enumerate(earlier.tolist())}
    codes = np.array([*(code_of.setdefault(value, len(code_of)) for value in classes.tolist()), -1], np.int32)
    new = classes[codes[:-1] >= len(earlier)]
    return known._replace(codes=codes[known.codes]), np.concatenate([earlier, new]) if len(new) else earlier


def require_guidance(
    estimator: object, y: LabelsLike, must_link: ArrayLike | None, cannot_link: ArrayLike | None
) -> Known:
    """Return what is known, for an estimator that can do nothing without it."""
    if y is None and must_link is None and cannot_link is None:
        problem = f"{type(estimator).__name__} requires y to be passed, but the target y is None"
        raise ValueError(f"{problem}; give labels, or must_link and cannot_link")
    return read_guidance(y, must_link, cannot_link)[0]


def _pairs(given: ArrayLike | None, kind: str) -> _Pairs:
    if given is None:
        return []
    pairs = np.asarray(given if hasattr(given, "shape") else list(given))  # type: ignore[arg-type]
    if not pairs.size:
        return []
    if pairs.shape[1:] != (2,) or pairs.dtype.kind not in "iu":
        raise ValueError(f"the {kind} pairs must be pairs of row numbers, such as [(0, 5), (2, 9)]")
    for a, b in pairs[(pairs < 0).any(axis=1)]:
        raise ValueError(f"the {kind} pair ({a}, {b}) is out of range: the rows are numbered from 0")
    return list(map(tuple, pairs.tolist()))


def as_numbers(given: ArrayLike, name: str, least: int) -> list[int]:
    """Return one whole number or several as a list."""
    numbers = np.ravel(given)
    if numbers.size and (
        numbers.dtype.kind not in "iu" or not least <= numbers.min() <= numbers.max() < 2**31
    ):
        raise ValueError(f"{name} must be whole numbers from {least} up, got {given!r}")
    return [int(number) for number in numbers]


def as_labels(y: LabelsLike) -> Classes:
    """Return a one-dimensional array."""
    labels = np.asarray(y)
    if labels.dtype.kind == "c":
        raise ValueError("Complex data not supported: y must hold classes")
    # In a list of strings NumPy turns NaN into "nan", and its StringDType has no name to be saved under.
    if labels.dtype.kind == "T" or (labels.dtype.kind in "SU" and not isinstance(y, np.ndarray)):
        labels = np.asarray(y, dtype=object)
    return labels if labels.ndim == 1 else column_or_1d(labels, warn=True)


def encode(y: LabelsLike) -> tuple[Codes, Classes]:
    """Return each row's place among the classes, or -1 if it is unknown, and the sorted classes."""
    labels = as_labels(y)
    if labels.dtype.kind not in "biuf":
        return _encode_objects(labels)
    known = labels != -1
    if labels.dtype.kind == "f":
        known &= ~np.isnan(labels)
    classes, places = np.unique(labels[known], return_inverse=True)
    if labels.dtype.kind == "f":
        for value in classes[np.isinf(classes) | (classes != np.floor(classes))]:
            raise ValueError(f"Unknown label type: continuous. y must hold classes, but has {value}")
    codes = np.full(len(labels), -1, np.int32)
    codes[known] = places
    return codes, classes


def _encode_objects(labels: Classes) -> tuple[Codes, Classes]:
    values = labels.tolist()
    distinct = _sorted([value for value in set(values) if not _is_unknown(value)])
    code_of = {value: code for code, value in enumerate(distinct)}
    codes = np.fromiter(map(code_of.get, values, repeat(-1)), np.int32, len(values))
    classes = np.fromiter(distinct, object, len(distinct))
    return codes, classes.astype(labels.dtype)


def _sorted(classes: list[Any]) -> list[Any]:
    try:
        return sorted(classes)
    except TypeError:
        types = " and ".join(sorted({type(value).__name__ for value in classes}))
        raise ValueError(f"the classes must be of one type, but y mixes {types}") from None


def _is_unknown(value: Any) -> bool:
    try:
        return value is None or bool(value != value) or value in ("", b"", -1)
    except TypeError:  # pandas' NA refuses to be true or false
        return True


def decode(codes: Codes, classes: Classes) -> Classes:
    """Return the class of each code. Unknown is -1 among numbers, "" in a string array and otherwise None."""
    if codes.min() >= 0:
        return classes[codes]
    if classes.dtype.kind in "iuf":
        signed = classes.astype(np.int64) if classes.dtype.kind == "u" else classes
        return np.append(signed, np.int8(-1))[codes]
    unknown = np.zeros(1, classes.dtype) if classes.dtype.kind in "SU" else np.array([None])
    return np.append(classes, unknown)[codes]

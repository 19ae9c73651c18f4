"""The caller's classes and pairs, to and from the core's numbers."""

from itertools import repeat
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import column_or_1d

from ._types import Classes, Codes, LabelsLike, Unknown

_Pairs = list[tuple[int, int]]

#: What -1 and NaN become when they are put in an array of strings.
_UNKNOWN_TEXTS = ("-1", "-1.0", "nan", b"-1", b"-1.0", b"nan")
#: Labels of 1 on at most this share of the rows, or on one row, are a few labels of one class.
_FEW = 0.05
SIGNS = (
    "y holds only -1 and 1, and -1 means unknown; if both are classes, pass unknown=None, or the value "
    "that marks an unlabelled row; if 1 is the only class, pass unknown=-1"
)


class Known(NamedTuple):
    """What guides a selection: a code for each row, and the must-link and cannot-link pairs."""

    codes: Codes | None
    pairs: tuple[_Pairs, _Pairs]


NOTHING_KNOWN = Known(None, ([], []))


def read_guidance(
    y: LabelsLike = None,
    must_link: ArrayLike | None = None,
    cannot_link: ArrayLike | None = None,
    unknown: Unknown = "auto",
) -> tuple[Known, Classes | None]:
    """Return what is known, and the classes that its codes stand for."""
    codes, classes = (None, None) if y is None else read_labels(y, unknown)
    return Known(codes, (_pairs(must_link, "must-link"), _pairs(cannot_link, "cannot-link"))), classes


def read_batch(y: LabelsLike, unknown: Unknown, earlier: Classes | None) -> tuple[Known, Classes | None]:
    """Code a batch so that the classes of earlier batches keep their codes. Return the classes of all."""
    if y is None:
        return read_guidance()[0], earlier
    if earlier is None or not len(earlier):
        return read_guidance(y, unknown=unknown)
    own, classes = encode(y, unknown)
    if not len(classes):
        return Known(own, ([], [])), earlier
    # NumPy would make strings of numbers, and then 1 and "1" would be two classes of one name.
    _sorted([earlier.item(0), classes.item(0)])
    code_of = {value: code for code, value in enumerate(earlier.tolist())}
    codes = np.array([*(code_of.setdefault(value, len(code_of)) for value in classes.tolist()), -1], np.int32)
    new = classes[codes[:-1] >= len(earlier)]
    return Known(codes[own], ([], [])), np.concatenate([earlier, new]) if len(new) else earlier


def require_guidance(
    estimator: Any, y: LabelsLike, must_link: ArrayLike | None, cannot_link: ArrayLike | None
) -> Known:
    """Return what is known, for an estimator that can do nothing without it."""
    if y is None and must_link is None and cannot_link is None:
        problem = f"{type(estimator).__name__} requires y to be passed, but the target y is None"
        raise ValueError(f"{problem}; give labels, or must_link and cannot_link")
    return read_guidance(y, must_link, cannot_link, estimator.unknown)[0]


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


def read_labels(y: LabelsLike, unknown: Unknown) -> tuple[Codes, Classes]:
    """Encode the caller's classes, unless -1 looks like one of them and `unknown` does not say."""
    labels = as_labels(y)
    codes, classes = encode(labels, unknown)
    if has_signs(labels, classes, unknown):
        has_blanks = (encode(labels, None)[0] < 0).any()
        if has_blanks or np.count_nonzero(codes == 0) > max(1, _FEW * len(codes)):
            raise ValueError(SIGNS)
    return codes, classes


def has_signs(labels: Classes, classes: Classes, unknown: Unknown) -> bool:
    """Return whether the only class is 1, while a -1 among the labels was taken as unknown by default."""
    if unknown != "auto" or len(classes) != 1 or classes.item(0) not in (1, "1", "+1", "1.0"):
        return False
    return not {-1, "-1", "-1.0"}.isdisjoint(encode(labels, None)[1].tolist())


def encode(y: LabelsLike, unknown: Unknown = "auto") -> tuple[Codes, Classes]:
    """Return each row's place among the classes, or -1 if it is unknown, and the sorted classes."""
    if not (unknown is None or isinstance(unknown, str | bytes | Real | np.bool_)):
        raise ValueError(f'unknown must be "auto", None, a number or a string, got {unknown!r}')
    labels = as_labels(y)
    if labels.dtype.kind not in "biuf":
        return _encode_objects(labels, unknown)
    marker = -1 if unknown == "auto" else unknown
    if isinstance(marker, str) and marker:
        raise ValueError(f"y holds numbers, so unknown cannot be the string {marker!r}")
    known = labels != marker if isinstance(marker, Real | np.bool_) else np.ones(len(labels), bool)
    if labels.dtype.kind == "f":
        known &= ~np.isnan(labels)
    classes, places = np.unique(labels[known], return_inverse=True)
    if labels.dtype.kind == "f":
        for value in classes[np.isinf(classes) | (classes != np.floor(classes))]:
            raise ValueError(f"Unknown label type: continuous. y must hold classes, but has {value}")
    codes = np.full(len(labels), -1, np.int32)
    codes[known] = places
    return codes, classes


def _encode_objects(labels: Classes, unknown: Unknown) -> tuple[Codes, Classes]:
    values = labels.tolist()
    given = [value for value in set(values) if not is_blank(value)]
    markers: set[object] = (
        {-1, *_UNKNOWN_TEXTS} if unknown == "auto" else {unknown, str(unknown), str(unknown).encode()}
    )
    # An array of single letters cuts "-1" short.
    if unknown in ("auto", -1) and labels.dtype in ("U1", "S1") and {"+", b"+"}.isdisjoint(given):
        markers |= {"-", b"-"}
    distinct = _sorted([value for value in given if unknown is None or value not in markers])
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


def is_blank(value: Any) -> bool:
    """Return whether a label is unknown whatever the caller's own marker is."""
    try:
        return value is None or bool(value != value) or value in ("", b"")
    except TypeError:  # pandas' NA refuses to be true or false
        return True


def decode(codes: Codes, classes: Classes, unknown: Unknown = "auto") -> Classes:
    """Return the class of each code, and for -1 a label that `encode` takes as unknown."""
    if codes.min() >= 0:
        return classes[codes]
    marker: Any = None if unknown == "auto" or is_blank(unknown) else unknown
    if classes.dtype.kind in "iuf":
        signed = classes.astype(np.int64) if classes.dtype.kind == "u" else classes
        if not isinstance(marker, Real):
            marker = np.int8(-1) if unknown == "auto" and -1 not in signed else np.nan
        return np.append(signed, marker)[codes]
    if classes.dtype.kind in "SU":
        return np.append(classes, np.array("" if marker is None else marker, classes.dtype.kind))[codes]
    return np.append(classes, np.array([marker], object))[codes]

"""The summary behind an approximate result."""

from typing import NamedTuple

from . import _native
from ._types import Codes, Floats


class Bubbles(NamedTuple):
    """Data bubbles. Under cosine they are made of unit rows, and their extents are Euclidean."""

    #: Of shape (n_bubbles, n_features).
    means: Floats
    #: The number, or the total weight, of the rows summed in each.
    masses: Floats
    #: The root of the mean squared distance between two rows of each.
    extents: Floats
    #: For each row of the result, the bubble of the nearest mean; -1 if the row takes no part.
    of_rows: Codes


def bubbles_of(graph: _native.Graph) -> Bubbles | None:
    """Return the bubbles of a graph, or None if it is exact."""
    core = graph.bubbles
    return None if core is None else Bubbles(core.means(), core.masses(), core.extents(), core.of_rows())


def approximation(graph: _native.Graph) -> list[str]:
    """Return the words that mark an approximate result, if it is one."""
    return [] if graph.bubbles is None else [f"approximate, from {len(graph.bubbles):,} bubbles"]


def masses_as_rows(graph: _native.Graph) -> Floats | None:
    """Return the mass of each row if the rows are the bubbles themselves, as in a stream."""
    core = graph.bubbles
    if core is None or len(core) != graph.n_rows or (of_rows := core.of_rows()).min() < 0:
        return None
    return core.masses()[of_rows]

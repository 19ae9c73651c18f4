"""The summary behind an approximate result."""

from typing import NamedTuple

from numpy.typing import ArrayLike

from . import _native
from ._context import Context
from ._table import as_matrix, as_table
from ._types import Codes, Floats, MatrixLike


class Bubbles(NamedTuple):
    """Data bubbles. Under cosine they are made of unit rows, and their extents are Euclidean."""

    #: Of shape (n_bubbles, n_features).
    means: Floats
    #: The number, or the total weight, of the rows summed in each.
    masses: Floats
    #: The root of the mean squared distance between two rows of each.
    extents: Floats
    #: For each row of the result, the bubble of the nearest mean; -1 if the row takes no part.
    of_rows: Codes | None = None


def summarise(
    X: MatrixLike,
    n_bubbles: int,
    *,
    sample_weight: ArrayLike | None = None,
    metric: str = "euclidean",
    n_jobs: int | None = None,
    verbose: bool | int = False,
) -> Bubbles:
    """Summarise the rows in at most ``n_bubbles``, as `BubbleHDBSCAN` does, and cluster nothing.

    Returns
    -------
    Bubbles
        The arrays ``means``, ``masses`` and ``extents``. Rows with a missing value are passed over.
    """
    params, table = {"n_bubbles": n_bubbles, "metric": metric}, as_table(as_matrix(X), sample_weight)
    return Bubbles(*_native.summarise(Context(n_jobs, verbose).runner, params, table))


def bubbles_of(graph: _native.Graph) -> Bubbles | None:
    """Return the bubbles of a graph, or None if it is exact."""
    core = graph.bubbles
    return None if core is None else Bubbles(*core.arrays(), core.of_rows())


def approximation(graph: _native.Graph) -> list[str]:
    """Return the words that mark an approximate result, if it is one."""
    if graph.neighbor_recall is not None:
        return [f"approximate, with {graph.neighbor_recall:.0%} of the nearest neighbours"]
    return [] if graph.bubbles is None else [f"approximate, from {len(graph.bubbles):,} bubbles"]


def masses_as_rows(graph: _native.Graph) -> Floats | None:
    """Return the mass of each row if the rows are the bubbles themselves, as in a stream."""
    core = graph.bubbles
    if core is None or len(core) != graph.n_rows or (of_rows := core.of_rows()).min() < 0:
        return None
    return core.arrays()[1][of_rows]

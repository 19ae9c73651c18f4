"""HISSCLU and SSDBSCAN as first published, over the full matrix of distances.

They follow sections 3.2.2 and 3.3.2 of Gertrudes et al. (2019). Each returns a class for every row.
"""

import numpy as np

from ..data import Array


def _kth_smallest(distances: Array, k: int) -> Array:
    return np.partition(distances, k - 1, axis=1)[:, k - 1].copy()


def border_weights(distances: Array, y: Array, rho: float, xi: float) -> tuple[Array, Array]:
    """Return the class of each row's nearest label, and its weight g, which grows towards a rival class."""
    known = np.flatnonzero(y >= 0)
    to_labels = distances[:, known]
    nearest = to_labels.argmin(axis=1)
    sides, apart = y[known][nearest], to_labels[known][nearest] ** 2
    along = to_labels.min(axis=1, keepdims=True) ** 2 + apart - to_labels**2
    rival = (y[known] != sides[:, None]) & (apart > 0)
    t = np.divide(along, 2 * apart, out=np.zeros_like(along), where=rival).max(axis=1).clip(0, 0.5)
    return sides, 1 + (rho - 1) * (4 * t * (1 - t)) ** xi


def hissclu(distances: Array, y: Array, min_pts: int = 4, rho: float = 50, xi: float = 5) -> Array:
    """Run OPTICS from all labelled rows at once, over weighted distances."""
    sides, g = border_weights(distances, y, rho, xi)
    weighted = np.maximum.outer(g, g)
    weighted[sides != sides[:, None]] = rho
    weighted *= distances
    # Unlike the other methods, its authors' program does not count the row itself.
    cores = _kth_smallest(weighted, min_pts + 1)
    classes, waiting, keys = y.copy(), y < 0, np.full(len(y), np.inf)

    def expand(row: int) -> None:
        reach = np.maximum(weighted[row], cores[row])
        closer = waiting & (reach < keys)
        keys[closer], classes[closer] = reach[closer], classes[row]

    for row in np.flatnonzero(y >= 0).tolist():
        expand(row)
    for _ in range(waiting.sum()):
        row = int(keys.argmin())
        waiting[row], keys[row] = False, np.inf
        expand(row)
    return classes


def mutual_reachability(distances: Array, min_pts: int = 4) -> Array:
    """Return the matrix that `ssdbscan` works on."""
    cores = _kth_smallest(distances, min_pts)
    return np.maximum(np.maximum.outer(cores, cores), distances)


def ssdbscan(reach: Array, y: Array) -> Array:
    """Grow a cluster from each labelled row that is in none yet. The other rows are -1."""
    classes = np.full_like(y, -1)
    for start in np.flatnonzero(y >= 0).tolist():
        if classes[start] < 0:
            classes[_grow(reach, y, start)] = y[start]
    return np.where(y >= 0, y, classes)


def _grow(reach: Array, y: Array, start: int) -> list[int]:
    """Run Prim's algorithm until it meets another class, and keep what came before its longest edge."""
    order, edges = [start], [-np.inf]
    waiting, keys = np.ones(len(y), bool), np.full(len(y), np.inf)
    while len(order) < len(y):
        waiting[order[-1]], keys[order[-1]] = False, np.inf
        np.minimum(keys, reach[order[-1]], out=keys, where=waiting)
        order.append(row := int(keys.argmin()))
        edges.append(keys[row])
        if y[row] >= 0 and y[row] != y[start]:
            return order[: np.argmax(edges)]
    return order

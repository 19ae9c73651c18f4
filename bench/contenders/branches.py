"""Branch detection, from a fitted clusterer."""

from collections.abc import Callable
from functools import partial
from importlib import import_module

import numpy as np

from ..data import Data
from ..timing import Contender


def stars(n: int) -> Data:
    """Return four stars of five arms each."""
    rng = np.random.default_rng(0)
    angles, along, star = 2 * np.pi * rng.integers(5, size=n) / 5, rng.random(n), rng.integers(4, size=n)
    X = along[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(0, 0.03, (n, 2))
    return Data(X + 3 * star[:, None], star)


def _prepare(package: str, method: str, data: Data) -> Callable[[], object]:
    module, size = import_module(package), max(5, len(data.X) // 100)
    clusterer = module.HDBSCAN(size, 15, cluster_selection_epsilon=0.3, branch_detection_data=True)
    return partial(module.BranchDetector(method).fit, clusterer.fit(data.X))


def contenders(method: str) -> tuple[Contender, list[Contender]]:
    """Return tepui's and the peer's, for one kind of graph."""
    ours = Contender("tepui", partial(_prepare, "tepui.compat.hdbscan", method))
    return ours, [Contender("hdbscan", partial(_prepare, "hdbscan", method))]

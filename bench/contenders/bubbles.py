"""Summaries of many rows."""

from sklearn.cluster import Birch

import tepui

from ..data import Data
from ..timing import Contender
from .trees import MIN_CLUSTER_SIZE, MIN_SAMPLES, labelled


def _birch(data: Data, *, labels: bool = False) -> Birch:
    """Summarise, with no final clustering."""
    return Birch(threshold=3, n_clusters=None, compute_labels=labels).fit(data.X)


def birch_summaries(data: Data) -> int:
    """Return the number of summaries that Birch makes."""
    return len(_birch(data).subcluster_centers_)


def summarise(count: int) -> Contender:
    """Time both passes and the merging."""
    return Contender("tepui", lambda data: lambda: tepui.summarise(data.X, count))


def whole_fit(count: int) -> Contender:
    """Time the summary, its clusters and the labels of all rows."""
    model = tepui.BubbleHDBSCAN(MIN_CLUSTER_SIZE, MIN_SAMPLES, n_bubbles=count)
    return Contender("tepui with clusters and labels", lambda data: lambda: labelled(model, data.X))


BIRCH = Contender("Birch", lambda data: lambda: _birch(data, labels=True))
BIRCH_TREE = Contender("Birch without labels", lambda data: lambda: _birch(data))

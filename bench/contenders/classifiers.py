"""Classification from a few labels. Each function returns a class for every row."""

# mypy: disable-error-code="import-not-found, import-untyped"

from collections.abc import Callable

import numpy as np
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.semi_supervised import LabelSpreading

import tepui

from ..data import Array, Data
from ..timing import Contender

_NEIGHBOURS = 10
#: The distances and the numbers of each row's nearest, itself included.
Lists = tuple[Array, Array]


def neighbours(data: Data) -> Lists:
    """Search exactly, under the set's own metric."""
    search = NearestNeighbors(n_neighbors=_NEIGHBOURS + 1, metric=data.metric, n_jobs=-1)
    distances, indices = search.fit(data.X).kneighbors(data.X)
    return distances, indices


def label_spreading(data: Data, lists: Lists) -> Array:
    """Run scikit-learn's LabelSpreading, on the graph that its "knn" kernel builds."""
    n, ends = len(data.y), lists[1][:, :_NEIGHBOURS].ravel()
    graph = sparse.csr_matrix((np.ones(len(ends)), ends, np.arange(n + 1) * _NEIGHBOURS), (n, n))
    return np.asarray(LabelSpreading(kernel=lambda *_: graph).fit(data.X, data.y).transduction_)


def poisson(data: Data, lists: Lists, *, mbo: bool = False) -> Array:
    """Run graphlearning's Poisson learning, or PoissonMBO with the class sizes that the labels suggest.

    The default solver does badly on a graph in pieces.
    """
    import graphlearning

    # It divides by the last distance, which is 0 among many equal rows.
    found = (lists[1], np.maximum(lists[0], 1e-12))
    graph = graphlearning.weightmatrix.knn(None, _NEIGHBOURS, knn_data=found)
    known = np.flatnonzero(data.y >= 0)
    classes, codes = np.unique(data.y[known], return_inverse=True)
    if mbo:
        model = graphlearning.ssl.poisson_mbo(
            graph, np.bincount(codes) / len(codes), solver="gradient_descent"
        )
    else:
        model = graphlearning.ssl.poisson(graph, solver="gradient_descent")
    return np.asarray(classes[model.fit_predict(known, codes)])


def nearest_label(data: Data) -> Array:
    """Give each row the class of the nearest labelled one."""
    model = KNeighborsClassifier(1, metric=data.metric).fit(data.X[data.y >= 0], data.y[data.y >= 0])
    return np.asarray(model.predict(data.X))


def default(data: Data) -> Array:
    """Run tepui's classifier at its defaults."""
    return np.asarray(tepui.DensityClassifier(metric=data.metric).fit(data.X, data.y).transduction_)


def _from_rows(name: str, classify: Callable[[Data, Lists], Array]) -> Contender:
    return Contender(name, lambda data: lambda: classify(data, neighbours(data)))


OURS = Contender("tepui", lambda data: lambda: default(data))
PEERS = [_from_rows("LabelSpreading", label_spreading), _from_rows("Poisson", poisson)]

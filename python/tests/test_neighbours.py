"""The approximate search through each estimator and the command, and `kneighbors`."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

import tepui
from tepui.metrics import adjusted_rand_index as ari

RNG = np.random.default_rng(0)
y = np.arange(6000) % 12
X = (RNG.standard_normal((12, 48))[y] + 0.5 * RNG.standard_normal((6000, 48))).astype(np.float32)


@pytest.mark.parametrize(
    "make",
    [
        lambda **own: tepui.HDBSCAN(30, 10, **own),
        lambda **own: tepui.HDBSCAN("auto", "auto", **own),
        lambda **own: tepui.HDBSCAN("auto", "auto", metric="cosine", smooth=True, **own),
        lambda **own: tepui.DBSCAN(4.5, **own),
        lambda **own: tepui.OPTICS(min_samples=10, min_cluster_size=30, **own),
    ],
)
def test_clusters_are_those_of_the_exact_search_and_survive_saving(make):
    exact, found = make().fit(X), make(neighbors="approximate").fit(X)
    assert exact.neighbor_recall_ == 1
    assert 0.9 <= found.neighbor_recall_ <= 1
    assert "approximate" in repr(found.clustering_)
    assert exact.n_clusters_ == found.n_clusters_ == 12
    assert ari(exact.labels_, found.labels_) > 0.99
    loaded = pickle.loads(pickle.dumps(found))
    assert loaded.neighbor_recall_ == found.neighbor_recall_
    assert np.array_equal(loaded.hierarchy_.linkage, found.hierarchy_.linkage)
    assert ari(y[:500], loaded.predict(X[:500] + np.float32(0.01))) > 0.95


def test_one_approximate_graph_serves_sweeps_and_classes():
    graph = tepui.DensityGraph(40, neighbors="approximate").fit(X)
    assert all(ari(y, labels) > 0.99 for labels in graph.sweep([3, 10, 40], 50).labels)
    few = np.where(np.arange(len(y)) < 36, y, -1)
    assert (graph.classify(few).labels == y).mean() > 0.99
    classifier = tepui.DensityClassifier(neighbors="approximate").fit(X, few)
    assert (classifier.transduction_ == y).mean() > 0.99
    with pytest.raises(ValueError, match="max_min_samples=101"):
        graph.kneighbors(100)


def test_the_command_says_when_it_is_approximate(tmp_path):
    np.save(tmp_path / "rows.npy", X)

    def summary(*options):
        command = [sys.executable, "-m", "tepui", "cluster", "rows.npy", "-o", "out.csv", "--json", *options]
        return json.loads(subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout)

    assert "neighbor_recall" not in summary()
    assert summary("--neighbors", "approximate")["neighbor_recall"] >= 0.9


@pytest.mark.parametrize(("columns", "metric"), [(3, "euclidean"), (48, "cosine"), (48, "manhattan")])
def test_kneighbors_are_those_of_scikit_learn(columns, metric):
    rows = X[:500, :columns].astype(float)
    distances, indices = tepui.DensityGraph(8, metric=metric).fit(rows).kneighbors()
    expected = NearestNeighbors(n_neighbors=7, metric=metric).fit(rows).kneighbors()
    assert np.allclose(distances, expected[0])
    assert np.array_equal(indices, expected[1])


def test_kneighbors_of_equal_and_missing_rows():
    with pytest.warns(UserWarning, match="no part"):
        graph = tepui.DensityGraph(2).fit([[0], [np.nan], [3], [0]])
    distances, indices = graph.kneighbors(3)
    assert indices.tolist() == [[3, 2, -1], [-1, -1, -1], [0, 3, -1], [0, 2, -1]]
    assert distances[0].tolist() == [0, 3, np.inf]
    with pytest.raises(ValueError, match="n_neighbors must be from 1 to 3"):
        graph.kneighbors(4)

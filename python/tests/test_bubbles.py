"""Data bubbles and streams."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.cluster.hierarchy import is_valid_linkage
from sklearn.datasets import make_blobs

import tepui
from helpers import assert_same_partition
from tepui.metrics import adjusted_rand_index


def around(places, n, seed=0):
    """Return rows in turn around the given places on a line."""
    return np.random.default_rng(seed).normal(size=(n, 2)) + points(np.resize(places, n))


def points(places):
    return np.column_stack([places, np.zeros(len(places))])


def model(**params):
    return tepui.BubbleHDBSCAN(**{"min_cluster_size": 300, "min_samples": 20, "n_bubbles": 150} | params)


def test_bubbles_agree_with_the_exact_result_and_say_that_they_are_approximate():
    X = around([0, 12, 40], 6000)
    found, exact = model().fit(X), tepui.HDBSCAN(300, 20).fit(X)
    assert adjusted_rand_index(exact.labels_, found.labels_) > 0.99
    assert found.clustering_.approximate
    assert not exact.clustering_.approximate
    assert all("approximate, from 150 bubbles" in repr(one) for one in (found.clustering_, found.hierarchy_))
    assert_array_equal(found.place(X), (found.labels_, found.probabilities_, found.outlier_scores_))
    assert found.bubbles_.masses.sum() == 6000
    assert_array_equal(tepui.summarise(X, 150).masses.sum(), 6000)
    assert is_valid_linkage(found.hierarchy_.linkage)


def test_wide_unit_rows_keep_their_topics():
    rng = np.random.default_rng(0)
    topics = np.arange(3000) % 10
    X = (rng.normal(size=(10, 96))[topics] + rng.normal(size=(3000, 96))).astype(np.float32)
    found = model(metric="cosine", min_cluster_size=100).fit(X)
    assert adjusted_rand_index(topics, found.labels_) > 0.95
    assert_array_equal(pickle.loads(pickle.dumps(found)).predict(X), found.labels_)
    assert_array_equal(found.fit(sparse.csr_array(X)).labels_, found.predict(X))


def test_a_graph_of_bubbles_sweeps_classifies_and_takes_labels():
    X, y = around([0, 12, 100, 112], 4000), np.full(4000, -1)
    y[:40] = np.arange(40) % 4 // 2
    graph = tepui.DensityGraph(40, n_bubbles=200).fit(X)
    for size, labels in zip([5, 40], graph.sweep([5, 40], 300).labels, strict=True):
        assert_array_equal(labels, model(min_samples=size, n_bubbles=200).fit(X).labels_)
    assert [graph.hierarchy(20, 300).clusters(known).n_clusters for known in (None, y)] == [4, 2]
    assert_array_equal(graph.classify(y).labels, np.arange(4000) % 4 // 2)


def test_automatic_sizes_count_in_bubbles():
    found = model(min_cluster_size="auto", min_samples="auto").fit(around([0, 12, 40], 60_000))
    assert found.n_clusters_ == 3
    assert found.min_cluster_size_ >= 2000


def test_by_default_a_dense_group_of_heavy_bubbles_is_one_cluster():
    X, y = make_blobs([24_000, 4500, 1200, 300], 6, cluster_std=[0.3, 1, 1, 1], random_state=2)
    found = tepui.BubbleHDBSCAN(n_bubbles=1000).fit(X)
    assert found.n_clusters_ == 4
    assert adjusted_rand_index(y, found.labels_) > 0.99


def test_by_default_heavy_tails_are_one_cluster():
    X = np.random.default_rng(0).laplace(size=(30_000, 6))
    assert tepui.BubbleHDBSCAN(n_bubbles=1000).fit(X).n_clusters_ == 1


def test_refining_everything_gives_the_exact_result():
    X = around([0, 12], 2000)
    graph = tepui.DensityGraph(10, n_bubbles=20).fit(X)
    exact = tepui.HDBSCAN(300, 10).fit(X).hierarchy_
    assert_allclose(graph.refine(X, range(20)).hierarchy(10, 300).outlier_scores, exact.outlier_scores)
    coarse = graph.hierarchy(10, 300).clusters()
    inside, refined = coarse.labels == 0, coarse.refine(X, 0)
    assert_allclose(refined.core_distances[inside], exact.core_distances[inside])
    assert len(refined.bubbles.masses) < 1100
    with pytest.raises(ValueError, match="refining needs the 2000 rows that were summarised, got 5"):
        coarse.refine(X[:5], 0)


def test_missing_and_weightless_rows():
    X, weights = around([0, 12], 2000), np.ones(2000)
    X[3], weights[4:6] = np.nan, 0
    with pytest.warns(UserWarning, match="1 row takes no part"):
        found = model().fit(X, sample_weight=weights)
    assert_array_equal(found.labels_[3:6], [-1, *found.labels_[:2]])
    assert found.bubbles_.masses.sum() == 1997


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_any_scale_and_offset(scale):
    assert_same_partition(model().fit((around([0, 30], 4000) + 1e9) * scale).labels_, np.arange(4000) % 2)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"n_bubbles": 0}, "n_bubbles must be 1 to"),
        ({"metric": "manhattan"}, "euclidean or cosine for bubbles"),
        ({"core_distance": "all_points"}, "cannot be all_points with bubbles"),
        ({"half_life": 0}, "half_life must be at least 1 row"),
        ({"bubble_distance": "ball"}, "one of cloud, paper"),
    ],
)
@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_bad_parameters(params, message, method):
    refused = model(**params)
    with pytest.raises(ValueError, match=message):
        getattr(refused, method)(around([0], 50))
    assert not hasattr(refused, "labels_")


def test_a_stream_keeps_its_numbers_and_resumes_from_a_file(tmp_path):
    stream = model(half_life=2000).fit(around([0, 0, 20], 3000))
    for step in range(5):
        stream.save(tmp_path / "stream.tepui")
        batch, resumed = around([20, 40, 40], 3000, step), tepui.load(tmp_path / "stream.tepui")
        assert_array_equal(stream.partial_fit(batch).labels_[:3], [1, 2, 2])
        assert_array_equal(resumed.partial_fit(batch).outlier_scores_, stream.outlier_scores_)
    assert stream.predict(points([0, 20, 40])).tolist() == [-1, 1, 2]
    assert stream.cluster_numbers_.tolist() == [2, 1]
    assert stream.n_samples_seen_ == 18_000


def test_a_bad_batch_leaves_the_model_as_it_was():
    frame = pd.DataFrame(around([0, 20], 1000), columns=["x", "y"])
    stream = model().partial_fit(frame)
    before, holed = pickle.dumps(stream), frame.copy()
    holed.loc[7, "y"] = np.nan
    for batch, message in [
        (holed, "row 7 of the batch has a missing"),
        (frame.assign(z=0), "columns must be"),
    ]:
        with pytest.raises(ValueError, match=message):
            stream.partial_fit(batch)
    assert pickle.dumps(stream) == before


def test_classes_keep_their_names_across_batches():
    stream = model(guided=True)
    for places, name in [([100, 112], "b"), ([0, 12], "a")]:
        stream.partial_fit(around(places, 2000), [name] * 10 + [None] * 1990)
    by_number = dict(zip(stream.cluster_numbers_, stream.clustering_.classes, strict=True))
    assert [by_number[number] for number in stream.predict(points([0, 112]))] == [{"a": 10}, {"b": 10}]


def test_merging():
    left, right = model().fit(around([0, 0, 20], 3000)), model().partial_fit(around([20, 40], 3000, 1))
    assert left.merge(right).predict(points([0, 20, 40])).tolist() == [0, 1, 2]
    assert left.n_samples_seen_ == 6000
    with pytest.raises(ValueError, match="2 columns cannot be merged with one of 3"):
        left.merge(model().fit(np.eye(3)))


def test_a_refused_parameter_leaves_the_last_fit_whole():
    X = around([0, 12], 1000)
    found = model().fit(X)
    labels = found.labels_
    with pytest.raises(ValueError, match="alpha"):
        found.set_params(alpha=2).fit(X)
    assert_array_equal(found.predict(X), labels)


def test_the_classes_of_all_batches_are_of_one_type():
    X, y = around([0, 12], 1000), np.r_[0, 1, np.full(998, -1)]
    found = model(guided=True).partial_fit(X, np.full(1000, np.nan)).partial_fit(X, y)
    with pytest.raises(ValueError, match="y mixes int and str"):
        found.partial_fit(X, np.where(y < 0, "", y.astype(str)))
    assert found.n_samples_seen_ == 2000
    assert sorted(map(repr, found.partial_fit(X, y).clustering_.classes)) == ["{0: 2.0}", "{1: 2.0}"]


def test_refining_a_weighted_fit_needs_the_weights():
    X, weights = around([0, 12], 1000), np.full(1000, 2.0)
    found = model().fit(X, sample_weight=weights).clustering_
    with pytest.raises(ValueError, match="sample_weight must be given again"):
        found.refine(X, 0)
    assert found.refine(X, 0, sample_weight=weights).bubbles.masses.sum() == 2000
    assert model().partial_fit(X).clustering_.refine(X, 0).bubbles.masses.sum() == 1000


def test_only_bubbles_merge():
    X = around([0, 12], 1000)
    with pytest.raises(TypeError, match="got HDBSCAN"):
        model().fit(X).merge(tepui.HDBSCAN().fit(X))

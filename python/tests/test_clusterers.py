"""What a fitted clusterer offers beyond its labels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

import tepui
from helpers import assert_same_partition, blobs, few, groups
from tepui import DBSCAN, HDBSCAN, OPTICS, GuidedHDBSCAN


@pytest.mark.parametrize("kind", [HDBSCAN, GuidedHDBSCAN, DBSCAN, OPTICS])
def test_the_fitted_rows_are_placed_where_they_are(noisy, kind):
    model = kind().fit(noisy)
    new = model.place(noisy)
    assert_array_equal(new.labels, model.labels_)
    assert_array_equal(new.probabilities, model.probabilities_)
    assert_array_equal(new.outlier_scores, model.outlier_scores_)
    assert_array_equal(model.membership(noisy), model.membership())


@pytest.mark.parametrize("kind", [HDBSCAN, GuidedHDBSCAN, DBSCAN, OPTICS])
def test_assigned_noise_joins_a_cluster_with_no_strength(noisy, kind):
    plain, assigned = kind().fit(noisy), kind(assign_noise=True).fit(noisy)
    noise = plain.labels_ < 0
    assert noise.any()
    assert assigned.labels_.min() == 0
    assert_array_equal(assigned.labels_[~noise], plain.labels_[~noise])
    assert_array_equal(assigned.probabilities_[noise], 0)


def test_new_rows_weaken_with_distance(two_blobs):
    new = HDBSCAN().fit(two_blobs).place([[0, 0], [0, 2], [0, 4], [0, 50]], max_novelty=1)
    assert np.all(np.diff(new.probabilities) < 0)
    assert np.all(np.diff(new.outlier_scores) > 0)


def test_prediction_from_distances_equals_that_from_rows(noisy, rng):
    new, model = rng.uniform(-6, 12, (100, 2)), HDBSCAN(metric="precomputed").fit(cdist(noisy, noisy))
    both = np.concatenate([model.labels_, model.predict(cdist(new, noisy))])
    assert_same_partition(both, HDBSCAN().fit(noisy).predict(np.vstack([noisy, new])))


def test_top_memberships_are_the_largest_of_all(four_blobs):
    model = HDBSCAN().fit(four_blobs)
    shares, top = model.membership(), model.membership(top_k=2)
    assert shares.sum(axis=1).max() <= 1 + 1e-12
    assert_array_equal(top.shares, np.sort(shares)[:, :-3:-1])
    assert_array_equal(np.take_along_axis(shares, top.clusters, axis=1), top.shares)
    assert model.membership(four_blobs[:5], top_k=9).clusters.shape == (5, 4)


def test_without_clusters_the_results_are_empty(two_blobs):
    model = HDBSCAN(50, store_centers="both").fit(two_blobs)
    assert model.membership().shape == model.membership(top_k=2).shares.shape == (60, 0)
    assert model.centroids_.shape == model.medoids_.shape == (0, 2)
    assert model.exemplar_indices_ == []


def test_exemplars_are_rows_of_full_strength(noisy):
    model = HDBSCAN(20).fit(noisy)
    assert len(model.exemplar_indices_) == 3
    for label, rows in enumerate(model.exemplar_indices_):
        assert set(model.labels_[rows]) == {label}
        assert_array_equal(model.probabilities_[rows], 1)


def test_sparse_rows_have_the_same_centres(noisy):
    dense, packed = (HDBSCAN(store_centers="both").fit(X) for X in (noisy, sparse.csr_array(noisy)))
    assert_allclose(packed.centroids_, dense.centroids_)
    assert_array_equal(packed.medoids_, dense.medoids_)


def test_each_label_maps_to_a_node_of_its_size(noisy):
    model = HDBSCAN().fit(noisy)
    tree = model.hierarchy_.condensed_tree
    size_of = dict(zip(tree["child"], tree["child_size"], strict=True))
    sizes = np.bincount(model.labels_ + 1)[1:]
    assert_array_equal([size_of[node] for node in model.cluster_nodes_], sizes)
    assert_array_equal(model.clustering_.sizes, sizes)


def test_auto_says_what_it_chose():
    X = blobs([(0, 0), (10, 0), (0, 10)], 200)
    model = HDBSCAN("auto").fit(X)
    assert_same_partition(model.labels_, groups(200, 200, 200))
    again = HDBSCAN(model.min_cluster_size_, model.min_samples_).fit(X)
    assert_array_equal(again.labels_, model.labels_)
    assert_array_equal(again.outlier_scores_, model.outlier_scores_)


@pytest.mark.parametrize(
    ("params", "sizes"),
    [
        ({"n_clusters": 2}, [60, 60]),
        ({"n_clusters": 4}, 4 * [30]),
        ({"core_distance": "all_points"}, 4 * [30]),
    ],
)
def test_selection_parameters(four_blobs, params, sizes):
    assert_same_partition(HDBSCAN(10, **params).fit_predict(four_blobs), groups(*sizes))


def test_labels_guide_the_clusters_and_leave_new_groups_unnamed(four_blobs):
    y = few(120, {0: "left", 1: "left", 30: "left"}, None)
    model = GuidedHDBSCAN().fit(four_blobs, y)
    assert_same_partition(model.labels_, groups(60, 30, 30))
    assert model.cluster_classes_ == [{"left": 3}, {}, {}]
    assert model.score_ == pytest.approx(1)
    assert_same_partition(HDBSCAN().fit_predict(four_blobs, y), groups(30, 30, 30, 30))


@pytest.mark.parametrize("y", [None, few(120, {})])
def test_with_nothing_known_the_result_is_unguided(four_blobs, y):
    model = GuidedHDBSCAN().fit(four_blobs, y)
    assert_array_equal(model.labels_, HDBSCAN().fit_predict(four_blobs))
    assert model.score_ is None


def test_violated_pairs_are_reported(four_blobs):
    model = GuidedHDBSCAN(20, 5, criterion="bcubed").fit(
        four_blobs, must_link={(0, 30), (1, 90)}, cannot_link=np.array([[60, 90]])
    )
    assert_same_partition(model.labels_, groups(60, 30, 30))
    assert model.violated_.must_link.tolist() == [[1, 90]]
    assert model.violated_.cannot_link.shape == (0, 2)


def test_outlier_scores_rank_planted_rows_first():
    X = np.vstack([blobs([(0, 0), (10, 0)], 200), [[5, 5], [-5, 0], [20, 3]]])
    assert set(np.argsort(tepui.outlier_scores(X))[-3:]) == {400, 401, 402}
    assert_array_equal(tepui.outlier_scores(X, 8), HDBSCAN(8).fit(X).outlier_scores_)

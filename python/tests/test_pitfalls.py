"""Faults that users report in other packages. Those that concern the process are in test_runtime.py."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.neighbors import kneighbors_graph

from helpers import assert_same_partition, blobs, few, groups
from tepui import HDBSCAN, OPTICS, SSDBSCAN, DensityClassifier, GuidedHDBSCAN
from tepui.compat import hdbscan

TWO = groups(30, 30)


def test_a_row_tied_between_two_clusters_is_noise_in_any_order(rng):
    line, expected = np.array([0, 1, 2, 3, 8, 13, 14, 15, 16]), np.array([0, 0, 0, 0, -1, 1, 1, 1, 1])
    for _ in range(20):
        order = rng.permutation(9)
        assert_array_equal(HDBSCAN(3, 3).fit_predict(line[order, None]), expected[order])


@pytest.mark.parametrize("decimals", [0, 9])
def test_order_threads_and_a_distance_matrix_change_nothing(noisy, rng, decimals):
    X, order = noisy.round(decimals), rng.permutation(len(noisy))
    labels = HDBSCAN().fit_predict(X)
    assert_array_equal(HDBSCAN().fit_predict(X[order]), labels[order])
    for n_jobs in (1, 3):
        assert_array_equal(HDBSCAN(n_jobs=n_jobs).fit_predict(X), labels)
    assert_same_partition(HDBSCAN(metric="precomputed").fit_predict(cdist(X, X)), labels)


@pytest.mark.parametrize("size", [5, 15, 50])
def test_rounded_gaussians_are_the_clusters(size):
    X = blobs([(0, 0), (40, 0), (0, 40)], 500, 2).round()
    assert_same_partition(HDBSCAN(size).fit_predict(X), groups(500, 500, 500))


def test_copies_of_a_row_leave_everything_finite_and_graded(two_blobs):
    model = HDBSCAN().fit(np.vstack([two_blobs, two_blobs[[0] * 8]]))
    assert np.isfinite(model.probabilities_).all()
    assert np.isfinite(model.outlier_scores_).all()
    assert np.isfinite(model.membership()).all()
    assert np.isfinite(model.hierarchy_.condensed_tree["lambda_val"]).all()
    assert np.isfinite(model.clustering_.stabilities).all()
    assert len(np.unique(model.probabilities_[:30].round(2))) > 10


@pytest.mark.parametrize("method", ["eom", "leaf"])
def test_equal_rows_are_one_cluster(method):
    model = HDBSCAN(allow_single_cluster=True, cluster_selection_method=method)
    assert_array_equal(model.fit_predict(np.ones((20, 2))), 0)


def test_one_blob_and_a_far_row(capsys):
    X = np.vstack([blobs([(0, 0)], 100), [[100, 100]]])
    labels = HDBSCAN(15, allow_single_cluster=True).fit_predict(X)
    assert (labels[:100] == 0).mean() > 0.8
    assert labels[100] == -1
    HDBSCAN(15, verbose=True).fit(X)
    assert "allow_single_cluster=True" in capsys.readouterr().err


@pytest.mark.parametrize("n_rows", [1, 2, 4])
def test_a_handful_of_rows_is_noise(two_blobs, n_rows):
    assert HDBSCAN().fit_predict(two_blobs[:n_rows]).tolist() == [-1] * n_rows


def test_no_rows_is_an_error():
    with pytest.raises(ValueError, match="0 sample"):
        HDBSCAN().fit(np.empty((0, 2)))


@pytest.mark.parametrize("dtype", [np.float64, np.int64])
def test_timestamps_keep_their_precision(dtype):
    times = 1_700_000_000 + (40 * np.arange(3)[:, None] + np.arange(10)).reshape(-1, 1)
    assert_same_partition(HDBSCAN().fit_predict(times.astype(dtype)), groups(10, 10, 10))


def test_metres_near_five_million_keep_their_precision(two_blobs):
    assert_same_partition(HDBSCAN().fit_predict(two_blobs / 100 + 5e6), TWO)


@pytest.mark.parametrize("factor", [1e-30, 1e30])
def test_a_large_or_small_scale_changes_nothing(two_blobs, factor):
    assert_array_equal(HDBSCAN().fit_predict(two_blobs * factor), HDBSCAN().fit_predict(two_blobs))


@pytest.mark.parametrize("factor", [1e-200, 1e200])
def test_an_extreme_scale_is_refused(two_blobs, factor):
    with pytest.raises(ValueError, match="rescale the data"):
        HDBSCAN().fit(two_blobs * factor)


def test_cosine_on_100k_rows_with_a_zero_vector():
    X = blobs([(9, 0, 0), (0, 9, 0)], 50_000)  # A square matrix of these would take 80 GB.
    X[7] = 0
    with pytest.warns(UserWarning, match="1 row takes no part.*only zeros; the first is row 7"):
        labels = HDBSCAN(1000, 5, metric="cosine").fit_predict(X)
    assert labels[7] == -1
    assert_same_partition(np.delete(labels, 7), groups(49_999, 50_000))


def test_minkowski_with_power_one_is_manhattan(noisy):
    first = HDBSCAN(metric="minkowski", metric_params={"p": 1}).fit(noisy)
    second = HDBSCAN(metric="manhattan").fit(noisy)
    assert_array_equal(first.labels_, second.labels_)
    assert_array_equal(first.hierarchy_.spanning_tree, second.hierarchy_.spanning_tree)


def test_epsilon_holds_in_labels_prediction_membership_and_plots(four_blobs):
    model = HDBSCAN(cluster_selection_epsilon=5).fit(four_blobs)
    assert_same_partition(model.labels_, groups(60, 60))
    new, expected = [[0, 0], [2, 0], [20, 0], [22, 0]], model.labels_[::30]
    assert_array_equal(model.predict(new), expected)
    assert model.membership(new).shape == (4, 2)
    assert_array_equal(model.membership(new).argmax(axis=1), expected)
    axis = (
        hdbscan.HDBSCAN(cluster_selection_epsilon=5)
        .fit(four_blobs)
        .condensed_tree_.plot(select_clusters=True)
    )
    assert len(axis.patches) == 2


def test_prediction_repeats_the_labels_and_calls_a_far_row_noise(noisy):
    model = HDBSCAN().fit(noisy)
    assert_array_equal(model.predict(noisy), model.labels_)
    assert model.predict([[1e6, 1e6]]).tolist() == [-1]


def test_membership_is_finite_and_peaks_at_the_label(noisy):
    model = HDBSCAN().fit(noisy)
    shares, clustered = model.membership(), model.labels_ >= 0
    assert np.isfinite(shares).all()
    assert_array_equal(shares.argmax(axis=1)[clustered], model.labels_[clustered])


def test_a_one_directional_sparse_graph_in_pieces(two_blobs):
    graph = kneighbors_graph(two_blobs, 12, mode="distance")
    one_way = sparse.block_diag([sparse.triu(graph.maximum(graph.T)), [[0]]]).tolil()
    one_way[0, 60] = 0.1  # The last row has only this neighbour.
    labels = HDBSCAN(10, 5, metric="precomputed").fit_predict(one_way)
    assert_same_partition(labels, [*TWO, -1])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_distance_matrix_is_left_untouched(two_blobs, dtype):
    distances = cdist(two_blobs, two_blobs).astype(dtype)
    distances[3, 40] *= 1 + 1e-6
    before = distances.copy()
    assert_same_partition(HDBSCAN(metric="precomputed").fit_predict(distances), TWO)
    assert_array_equal(distances, before)


@pytest.mark.parametrize(("value", "problem"), [(5.0, "not symmetric"), (-1.0, "negative")])
def test_a_bad_distance_is_named(two_blobs, value, problem):
    distances = cdist(two_blobs, two_blobs)
    distances[3, 40] = value
    with pytest.raises(ValueError, match=rf"{problem}.*\[3, 40\]"):
        HDBSCAN(metric="precomputed").fit(distances)


def test_weights_of_one_change_nothing(noisy):
    weighted, plain = HDBSCAN().fit(noisy, sample_weight=np.ones(len(noisy))), HDBSCAN().fit(noisy)
    assert_array_equal(weighted.labels_, plain.labels_)
    assert_array_equal(weighted.probabilities_, plain.probabilities_)


def test_integer_weights_equal_repeated_rows(noisy, rng):
    weights = rng.integers(1, 4, len(noisy))
    weighted, repeated = (
        HDBSCAN(9).fit(noisy, sample_weight=weights),
        HDBSCAN(9).fit(noisy.repeat(weights, 0)),
    )
    assert_array_equal(weighted.labels_.repeat(weights), repeated.labels_)
    assert_allclose(weighted.outlier_scores_.repeat(weights), repeated.outlier_scores_)


def test_a_second_fit_leaves_nothing_of_the_first(noisy, two_blobs):
    pd = pytest.importorskip("pandas")
    model = HDBSCAN(store_centers="both").fit(pd.DataFrame(noisy, columns=["x", "y"]))
    model.labels_ = model.labels_ + len(model.outlier_scores_)
    model.set_params(store_centers=None).fit(two_blobs)
    fresh = clone(model).fit(two_blobs)
    assert vars(model).keys() == vars(fresh).keys()
    assert_array_equal(model.labels_, fresh.labels_)
    assert_array_equal(model.outlier_scores_, fresh.outlier_scores_)


def test_a_chain_of_a_million_nested_clusters():
    # Pairs at ever wider gaps leave the rest one at a time.
    starts = np.cumsum(10 + np.arange(1_000_000.0))
    X = np.add.outer(starts, [0, 1]).reshape(-1, 1)
    model = OPTICS(min_samples=2).fit(X)
    assert model.n_clusters_ == 1_000_000
    assert_array_equal(model.labels_[::2], model.labels_[1::2])
    assert np.isfinite(model.outlier_scores_).all()


@pytest.mark.parametrize("starts", [[0, 10, 100, 110], [0, 10, 20, 100]])
def test_a_count_that_a_tie_skips_in_the_tree_is_met_in_any_order(starts):
    X = np.add.outer(starts, np.arange(5)).reshape(-1, 1)
    labels = HDBSCAN(n_clusters=3).fit_predict(X)
    assert sorted(np.bincount(labels)) == [5, 5, 10]
    assert_array_equal(labels, np.repeat(labels[::5], 5))
    assert_array_equal(HDBSCAN(n_clusters=3).fit_predict(X[::-1]), labels[::-1])


def test_a_count_that_the_sizes_rule_out_is_warned_of():
    X = np.add.outer([0, 10, 100, 110], np.arange(5)).reshape(-1, 1)
    with pytest.warns(UserWarning, match="n_clusters=5 does not exist.*nearest count that does is 4"):
        assert_same_partition(HDBSCAN(n_clusters=5).fit_predict(X), groups(5, 5, 5, 5))


@pytest.mark.parametrize(
    "model",
    [SSDBSCAN(), *map(DensityClassifier, ["auto", "diffusion", "expansion", "gfhf", "rmgt", "lapsvm"])],
    ids=repr,
)
def test_a_group_that_no_label_reaches_is_unknown_or_unsure(model):
    model.fit(blobs([(0, 0), (10, 0), (5, 60)]), few(90, {0: 0, 30: 1}))
    assert_array_equal(model.transduction_[:60], TWO)
    assert np.all((model.transduction_[60:] == -1) | (model.confidences_[60:] < 0.65))


def test_with_one_class_an_unreached_group_keeps_it_with_a_low_confidence():
    model = DensityClassifier().fit(blobs([(0, 0), (5, 60)]), few(60, {0: 7}))
    assert_array_equal(model.transduction_, 7)
    assert model.confidences_[30:].max() < 0.65 < model.confidences_[:30].min()


@pytest.mark.parametrize(
    ("pairs", "named"),
    [
        ({"must_link": [(0, 1), (1, 2)], "cannot_link": [(0, 2)]}, r"\(0, 2\) contradicts"),
        ({"must_link": [(0, 60)]}, r"\(0, 60\) is out of range"),
        ({"cannot_link": [(4, -1)]}, r"\(4, -1\) is out of range"),
    ],
)
def test_a_bad_pair_is_named(two_blobs, pairs, named):
    with pytest.raises(ValueError, match=named):
        GuidedHDBSCAN().fit(two_blobs, **pairs)

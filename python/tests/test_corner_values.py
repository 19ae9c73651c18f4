"""Calls at the edge of what a parameter or an input allows, each with the value that it must give."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import cluster

import tepui
from helpers import assert_same_partition, blobs, few, groups
from tepui.compat import hdbscan

X = blobs([(5, 5), (-5, -5)], deviation=0.3)


@pytest.mark.parametrize("kind", [tepui.DBSCAN, hdbscan.HDBSCAN])
def test_the_power_counts_however_minkowski_is_spelled(kind):
    cores = kind(min_samples=4, metric="Minkowski", p=3).fit(X).hierarchy_.core_distances
    place = 3 if kind is tepui.DBSCAN else 4
    assert_allclose(cores, np.sort(cdist(X, X, "minkowski", p=3))[:, place])


@pytest.mark.parametrize("rounding", [np.float64(-2e-16), np.float32(-2e-7)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_distance_rounded_below_zero_is_zero(rounding, form):
    rows = np.repeat(X, 2, axis=0)
    distances = cdist(rows, rows).astype(rounding.dtype)
    rounded = np.where(distances == 0, rounding, distances)
    model = tepui.HDBSCAN(20, 2, metric="precomputed").fit(form(rounded))
    assert_array_equal(model.hierarchy_.core_distances, 0)
    assert_same_partition(model.labels_, groups(60, 60))
    assert_array_equal(model.predict(form(rounded[::7])), model.labels_[::7])
    with pytest.raises(ValueError, match="negative"):
        model.fit(form(np.where(distances == 0, -1e-4, distances)))


def test_a_row_of_weight_zero_adds_nothing_to_its_own_density():
    model = tepui.DBSCAN(1, min_samples=5).fit(
        [[0], [0.4], [0.8], [10], [10.5]], sample_weight=[2, 2, 1, 4, 0]
    )
    assert model.core_sample_indices_.tolist() == [0, 1, 2]
    weights = np.random.default_rng(0).integers(0, 3, len(X))
    ours, theirs = (kind(0.2).fit(X, sample_weight=weights) for kind in (tepui.DBSCAN, cluster.DBSCAN))
    assert_array_equal(ours.core_sample_indices_, theirs.core_sample_indices_)


@pytest.mark.parametrize("model", [tepui.OPTICS(min_samples=0.1), hdbscan.HDBSCAN(min_samples=70)], ids=repr)
def test_sizes_that_depend_on_the_number_of_rows_count_weights(model):
    repeated = model.fit(np.repeat(X, 3, axis=0)).hierarchy_
    weighted = model.fit(X, sample_weight=np.full(len(X), 3)).hierarchy_
    assert weighted.min_samples == repeated.min_samples
    assert_array_equal(weighted.core_distances, repeated.core_distances[::3])


@pytest.mark.parametrize(
    "options", [{}, {"cluster_selection_method": "leaf"}, {"cluster_selection_epsilon": 10.0}]
)
def test_no_cluster_is_larger_than_the_cap(options):
    rows = np.vstack([X, blobs([(50, 0), (54, 0)], 15, 0.3)])
    labels = tepui.HDBSCAN(12, 5, max_cluster_size=20, **options).fit_predict(rows)
    assert_same_partition(labels, np.r_[[-1] * 60, groups(15, 15)])


def test_eps_changed_after_the_fit_leaves_the_core_rows(tmp_path):
    model = tepui.DBSCAN(0.3).fit(X)
    cores = model.core_sample_indices_
    model.set_params(eps=0.01).save(tmp_path / "model.tepui")
    loaded = tepui.load(tmp_path / "model.tepui")
    assert len(cores) > 30
    assert_array_equal(loaded.core_sample_indices_, cores)
    assert_array_equal(loaded.set_params(eps=9).core_sample_indices_, cores)


@pytest.mark.parametrize("n_columns", [2, 40])
@pytest.mark.parametrize("far", [1e6, 1e15, 1e20, 1e30, 1e100])
def test_minkowski_beside_a_far_row_is_right_or_refused(far, n_columns):
    rows = blobs([[5] * n_columns, [-5] * n_columns])
    model = tepui.HDBSCAN(metric="minkowski", metric_params={"p": 20})
    with_far = np.vstack([rows, np.full(n_columns, far)])
    if far >= 1e30:
        with pytest.raises(ValueError, match="power of 20"):
            model.fit(with_far)
    else:
        expected = np.sort(cdist(rows, rows, "minkowski", p=20))[:, 4]
        assert_allclose(model.fit(with_far).hierarchy_.core_distances[:-1], expected)


@pytest.mark.parametrize("model", [tepui.SSDBSCAN(), tepui.HISSCLU(), tepui.DensityClassifier()], ids=repr)
def test_equal_rows_with_different_labels_are_predicted_as_they_were_fitted(model):
    rows = np.vstack([X, np.tile(X[5], (4, 1))])
    y = np.array(few(len(rows), {0: 0, 30: 1, 60: 1, 61: 1, 62: 0}))
    model.fit(rows, y)
    assert model.transduction_[63] == 1
    assert_array_equal(model.predict(rows)[y < 0], model.transduction_[y < 0])


@pytest.mark.parametrize("weighted", [False, True])
def test_a_large_min_samples_gives_the_core_rows_of_scikit_learn(weighted):
    rows = blobs([(0, 0), (8, 0)], 1000)
    weights = np.random.default_rng(0).integers(1, 4, len(rows)) if weighted else None
    ours, theirs = (
        own.DBSCAN(0.7, min_samples=200).fit(rows, sample_weight=weights) for own in (tepui, cluster)
    )
    assert 0 < len(theirs.core_sample_indices_) < len(rows)
    assert_array_equal(ours.core_sample_indices_, theirs.core_sample_indices_)
    assert_array_equal(ours.labels_ < 0, theirs.labels_ < 0)

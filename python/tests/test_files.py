"""Model files and pickling."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal, assert_equal
from scipy import sparse
from scipy.spatial.distance import cdist

import tepui
from helpers import few
from tepui.compat import hdbscan

Y = few(220, {0: "a", 60: "b", 120: "c"}, None)
NEW = np.random.default_rng(5).uniform(-6, 12, (50, 2))


@pytest.fixture(params=["file", "pickle"])
def round_trip(request, tmp_path):
    def through_a_file(model):
        model.save(tmp_path / "model.tepui")
        return tepui.load(str(tmp_path / "model.tepui"))

    return through_a_file if request.param == "file" else lambda model: pickle.loads(pickle.dumps(model))


def assert_same(copy, original, *names):
    assert type(copy) is type(original)
    for name in names:
        assert_equal(getattr(copy, name), getattr(original, name), name)


@pytest.mark.parametrize(
    ("model", "names"),
    [
        (tepui.HDBSCAN("auto", store_centers="both"), "labels_ min_samples_ centroids_ medoids_"),
        (tepui.HDBSCAN(np.int64(9), metric="minkowski", metric_params={"p": np.inf}), "probabilities_"),
        (tepui.GuidedHDBSCAN(assign_noise=True), "labels_ cluster_classes_ score_"),
        (tepui.DBSCAN(0.6), "labels_ core_sample_indices_"),
        (tepui.OPTICS(), "labels_ ordering_ reachability_"),
        (tepui.DensityClassifier(), "transduction_ classes_ label_distributions_"),
        (tepui.SSDBSCAN(), "transduction_ labels_"),
        (tepui.HISSCLU(), "transduction_ labels_"),
    ],
)
def test_an_estimator_comes_back_whole(noisy, round_trip, model, names):
    copy = round_trip(model.fit(noisy, Y))
    assert_same(copy, model, "n_features_in_", *names.split())
    assert copy.get_params() == model.get_params()
    assert_equal(copy.place(NEW), model.place(NEW))


@pytest.mark.parametrize(
    ("model", "method", "names"),
    [
        (tepui.DensityPeaks(5, cutoff=1.0, halo=True), "predict", "labels_ density_ delta_ centers_ cutoff_"),
        (tepui.SSDPC(kernel="knn", metric="cosine"), "predict", "labels_ centers_ n_components_"),
        (tepui.ConstraintProjection(), "transform", "n_components_"),
        (tepui.GraphSmoothing(3), "transform", "n_components_"),
    ],
)
def test_peaks_and_transformers_come_back_whole(noisy, round_trip, model, method, names):
    copy = round_trip(model.fit(noisy, few(220, {0: "a", 1: "a", 60: "b"})))
    assert_same(copy, model, "n_features_in_", *names.split())
    assert copy.get_params() == model.get_params()
    assert_array_equal(getattr(copy, method)(NEW), getattr(model, method)(NEW))


def test_a_graph_and_its_results_come_back_whole(noisy, round_trip):
    graph = tepui.DensityGraph(10).fit(noisy)
    tree, sweep, classification = graph.hierarchy(4), graph.sweep([3, 8]), graph.classify(Y)
    clustering = tree.clusters(Y, cannot_link=[(0, 1)])
    assert_same(round_trip(graph).hierarchy(4), tree, "spanning_tree")
    assert_same(round_trip(tree), tree, "condensed_tree", "min_samples")
    assert_same(round_trip(clustering), clustering, "labels", "classes", "violated")
    assert_same(round_trip(sweep), sweep, "labels", "scores", "agreement", "best")
    assert_same(round_trip(classification), classification, "labels", "confidences")


@pytest.mark.parametrize(
    ("metric", "form"),
    [
        ("precomputed", lambda X: cdist(X, X)),
        ("precomputed", lambda X: np.ceil(5 * cdist(X, X)).astype(np.uint8)),
        ("cosine", lambda X: sparse.csr_array(np.tile(X, 30))),
        ("jaccard", lambda X: X.repeat(20, axis=1) > np.tile(np.arange(-8, 12), 2)),
    ],
)
def test_every_kind_of_row_is_saved(noisy, round_trip, metric, form):
    model = tepui.HDBSCAN(metric=metric).fit(form(noisy))
    assert_equal(round_trip(model).place(form(noisy)), model.place(form(noisy)))


@pytest.mark.parametrize("dtype", ["u1", "f4", "?", "U3", "O"])
def test_columns_and_the_type_of_the_classes_are_kept(two_blobs, round_trip, dtype):
    X, y = pd.DataFrame(two_blobs, columns=["x", "y"]), np.repeat([0, 1], 30).astype(dtype)
    copy = round_trip(tepui.DensityClassifier().fit(X, y))
    assert copy.feature_names_in_.tolist() == ["x", "y"]
    assert_array_equal(copy.predict(X), y, strict=True)


def test_a_pickle_holds_the_model_file_once(noisy, tmp_path):
    model = tepui.HDBSCAN().fit(noisy)
    model.save(tmp_path / "model.tepui")
    assert len(model.hierarchy_.linkage) == len(model.labels_) - 1
    assert len(pickle.dumps(model)) == pytest.approx((tmp_path / "model.tepui").stat().st_size, abs=1000)


def test_the_hdbscan_layer_is_saved_as_the_equivalent_estimator(noisy, tmp_path):
    model = hdbscan.HDBSCAN(min_samples=7).fit(noisy)
    model.save(tmp_path / "model.tepui")
    copy = tepui.load(tmp_path / "model.tepui")
    assert (type(copy), copy.min_samples) == (tepui.HDBSCAN, 8)
    assert_array_equal(copy.fit_predict(noisy), model.labels_)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: content[: len(content) // 2], "truncated"),
        (lambda content: content[:-50] + bytes([content[-50] ^ 1]) + content[-49:], "damaged"),
        (lambda content: b"x,y\n1,2\n", "not a tepui model"),
    ],
)
def test_a_bad_file_is_refused(two_blobs, tmp_path, damage, message):
    path = tmp_path / "model.tepui"
    tepui.HDBSCAN().fit(two_blobs).save(path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=message):
        tepui.load(path)


def test_a_path_that_does_not_exist_is_named(two_blobs, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        tepui.load(tmp_path / "absent")
    with pytest.raises(OSError, match="absent"):
        tepui.HDBSCAN().fit(two_blobs).save(tmp_path / "absent" / "model.tepui")
    assert not any(tmp_path.iterdir())

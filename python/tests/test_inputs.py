"""Kinds of rows, labels and parameters, good and bad."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import tepui
from helpers import assert_same_partition, few, groups
from tepui import DBSCAN, HDBSCAN, DensityClassifier, DensityPeaks, GuidedHDBSCAN


def unsorted_with_repeats(X):
    halves = np.hstack([X[:, ::-1], X]) / 2
    return sparse.csr_matrix((halves.ravel(), np.tile([1, 0, 0, 1], len(X)), 4 * np.arange(len(X) + 1)))


def unaligned(X):
    return np.frombuffer(b"\0" + X.tobytes(), X.dtype, offset=1).reshape(X.shape)


FORMS = {
    "list": np.ndarray.tolist,
    "columns first": np.asfortranarray,
    "strided": lambda X: X.repeat(2, axis=1)[:, ::2],
    "unaligned": unaligned,
    "pandas": pd.DataFrame,
    "pandas nullable": lambda X: pd.DataFrame(X, columns=["x", "y"]).astype("Int64"),
    "polars": lambda X: pl.DataFrame(X, schema=["x", "y"]),
    "csr": sparse.csr_array,
    "csc": sparse.csc_matrix,
    "coo": sparse.coo_array,
    "sparse bytes": lambda X: sparse.csr_array(X.astype(np.uint8)),
    "sparse unsorted": unsorted_with_repeats,
    **{dtype: lambda X, dtype=dtype: X.astype(dtype) for dtype in ["f2", "f4", ">f8", "u1", "i4", "i8", "O"]},
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_the_rows_gives_the_same_result(noisy, form):
    X = (10 * noisy + 70).round()
    model, expected = HDBSCAN().fit(form(X)), HDBSCAN().fit(X)
    assert_array_equal(model.labels_, expected.labels_)
    assert_array_equal(model.outlier_scores_, expected.outlier_scores_)
    assert_array_equal(model.predict(form(X)), expected.labels_)


def test_an_untidy_sparse_matrix_is_left_as_it_is(two_blobs):
    X = unsorted_with_repeats(two_blobs)
    HDBSCAN().fit(X)
    assert_array_equal(X.indices, np.tile([1, 0, 0, 1], 60))


@pytest.mark.parametrize("masked", [False, True])
def test_missing_rows_take_no_part_and_give_one_warning(two_blobs, masked):
    X = np.insert(two_blobs, [4, 9, 9], [[np.nan, 0], [0, np.inf], [-np.inf, np.nan]], axis=0)
    X = np.ma.array(np.nan_to_num(X, posinf=0, neginf=0), mask=~np.isfinite(X)) if masked else X
    with pytest.warns(UserWarning, match="3 rows take no part.*the first is row 4") as caught:
        model = HDBSCAN().fit(X)
    assert [warning.filename for warning in caught] == [__file__]
    assert_array_equal(model.labels_, np.insert(HDBSCAN().fit_predict(two_blobs), [4, 9, 9], -1))
    assert np.isnan(model.outlier_scores_).sum() == 3
    with pytest.warns(UserWarning, match="3 rows take no part"):
        assert_array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize("kind", [DensityClassifier, DensityPeaks])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(("metric", "count"), [("euclidean", "1 row takes"), ("cosine", "2 rows take")])
def test_missing_new_rows_give_one_warning(two_blobs, kind, form, metric, count):
    model = kind(metric=metric).fit(form(two_blobs), groups(30, 30))
    with pytest.warns(UserWarning, match=f"{count} no part.*the first is row 1") as warnings:
        assert model.predict(form([[1, 1], [np.nan, 1], [0, 0]]))[1] == -1
    assert len(warnings) == 1


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_the_columns_of_a_frame_are_checked(two_blobs, frame):
    model = HDBSCAN().fit(frame({"x": two_blobs[:, 0], "y": two_blobs[:, 1]}))
    assert model.feature_names_in_.tolist() == ["x", "y"]
    for predict in (model.predict, model.clustering_.predict):
        with pytest.raises(ValueError, match="columns must be"):
            predict(frame({"y": [0.0], "x": [0.0]}))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_column_of_text_is_named(frame):
    with pytest.raises(ValueError, match="the column 'town' is not numeric"):
        HDBSCAN().fit(frame({"x": [1, 2], "town": ["Ely", "Rye"]}))


NAMES = {0: "oak", 30: "ash"}
LABELS = {
    "None": (few(60, NAMES, None), "oak", "ash"),
    "NaN": (few(60, NAMES, np.nan), "oak", "ash"),
    "-1 among strings": (few(60, NAMES), "oak", "ash"),
    "string array": (np.array(few(60, NAMES, "")), "oak", "ash"),
    "pandas string": (pd.Series(few(60, NAMES, None), dtype="string"), "oak", "ash"),
    "pandas category": (pd.Series(few(60, NAMES, None), dtype="category"), "oak", "ash"),
    "polars string": (pl.Series(few(60, NAMES, None)), "oak", "ash"),
    "large integers": (few(60, {0: 10**15, 30: 7}), 10**15, 7),
    "floats": (few(60, {0: 2.0, 30: 1.0}, np.nan), 2, 1),
    "pandas integers": (pd.Series(few(60, {0: 5, 30: 0}, None), dtype="Int64"), 5, 0),
    "booleans": (few(60, {0: True, 30: False}, None), True, False),
}


@pytest.mark.parametrize(("y", "first", "second"), LABELS.values(), ids=LABELS)
def test_classes_come_back_as_given(two_blobs, y, first, second):
    model = DensityClassifier().fit(two_blobs, y)
    assert model.classes_.tolist() == [second, first]
    assert model.transduction_.tolist() == 30 * [first] + 30 * [second]
    assert model.predict([[10, 0], [0, 0]]).tolist() == [second, first]


@pytest.mark.parametrize(
    ("y", "unknown"),
    [
        (few(60, NAMES, None), None),
        (np.array(few(60, NAMES, "")), ""),
        (groups(30, 30).astype(np.uint8), -1),
        (groups(30, 30).astype(bool), None),
    ],
)
def test_unknown_suits_the_type_of_the_classes(two_blobs, y, unknown):
    assert tepui.SSDBSCAN().fit(two_blobs, y).predict([[0, 0], [1e6, 0]]).tolist() == [y[0], unknown]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (few(60, {}), "no row is labelled"),
        ([0, 1], "2 labels for 60 rows"),
        (few(60, {0: "a", 1: 2}), "mixes int and str"),
        (np.linspace(0, 1, 60), "continuous"),
    ],
)
def test_bad_labels_are_refused(two_blobs, y, message):
    with pytest.raises(ValueError, match=message):
        DensityClassifier().fit(two_blobs, y)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (HDBSCAN(1), "min_cluster_size must be at least 2, got 1"),
        (HDBSCAN(2.5), 'min_cluster_size must be a positive whole number or "auto", got 2.5'),
        (HDBSCAN(min_samples=-3), "min_samples must be None or a positive whole number.* got -3"),
        (HDBSCAN(metric="taxi"), "metric must be one of euclidean.*taxi"),
        (HDBSCAN(metric=3), "metric must be a name, got 3"),
        (HDBSCAN(metric="haversine"), "radians"),
        (HDBSCAN(metric_params={"V": 1}), '"V" for seuclidean'),
        (HDBSCAN(alpha=0), "alpha must be from 1e-6 to 1e6, got 0"),
        (HDBSCAN(n_jobs=0), "n_jobs must be .* got 0"),
        (HDBSCAN(store_centers="mean"), "store_centers must be .*'mean'"),
        (HDBSCAN(assign_noise="yes"), "assign_noise must be True or False"),
        (HDBSCAN(cluster_selection_method="top"), "must be one of eom, leaf, got 'top'"),
        (GuidedHDBSCAN(stability_weight=2), "stability_weight must be from 0 to 1"),
        (DBSCAN(float("nan")), "eps must be above 0"),
        (DensityClassifier(weighting="tree"), "weighting only applies"),
    ],
    ids=repr,
)
def test_a_bad_parameter_is_named(two_blobs, model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(two_blobs, groups(30, 30))


def test_numpy_scalars_and_negative_jobs_are_parameters(two_blobs):
    model = HDBSCAN(np.int32(6), cluster_selection_epsilon=np.float32(1), assign_noise=np.True_, n_jobs=-2)
    assert_same_partition(model.fit_predict(two_blobs), groups(30, 30))


@pytest.mark.parametrize("weights", [[1, 2], -np.ones(60), np.zeros(60), np.ones((60, 2))])
def test_bad_weights_are_refused(two_blobs, weights):
    with pytest.raises(ValueError, match="sample_weight"):
        HDBSCAN().fit(two_blobs, sample_weight=weights)


@pytest.mark.parametrize("X", [[["a", "b"]], np.zeros((3, 1), "M8[s]"), np.ones((3, 2), complex), [1, 2, 3]])
def test_rows_that_are_not_a_table_of_numbers_are_refused(X):
    with pytest.raises(ValueError, match=r"strings|must hold numbers|Complex|2D"):
        HDBSCAN().fit(X)

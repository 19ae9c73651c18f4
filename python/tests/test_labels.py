"""What marks an unlabelled row."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

import tepui
from helpers import blobs, few
from tepui import metrics

X = blobs([(0, 0), (10, 0)])
SIGNS = np.repeat([-1, 1], 30)
TWO_SIGNS = np.array(few(60, {0: -1, 1: -1, 30: 1, 31: 1}, unknown=0))
ESTIMATORS = [
    tepui.DensityClassifier(),
    tepui.SSDBSCAN(),
    tepui.HISSCLU(),
    tepui.GuidedHDBSCAN(),
    tepui.BubbleHDBSCAN(guided=True),
    tepui.DensityPeaks(cutoff="auto"),
    tepui.SSDPC(),
    tepui.ConstraintProjection(),
]


@pytest.mark.parametrize("blank", [-1, -1.0, np.nan, ""])
@pytest.mark.parametrize("names", [("ash", "birch"), (b"ash", b"birch")])
def test_a_number_put_in_an_array_of_strings_is_unknown(names, blank):
    truth = np.repeat(names, 30)
    y = truth.copy()
    y[1:-1] = blank
    assert_array_equal(tepui.DensityClassifier().fit_predict(X, y), truth)


def test_minus_one_cut_to_one_letter_is_unknown_unless_plus_is_a_class():
    y = np.repeat(["a", "b"], 30)
    y[1:-1] = -1
    assert tepui.DensityClassifier().fit(X, y).classes_.tolist() == ["a", "b"]
    assert tepui.DensityClassifier().fit(X, np.repeat(["-", "+"], 30)).classes_.tolist() == ["+", "-"]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_classes_of_minus_one_and_one_are_refused_until_unknown_says(estimator, tmp_path):
    for y in (SIGNS, SIGNS.astype(str), np.where(TWO_SIGNS == 0, np.nan, TWO_SIGNS)):
        with pytest.raises(ValueError, match=r"only -1 and 1.*unknown=None"):
            clone(estimator).fit(X, y)
    model = clone(estimator).set_params(unknown=0).fit(X, TWO_SIGNS)
    usual = clone(estimator).fit(X, np.choose(TWO_SIGNS + 1, [0, -1, 1]))
    model.save(tmp_path / "model.tepui")
    loaded = tepui.load(tmp_path / "model.tepui")
    assert loaded.unknown == 0
    if hasattr(model, "classes_"):
        assert loaded.predict([[0, 0], [10, 0]]).tolist() == [-1, 1]
    elif hasattr(model, "labels_"):
        assert_array_equal(model.labels_, usual.labels_)
    else:
        assert_array_equal(model.transform(X), usual.transform(X))


def test_a_graph_takes_unknown_with_each_question():
    graph = tepui.DensityGraph().fit(X)
    for ask in (graph.classify, graph.suggest, graph.hierarchy().clusters, lambda y: graph.sweep([5], y=y)):
        with pytest.raises(ValueError, match="only -1 and 1"):
            ask(SIGNS)
    assert_array_equal(graph.classify(TWO_SIGNS, unknown=0).labels, SIGNS)
    assert graph.suggest(SIGNS, unknown=None).size == 0
    classes = graph.hierarchy().clusters(TWO_SIGNS, unknown=0).classes
    assert sorted(classes, key=min) == [{-1: 2}, {1: 2}]
    assert graph.sweep([5], y=TWO_SIGNS, unknown=0).scores.tolist() == [1]


def test_a_few_labels_of_class_one_are_fitted_but_not_scored():
    model = tepui.DensityClassifier().fit(X, few(60, {0: 1, 1: 1}))
    assert model.classes_.tolist() == [1]
    with pytest.raises(ValueError, match="only -1 and 1"):
        model.score(X, SIGNS)
    assert tepui.DensityClassifier(unknown=-1).fit(X, SIGNS).classes_.tolist() == [1]


def test_scores_count_minus_one_as_a_class_when_told():
    model = tepui.DensityClassifier(unknown=None).fit(X, SIGNS)
    assert (model.score(X, SIGNS), model.score(X, np.ones(60))) == (1, 0.5)
    assert metrics.micro_precision(SIGNS, np.ones(60), unknown=None) == 0.5
    assert metrics.adjusted_rand_index(SIGNS, SIGNS + 1, unknown=None) == 1
    with pytest.raises(ValueError, match="only -1 and 1"):
        metrics.macro_f(SIGNS, np.ones(60))


@pytest.mark.parametrize(
    ("names", "unknown", "returned"),
    [((-1, 1), 0, 0), ((-1, 1), None, np.nan), ((-1.0, 1.0), np.nan, np.nan), (("-1", "NA"), "?", "?")],
)
def test_a_row_without_a_class_comes_back_as_unknown(names, unknown, returned, tmp_path):
    model = tepui.SSDBSCAN(unknown=unknown).fit(X, few(60, {0: names[0], 30: names[1]}, returned))
    model.save(tmp_path / "model.tepui")
    for copy in (model, tepui.load(tmp_path / "model.tepui"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_equal(copy.predict([[0, 0], [10, 0], [1e6, 1e6]]).tolist(), [*names, returned])


def test_a_later_batch_may_hold_only_class_one():
    model = tepui.BubbleHDBSCAN(guided=True).partial_fit(X, few(60, {0: 0}))
    classes = model.partial_fit(X, SIGNS).clustering_.classes
    assert sorted(classes, key=min) == [{0: 1}, {1: 30}]


def test_the_explorer_keeps_minus_one_as_a_class(tmp_path):
    files = {"label_file": tmp_path / "labels.csv", "report": tmp_path / "page.html"}
    assert_array_equal(tepui.explore(X, TWO_SIGNS, unknown=0, **files).y, TWO_SIGNS)


@pytest.mark.parametrize("unknown", ["0", [0]])
def test_a_marker_that_no_label_could_equal_is_refused(unknown):
    with pytest.raises(ValueError, match="unknown"):
        tepui.DensityClassifier(unknown=unknown).fit(X, TWO_SIGNS)

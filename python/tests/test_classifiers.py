import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_moons

from helpers import assert_same_partition, blobs, few, groups
from tepui import HISSCLU, SSDBSCAN, DensityClassifier

MODELS = [
    *map(DensityClassifier, ["auto", "diffusion", "expansion", "gfhf", "lapsvm"]),
    DensityClassifier("expansion", weighting="tree"),
    DensityClassifier("expansion", weighting="pairwise", core_distance="all_points"),
    SSDBSCAN(),
    HISSCLU(),
]


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_one_label_each_names_three_blobs(model):
    centres = [(0, 0), (10, 0), (0, 10)]
    model.fit(blobs(centres), few(90, {0: 30, 30: 10, 60: 20}))
    assert_array_equal(model.transduction_, np.repeat([30, 10, 20], 30))
    assert_array_equal(model.classes_[model.label_distributions_.argmax(axis=1)], model.transduction_)
    assert_array_equal(model.confidences_, model.label_distributions_.max(axis=1))
    assert_allclose(model.label_distributions_.sum(axis=1), 1, rtol=1e-5)
    assert model.predict(centres).tolist() == [30, 10, 20]
    assert model.predict_proba(centres).argmax(axis=1).tolist() == [2, 0, 1]


def test_the_default_follows_the_shape_of_the_data():
    X, truth = make_moons(400, noise=0.05, shuffle=False, random_state=0)
    assert_array_equal(DensityClassifier().fit_predict(X, few(400, {0: 0, 200: 1})), truth)


def test_a_far_new_row_is_unknown_or_has_a_confidence_near_chance(two_blobs):
    model, rows = DensityClassifier().fit(two_blobs, few(60, {0: 0, 30: 1})), [[0, 0], [-1e4, 0]]
    new = model.place(rows)
    assert new.confidences[0] > 0.8
    assert (new.labels[1], new.confidences[1]) == (-1, 0)
    assert model.place(rows, max_novelty=1).confidences[1] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("kind", [SSDBSCAN, HISSCLU])
def test_one_class_can_own_several_groups(kind):
    model = kind(assign_noise=True).fit(
        blobs([(0, 0), (10, 0), (20, 0)]), few(90, {0: "a", 30: "b", 60: "a"})
    )
    assert model.transduction_.tolist() == 30 * ["a"] + 30 * ["b"] + 30 * ["a"]
    assert_same_partition(model.labels_, groups(30, 30, 30))
    assert [model.clustering_.classes[label] for label in model.labels_[::30]] == [
        {"a": 1},
        {"b": 1},
        {"a": 1},
    ]


def test_a_class_known_only_from_a_missing_row_is_left_out(two_blobs):
    two_blobs[5] = np.nan
    with pytest.warns(UserWarning, match="1 row takes no part"):
        model = DensityClassifier().fit(two_blobs, few(60, {0: "b", 5: "a", 30: "c"}))
    assert model.classes_.tolist() == ["b", "c"]
    assert model.transduction_[[4, 5, 59]].tolist() == ["b", None, "c"]

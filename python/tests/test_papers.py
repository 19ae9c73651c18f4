"""The baselines and the statistics of bench/papers."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from bench.data import Data
from bench.papers import cosc, originals, published, ranks, trials
from bench.papers.constrained import constrained_costs, cop_k_means, semi_ap
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from helpers import assert_same_partition, blobs, few, groups
from tepui import HISSCLU

REFERENCE = Path(__file__).parents[2] / "crates/tepui/tests/reference"


def reference(name, subset):
    """The rows, the labels from 0, and a reader for the results of the authors' program."""

    def read(file):
        return np.genfromtxt(REFERENCE / name / f"{file}.csv", delimiter=",", names=True)

    X = np.loadtxt(REFERENCE / name / "data.csv", delimiter=",")[:, :-1]
    y = read("labels")[subset].astype(int) - 1
    return X, y, lambda file, column: read(f"{file}_{subset}")[column]


def test_the_aligned_ranks_of_table_3_give_its_statistic():
    accuracies, printed = (np.array(table) for table in zip(*published.TABLES.values(), strict=True))
    test = ranks.aligned_friedman(printed)
    assert round(test.statistic, 2) == 43.82
    assert test.p == pytest.approx(1.648e-9, rel=1e-3)
    assert_allclose(test.mean_ranks, [38.35, 64.3, 48.5, 10.85])
    # Table 2 is rounded, which can swap neighbours.
    assert np.abs(ranks.aligned_ranks(accuracies) - printed).max() <= 1


def test_friedman_ranks_the_highest_first():
    test = ranks.friedman(np.array([[0.9, 0.5, 0.1]] * 3 + [[0.5, 0.9, 0.1]]))
    assert_allclose(test.mean_ranks, [1.25, 1.75, 3])
    assert test.statistic == pytest.approx(4 * (0.75**2 + 0.25**2 + 1))


@pytest.mark.parametrize(("methods", "q"), [(2, 1.960), (4, 2.569), (10, 3.164)])
def test_the_critical_difference_follows_nemenyis_table(methods, q):
    expected = q * np.sqrt(methods * (methods + 1) / (6 * 14))
    assert ranks.critical_difference(14, methods) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(("name", "subset"), list(product(["blobs", "moons"], ["s1", "s3"])))
def test_the_originals_follow_the_authors_program(name, subset):
    X, y, theirs = reference(name, subset)
    distances = cdist(X, X)
    assert_allclose(originals.border_weights(distances, y, 50, 5)[1], theirs("weights", "w_self"), rtol=1e-9)
    # The program's pair weight is asymmetric. tepui's is not, which leaves only the kind of reachability.
    classes = originals.hissclu(distances, y)
    assert np.mean(classes + 1 == theirs("result", "hissclu_class")) > 0.9
    assert np.mean(classes == HISSCLU(5, rho=50).fit_predict(X, y)) > 0.98
    # The first SSDBSCAN breaks ties by row order.
    classes = originals.ssdbscan(originals.mutual_reachability(distances), y)
    assert np.mean(classes + 1 == theirs("result", "ssdbscanpp")) > 0.99


def test_only_hissclu_labels_a_row_that_is_as_far_from_two_classes():
    X, y = np.array([[0.0], [1], [2], [5], [6], [7], [30]]), np.array(few(7, {0: 0, 4: 1}))
    assert originals.ssdbscan(originals.mutual_reachability(cdist(X, X), 2), y).tolist() == [
        0,
        0,
        0,
        1,
        1,
        1,
        -1,
    ]
    assert originals.hissclu(cdist(X, X), y, 1).tolist() == [0, 0, 0, 1, 1, 1, 1]


@pytest.mark.parametrize("method", [cop_k_means, semi_ap, cosc.cosc])
def test_the_baselines_find_blobs(method):
    X, y = blobs([(0, 0), (10, 0), (0, 10)]), np.array(few(90, {0: 0, 1: 0, 30: 1, 60: 2}))
    assert_same_partition(method(X, y, 3, 0), groups(30, 30, 30))


@pytest.mark.parametrize("method", [cop_k_means, semi_ap, cosc.cosc])
def test_the_baselines_keep_constraints_that_go_against_the_blobs(method, two_blobs):
    labels = method(two_blobs, np.array(few(60, {0: 0, 1: 0, 30: 0, 2: 1, 31: 1, 32: 1})), 2, 0)
    assert labels[0] == labels[1] == labels[30] != labels[2] == labels[31] == labels[32]


def test_a_must_link_is_a_short_cut_for_semi_ap():
    X, y = np.array([[0.0], [1], [9], [11], [20]]), np.array([-1, 0, 0, -1, 1])
    costs = constrained_costs(X, y)
    assert [costs[1, 2], costs[0, 3], costs[0, 2], costs[1, 4], costs[3, 4]] == [0, 5, 1, np.inf, 81]


def test_cosc_finds_the_least_normalised_cut_of_small_graphs(rng):
    inside, known = np.arange(11) == 0, np.arange(11) < 2
    sides = [np.array([True, False, *free]) for free in product([False, True], repeat=9)]
    for _ in range(10):
        X = rng.random((11, 2))
        weights = np.exp(-20 * cdist(X, X) ** 2) - np.eye(11)
        found = cosc.normalised_cut(weights, cosc.bipartition(weights, inside, known, rng))
        assert found == pytest.approx(min(cosc.normalised_cut(weights, side) for side in sides))


@pytest.mark.parametrize(("classes", "present"), [("all", 5), ("half", 2)])
def test_a_draw_labels_the_share_and_the_classes_asked_for(classes, present):
    data = Data(None, groups(200, 100, 60, 30, 30))
    for seed in range(5):
        y = trials.labelled(0.05, classes)(data, seed)
        assert ((y >= 0).sum(), len(np.unique(y[y >= 0]))) == (21, present)
        assert_array_equal(y[y >= 0], data.y[y >= 0])

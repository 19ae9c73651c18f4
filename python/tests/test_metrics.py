import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, f1_score

from helpers import blobs, groups
from tepui import HDBSCAN, metrics


def test_the_rand_index_counts_noise_as_singletons(rng):
    truth = rng.integers(0, 4, 200)
    guess = np.where(rng.random(200) < 0.6, truth, rng.integers(-1, 4, 200))
    singletons = np.where(guess < 0, 10 + np.arange(200), guess)
    assert metrics.adjusted_rand_index(truth, guess) == pytest.approx(adjusted_rand_score(truth, singletons))


def test_bcubed():
    scores = metrics.bcubed(["a", "a", "b", "b", None], [0, 0, 0, -1, 0])
    assert scores.precision == pytest.approx((2 / 3 + 2 / 3 + 1 / 3 + 1) / 4)
    assert scores.recall == pytest.approx((1 + 1 + 1 / 2 + 1 / 2) / 4)
    assert scores.f == pytest.approx((4 / 5 + 4 / 5 + 2 / 5 + 2 / 3) / 4)


def test_macro_f_and_micro_precision_match_classes_by_name():
    truth, guess = ["b", "b", "c", "c", "d", "d"], ["b", "a", "c", "c", "", "c"]
    expected = f1_score(truth, guess, labels=["b", "c", "d"], average="macro")
    assert metrics.macro_f(truth, guess) == pytest.approx(expected)
    assert metrics.micro_precision(truth, guess) == pytest.approx(3 / 5)


def naive_interior(rows):
    """The rows of degree 2 or more in a cluster's tree, their cores, and the heaviest edge between them."""
    distances, (n, dimension) = cdist(rows, rows), rows.shape
    cores = (((distances + np.diag(np.full(n, np.inf))) ** -dimension).sum(axis=1) / (n - 1)) ** (
        -1 / dimension
    )
    weights = np.maximum(distances, np.maximum.outer(cores, cores))
    piece, edges = np.arange(n), []
    # Among tied edges, that from a row to the densest within its core distance comes first.
    ties, densest = distances.copy(), np.where(distances <= cores[:, None], cores, np.inf).argmin(axis=1)
    ties[np.arange(n), densest] = ties[densest, np.arange(n)] = 0
    for a, b in sorted(
        zip(*np.triu_indices(n, 1), strict=True), key=lambda pair: (weights[pair], ties[pair])
    ):
        if piece[a] != piece[b]:
            piece[piece == piece[a]] = piece[b]
            edges.append((a, b))
    inner = np.bincount(np.ravel(edges)) >= 2
    return rows[inner], cores[inner], max(weights[a, b] for a, b in edges if inner[a] and inner[b])


@pytest.mark.parametrize("dimension", [2, 5])
def test_dbcv_equals_its_definition(dimension):
    X, labels = blobs(3 * np.eye(dimension)[[0, 1, 1]] * [[1], [1], [-1]], 40), groups(40, 40, 40)
    labels[::10] = -1
    interiors, expected = [naive_interior(X[labels == label]) for label in range(3)], []
    for rows, cores, sparseness in interiors:
        others = [other for other in interiors if other[0] is not rows]
        apart = min(
            np.maximum(cdist(rows, far), np.maximum.outer(cores, own)).min() for far, own, _ in others
        )
        expected.append((apart - sparseness) / max(apart, sparseness))
    assert_allclose(metrics.dbcv_by_cluster(X, labels), expected, rtol=1e-6)
    assert metrics.dbcv(X, labels) == pytest.approx(np.sum(expected) * 36 / 120)


def test_dbcv_is_finite_in_many_dimensions():
    assert 0.5 < metrics.dbcv(blobs([np.zeros(768), np.full(768, 5)]), groups(30, 30)) < 1


def test_hai_is_one_only_for_equal_hierarchies(noisy):
    fine, coarse = HDBSCAN(5).fit(noisy).hierarchy_, HDBSCAN(40).fit(noisy).hierarchy_
    assert metrics.hai(fine, HDBSCAN(5).fit(2 * noisy).hierarchy_) == 1
    assert metrics.hai(fine, coarse) == pytest.approx(metrics.hai(coarse, fine))
    assert 0.5 < metrics.hai(fine, coarse) < 1


def test_labellings_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="differ in length: 2 and 3"):
        metrics.macro_f([0, 1], [0, 1, 1])

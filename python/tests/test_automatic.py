"""What automatic sizes and `n_clusters` promise, over sizes, dimensions and shapes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import tepui
from tepui.compat import hdbscan
from tepui.metrics import adjusted_rand_index as ari

Array = NDArray[Any]
SHAPES = [(600, 1), (600, 2), (3000, 2), (1500, 5), (900, 40)]


def fit(X: Array, weights: Array | None = None, **params: Any) -> tepui.HDBSCAN:
    params = {"min_cluster_size": "auto", "min_samples": "auto", **params}
    return tepui.HDBSCAN(**params).fit(X, sample_weight=weights)


def groups(n: int, d: int, gap: float = 10, count: int = 3, seed: int = 0) -> tuple[Array, Array]:
    y = np.arange(n) % count
    X = np.random.default_rng([seed, n, d]).standard_normal((n, d))
    X[:, 0] += gap * y
    return X, y


def rings(n: int, seed: int = 0) -> tuple[Array, Array]:
    rng, y = np.random.default_rng(seed), np.arange(n) % 2
    angles = rng.uniform(0, 2 * np.pi, n)
    return (4 + 8 * y)[:, None] * np.c_[np.cos(angles), np.sin(angles)] + rng.normal(0, 0.8, (n, 2)), y


CASES = [*(groups(*shape) for shape in SHAPES), rings(4000)]


@pytest.mark.parametrize(("X", "y"), CASES)
def test_equal_weights_and_repeats_change_nothing(X: Array, y: Array) -> None:
    plain = fit(X).labels_
    assert ari(y, plain) > 0.95
    for weight in (1e-6, 0.01, 7, 1e6):
        assert ari(plain[plain >= 0], (scaled := fit(X, np.full(len(X), weight)).labels_)[plain >= 0]) == 1
        assert np.array_equal(scaled < 0, plain < 0)
    assert np.array_equal(fit(np.repeat(X, 10, axis=0)).labels_[::10], plain)
    assert ari(y, fit(X, np.random.default_rng(0).integers(1, 21, len(X))).labels_) > 0.95


def test_weights_with_a_trend_are_density() -> None:
    X = np.random.default_rng(0).uniform((-3, -3), (9, 3), (4000, 2))
    weights = sum(np.exp(-((X - centre) ** 2).sum(axis=1) / 2) for centre in ((0, 0), (6, 0)))
    assert fit(X).n_clusters_ == 1
    assert ari(X[:, 0] > 3, fit(X, np.asarray(weights), assign_noise=True).labels_) > 0.9


@pytest.mark.parametrize(("X", "y"), [*CASES, groups(60_000, 1), groups(30_000, 2)])
@pytest.mark.parametrize("unit", [1, 0.37])
def test_rounding_changes_little(X: Array, y: Array, unit: float) -> None:
    found = fit(X.round() * unit)
    assert ari(y, found.labels_) > 0.95
    distinct, rows, counts = np.unique(X.round() * unit, axis=0, return_inverse=True, return_counts=True)
    assert np.array_equal(fit(distinct, counts).labels_[rows.ravel()], found.labels_)


@pytest.mark.parametrize("n", [500, 3000, 30_000])
def test_a_survey_and_a_year_give_the_groups_behind_them(n: int) -> None:
    rng, (X, y) = np.random.default_rng(n), groups(n, 2)
    answers = np.array([[2, 2, 4, 4], [4, 4, 2, 2], [2, 4, 1, 5]])[y] + rng.normal(0, 0.45, (n, 4))
    answers[y == 2, 0] += 3
    assert ari(y, fit(answers.round().clip(1, 5), assign_noise=True).labels_) > 0.95
    dated = np.c_[X, rng.integers(2007, 2010, n)]
    assert ari(y, fit(dated).labels_) > 0.95
    assert ari(y, fit(dated / dated.std(axis=0), assign_noise=True).labels_) > 0.95


@pytest.mark.parametrize("sizes", ["auto", 15])
def test_values_far_apart_stay_clusters(sizes: Any) -> None:
    y = np.arange(600) % 3
    fine = np.random.default_rng(0).standard_normal(600)
    for X in (100.0 * y[:, None], np.c_[0.1 * y**2, y == 1], np.c_[99.5 * y, fine]):
        assert ari(y, fit(X, min_cluster_size=sizes, min_samples=sizes).labels_) == 1


@pytest.mark.parametrize("deviation", [0.7, 1, 2])
@pytest.mark.parametrize("scales", [(1, 1), (0.3, 0.7)])
def test_cells_of_a_grid_are_no_clusters_with_fixed_sizes(
    deviation: float, scales: tuple[float, float]
) -> None:
    X, y = groups(2000, 2, gap=5 if deviation == 2 else 8, count=2)
    found = tepui.HDBSCAN(15).fit((deviation * X).round() * scales)
    assert found.n_clusters_ == 2
    assert ari(y[found.labels_ >= 0], found.labels_[found.labels_ >= 0]) > 0.95


def test_piles_have_a_density() -> None:
    spike = np.r_[np.full(100, 20.0), 1000][:, None]
    scores = tepui.HDBSCAN().fit(spike).outlier_scores_
    assert scores[-1] > 0.5 > scores[:-1].max()

    X = np.repeat([[0.0, 0], [100, 0]], 30, axis=0)
    piles = tepui.HDBSCAN().fit(X)
    assert piles.predict([[0, 99], [0, 1], [100, 0]]).tolist() == [-1, piles.labels_[0], piles.labels_[-1]]
    assert (hdbscan.HDBSCAN().fit(X).cluster_persistence_ > 0).all()


@pytest.mark.parametrize("sizes", ["auto", 5])
def test_small_piles_do_not_split_a_blob(sizes: Any) -> None:
    for seed in range(40):
        blobs = np.random.default_rng(seed).normal(0, 0.5, (60, 2)) + np.repeat([[0, 0], [10, 0]], 30, axis=0)
        X = np.r_[blobs, np.repeat([[0.2, 0], [-0.2, 0]], 6, axis=0)]
        assert fit(X, min_cluster_size=sizes, min_samples=sizes).n_clusters_ == 2, seed


def test_a_heavy_pile_beside_plain_rows_is_a_cluster() -> None:
    X, y = groups(600, 2, count=2)
    assert ari(np.r_[y, [2] * 200], fit(np.r_[X, np.full((200, 2), 20.0)]).labels_) > 0.98


DRAWS: dict[str, Callable[[np.random.Generator, tuple[int, int]], Array]] = {
    "normal": np.random.Generator.standard_normal,
    "uniform": np.random.Generator.random,
    "skewed": lambda rng, shape: rng.lognormal(size=shape),
    "rounded": lambda rng, shape: (2 * rng.standard_normal(shape)).round(),
}


def test_no_groups_are_one_cluster() -> None:
    shapes = [(1000, d) for d in (1, 2, 3, 10, 100)] + [(8000, 1), (8000, 2)]
    tables = [
        draw(np.random.default_rng(seed), s) for draw in DRAWS.values() for s in shapes for seed in range(3)
    ]
    found = [fit(X) for X in tables]
    assert np.mean([model.n_clusters_ == 1 for model in found]) >= 0.95
    assert all((model.labels_ >= 0).mean() > 0.9 for model in found if model.n_clusters_ == 1)


def test_no_groups_are_one_peak() -> None:
    for draw in DRAWS.values():
        assert tepui.DensityPeaks().fit(draw(np.random.default_rng(0), (1000, 2))).n_clusters_ == 1
    assert tepui.DensityPeaks().fit(groups(1000, 2)[0]).n_clusters_ == 3


@pytest.mark.parametrize("sizes", ["auto", 30])
def test_separation_grows_with_the_gap(sizes: Any) -> None:
    def separation(gap: float) -> float:
        X = groups(2000, 2, gap, count=2)[0]
        return float(fit(X, min_cluster_size=sizes, min_samples=sizes).separations_.min())

    assert 0 < separation(4.5) < separation(6) < separation(20) <= 1
    assert fit(groups(2000, 2, 0)[0]).separations_.tolist() == [0]


@pytest.mark.parametrize("d", [1, 2, 6])
def test_more_rows_and_samples_give_the_same_clusters(d: int) -> None:
    X, _ = groups(40_000, d, gap=6, count=4)
    whole = fit(X, assign_noise=True).labels_
    for rows in (slice(38_000), slice(8000), slice(1600)):
        assert ari(whole[rows], fit(X[rows], assign_noise=True).labels_) > 0.95


@pytest.mark.parametrize("sizes", ["auto", 5])
@pytest.mark.parametrize("d", [2, 8])
def test_a_count_gives_real_groups_and_leaves_crumbs_out(sizes: Any, d: int) -> None:
    X, y = groups(3000, d, gap=5, count=4)
    crumbs = np.random.default_rng(0).normal(0, 0.1, (60, d)) + np.repeat([[-40], [50], [90]], 20, axis=0)
    found = fit(np.r_[X, crumbs], min_cluster_size=sizes, min_samples=sizes, n_clusters=4).labels_
    assert (found[3000:] == -1).all()
    assert ari(y[found[:3000] >= 0], found[:3000][found[:3000] >= 0]) > 0.93
    assert (found[:3000] >= 0).mean() > 0.85


@pytest.mark.parametrize("count", [1, 2, 7, 60, 300])
def test_a_count_is_met_without_any_groups(count: int) -> None:
    labels = fit(np.random.default_rng(0).random((1500, 2)), n_clusters=count, assign_noise=True).labels_
    assert labels.max() + 1 == count
    assert np.bincount(labels).min() >= 1500 / count / 10


def test_each_cure_moves_the_result_its_way() -> None:
    for seed in range(4):
        rng = np.random.default_rng(seed)
        centres = rng.uniform(0, 30, (25, 2))
        X = centres[rng.choice(25, 3000, p=rng.dirichlet([1] * 25))] + rng.normal(0, 0.7, (3000, 2))
        for sizes in ("auto", 10):
            usual = {"min_cluster_size": sizes, "min_samples": sizes}
            plain = fit(X, **usual)
            largest = np.bincount(plain.labels_[plain.labels_ >= 0]).max()
            assert fit(X, **usual, cluster_selection_method="leaf").n_clusters_ >= plain.n_clusters_
            capped = fit(X, **usual, max_cluster_size=int(largest // 2)).labels_
            assert np.bincount(capped[capped >= 0]).max() <= largest // 2
            assert fit(X, **usual, cluster_selection_epsilon=2.5).n_clusters_ < plain.n_clusters_
            assert fit(X, min_cluster_size=200, min_samples=sizes).n_clusters_ < plain.n_clusters_
            assert (fit(X, **usual, assign_noise=True).labels_ >= 0).all()
        assert (fit(X).labels_ < 0).mean() < (tepui.HDBSCAN(40, 200).fit(X).labels_ < 0).mean()


def test_leaves_split_groups_that_barely_part() -> None:
    X, _ = groups(1200, 2, gap=3, count=4)
    assert fit(X, cluster_selection_method="leaf").n_clusters_ > fit(X).n_clusters_


def test_every_way_in_makes_the_same_choice(tmp_path: Any) -> None:
    X, y = groups(6000, 2)
    for rows in (X, X.round(), np.repeat(X[:600], 10, axis=0)):
        truth = np.repeat(y[:600], 10) if len(np.unique(rows, axis=0)) == 600 else y
        model, order = fit(rows), np.random.default_rng(0).permutation(len(rows))
        assert np.array_equal(fit(rows[order], n_jobs=1).labels_, model.labels_[order])
        graph = tepui.DensityGraph(max_min_samples=100).fit(rows)
        assert np.array_equal(graph.hierarchy("auto", "auto").clusters().labels, model.labels_)
        sweep = graph.sweep([2, 5, 20, 100])
        assert ari(truth, sweep.labels[sweep.best]) > 0.95
        assert ari(truth, tepui.BubbleHDBSCAN("auto", "auto", n_bubbles=500).fit(rows).labels_) > 0.95
        stream = tepui.BubbleHDBSCAN("auto", "auto", n_bubbles=500)
        for batch in np.array_split(order, 3):
            stream.partial_fit(rows[batch])
        assert ari(truth, stream.predict(rows)) > 0.95
        model.save(tmp_path / "model.tepui")
        loaded = tepui.load(tmp_path / "model.tepui")
        assert np.array_equal(loaded.separations_, model.separations_)
        assert np.array_equal(loaded.predict(rows + 0.01), model.predict(rows + 0.01))
        assert ari(truth, model.predict(rows + 0.01)) > 0.95

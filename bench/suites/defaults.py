"""The clusters of automatic sizes, told their number or not, beside Lumbermark, Genie and PLSCAN."""

# mypy: disable-error-code="import-not-found, import-untyped"

from collections.abc import Callable, Iterator
from functools import partial
from statistics import fmean

import numpy as np
from numpy.random import Generator

import tepui
from tepui.metrics import adjusted_rand_index

from .. import shapes
from ..data import Array
from ..options import Options
from ..process import isolated
from ..report import Table, verdict
from ..scores import Scores, mean, tabulate

#: Rows, and one or more reference labellings of them in which -1 is noise.
Case = tuple[Array, Array]
HALVES = ("tuned", "held-out")
SHAPE_DRAWS, NULL_DRAWS = range(5), range(20)


def _automatic(X: Array, weights: Array | None = None, **params: int) -> Array:
    return tepui.HDBSCAN("auto", "auto", **params).fit(X, sample_weight=weights).labels_  # type: ignore[arg-type]


def _contest(X: Array, references: Array) -> Scores:
    """Score each method by its best reference, without that one's noise rows."""
    from fast_plscan import PLSCAN
    from genieclust import Genie
    from lumbermark import Lumbermark

    untold, plscan = _automatic(X, assign_noise=True), PLSCAN().fit_predict(X)

    def against(y: Array) -> Scores:
        count = len(np.unique(y[y >= 0]))
        found = {
            "tepui, told": _automatic(X, n_clusters=count, assign_noise=True),
            "Lumbermark, told": Lumbermark(n_clusters=count).fit_predict(X),
            "Genie, told": Genie(n_clusters=count).fit_predict(X),
            "tepui": untold,
            "PLSCAN": plscan,
        }
        return {method: adjusted_rand_index(y[y >= 0], labels[y >= 0]) for method, labels in found.items()}

    scores = [against(y) for y in references]
    return {method: max(one[method] for one in scores) for method in scores[0]}


def _contests(name: str, cases: dict[str, list[Case]], lead: float, options: Options) -> Table:
    """Tabulate the mean over each set's cases. Told the count, tepui is to be `lead` above Lumbermark."""
    chosen = {label: draws for label, draws in cases.items() if options.only in label}
    by_set = isolated(
        lambda: {label: mean(_contest(*case) for case in draws) for label, draws in chosen.items()}
    )
    table = tabulate(Table(name), by_set)
    if means := mean(by_set.values()):
        peer = means["Lumbermark, told"]
        table.notes.append(
            f"{verdict(f'Told, target above {peer + lead:.3f}', means['tepui, told'] > peer + lead)}."
        )
        table.notes.append(
            f"{verdict(f'Not told, target {peer - 0.04:.3f}', means['tepui'] >= peer - 0.04)}."
        )
    return table


def _battery(options: Options) -> dict[str, dict[str, list[Case]]]:
    """Return the two halves. In alphabetical order, every second set was tuned on."""
    sets = []
    for path in sorted((options.data / "data/battery").glob("*.npz")):
        with np.load(path) as arrays:
            sets.append((path.stem, [(arrays["X"].astype(float), arrays["Y"].astype(int))]))
    return {"tuned": dict(sets[1::2]), "held-out": dict(sets[::2])}


def _plain_groups(n: int) -> Scores:
    """Score three Gaussians of n rows in all, as they are and in each disguise."""
    rng = np.random.default_rng(n)
    y = np.arange(n) % 3
    X = np.array([[0, 0], [8, 0], [0, 8]])[y] + rng.standard_normal((n, 2))
    line = (50 * y + rng.standard_normal(n))[:, None]
    answers = np.array([[1, 1, 5, 5], [5, 5, 1, 1], [1, 5, 1, 5]])[y] + rng.normal(0, 0.6, (n, 4))
    years = rng.integers(2007, 2010, n)
    distinct = max(n // 10, 500)

    def score(X: Array, weights: Array | None = None, y: Array = y) -> float:
        return adjusted_rand_index(y, _automatic(X, weights))

    return {
        "Plain": score(X),
        "Weights 1 to 20": score(X, rng.integers(1, 21, n)),
        "Weights 0.01": score(X, np.full(n, 0.01)),
        "Each row 10 times": score(np.repeat(X[:distinct], 10, axis=0), y=np.repeat(y[:distinct], 10)),
        "One column": score(line),
        "Rounded": score(X.round()),
        "One column, rounded": score(line.round()),
        "Survey": score(answers.round().clip(1, 5)),
        "With a year": score(np.column_stack([X, years])),
    }


def _plain_table() -> Table:
    by_size = {f"{n:,} rows": isolated(partial(_plain_groups, n)) for n in (500, 3000, 30_000, 500_000)}
    table = tabulate(Table("plain-groups"), by_size)
    loss = max(scores["Plain"] - score for scores in by_size.values() for score in scores.values())
    table.notes.append(f"The largest loss is {loss:.3f}. {verdict('Target 0.05', loss <= 0.05)}.")
    return table


def _no_groups() -> Table:
    kinds: dict[str, Callable[[Generator, tuple[int, int]], Array]] = {
        "Normal": Generator.standard_normal,
        "Uniform": Generator.random,
        "Exponential": Generator.standard_exponential,
        "Log-normal": lambda rng, shape: rng.lognormal(size=shape),
    }
    sizes = [(1000, d) for d in (1, 2, 3, 5, 10, 50, 400)] + [(10_000, d) for d in (1, 2, 5)]

    def shares(n: int, d: int) -> Scores:
        def is_one(kind: str, seed: int) -> bool:
            return bool(_automatic(kinds[kind](np.random.default_rng([seed, n, d]), (n, d))).max() == 0)

        return {kind: fmean(is_one(kind, seed) for seed in NULL_DRAWS) for kind in kinds}

    by_size = {f"{n:,} x {d}": isolated(partial(shares, n, d)) for n, d in sizes}
    table, share = tabulate(Table("no-groups"), by_size), fmean(mean(by_size.values()).values())
    table.notes.append(f"One cluster in {share:.1%} of all draws. {verdict('Target 95%', share >= 0.95)}.")
    return table


def _agreement(X: Array) -> Scores:
    """Compare the clusters of samples with those of all rows, over the sampled rows."""
    whole = _automatic(X, assign_noise=True)

    def draw(seed: int) -> Scores:
        order = np.random.default_rng(seed).permutation(len(X))
        most, half = order[: len(X) * 95 // 100], order[: len(X) // 2]
        found = _automatic(X[most], assign_noise=True)
        return {
            "ARI, 95% sample": adjusted_rand_index(whole[most], found),
            "Same count": float(found.max() == whole.max()),
            "ARI, half the rows": adjusted_rand_index(whole[half], _automatic(X[half], assign_noise=True)),
        }

    return mean(map(draw, SHAPE_DRAWS))


def tables(options: Options) -> Iterator[Table]:
    """Yield a table for each target, and for each half where there are two."""
    battery = _battery(options)
    for half in HALVES:
        yield _contests(f"battery-{half}", battery[half], 0, options)
    for half, kinds in zip(HALVES, (shapes.TUNED, shapes.HELD_OUT), strict=True):
        draws = {name: [shapes.drawn(kind, seed) for seed in SHAPE_DRAWS] for name, kind in kinds.items()}
        cases = {name: [(data.X, data.y[None]) for data in some] for name, some in draws.items()}
        yield _contests(f"harder-{half}", cases, 0.02, options)
    if options.only:
        return
    yield _plain_table()
    yield _no_groups()
    by_half = {
        f"Battery, {half}": isolated(partial(mean, (_agreement(cases[0][0]) for cases in sets.values())))
        for half, sets in battery.items()
        if sets
    }
    yield tabulate(Table("sample-agreement"), by_half)

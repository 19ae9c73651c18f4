"""Mixed tables: `tepui.cluster(table, mixed=True)`, untold, against k-means that is told the count."""

import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.preprocessing import scale

import tepui
from tepui.metrics import adjusted_rand_index

from .. import tables as sets
from ..data import Array
from ..options import Options
from ..report import Table, verdict
from ..scores import Scores, mean

OURS, LEFT, PEER, COUNT = "tepui", "tepui, noise left", "k-means, told", "Clusters"
#: Within this much of k-means counts as level.
_LEVEL = 0.05
_DRAWS = 12
Source = Callable[[], sets.Labelled]


def _k_means(table: pd.DataFrame, count: int) -> Array:
    """Cluster standardised numbers and one-hot categories. A hole gets its column's mean, or no category."""
    numbers = table.select_dtypes("number")
    parts = [pd.get_dummies(table.drop(columns=numbers.columns)).to_numpy(float)]
    parts += [scale(numbers.fillna(numbers.mean()))] if numbers.shape[1] else []
    labels: Array = KMeans(count, n_init=10, random_state=0).fit_predict(np.hstack(parts))
    return labels


def _labels(table: pd.DataFrame, **options: object) -> Array:
    with warnings.catch_warnings(action="ignore"):
        labels: Array = tepui.cluster(table, **options).table["cluster"].fillna(-1).to_numpy(int)
    return labels


def _scores(source: Source) -> Scores:
    table, y = source()
    assigned = _labels(table, mixed=True, assign_noise=True)
    found = {
        OURS: assigned,
        LEFT: _labels(table, mixed=True),
        PEER: _k_means(table, len(np.unique(y))),
        "tepui, Gower": _labels(table, metric="gower", assign_noise=True),
    }
    return {method: adjusted_rand_index(y, labels) for method, labels in found.items()} | {
        COUNT: assigned.max() + 1
    }


def _table(name: str, sources: dict[str, list[Source]], options: Options) -> Table:
    table = Table(name)
    for label, draws in sources.items():
        try:
            every = [_scores(draw) for draw in draws if options.only in label]
        except FileNotFoundError:
            table.notes.append(f"{label}: skipped, since the data folder lacks it.")
            continue
        if scores := mean(every):
            cells = {
                key: f"{value:.{1 if key == COUNT else 3}f}".removesuffix(".0")
                for key, value in scores.items()
            }
            worst = min(one[OURS] - one[PEER] for one in every)
            cells["Worst draw"] = f"{worst:+.3f}" if len(every) > 1 else ""
            table.rows.append(
                {"Set": label, **cells, "Target": verdict("level", scores[OURS] > scores[PEER] - _LEVEL)}
            )
            table.figures.append({"set": label, **scores})
            print(*table.rows[-1].values(), file=sys.stderr, flush=True)
    return table


def _with_holes(seed: int) -> sets.Labelled:
    table, y = sets.segments(seed)
    return table.mask(np.random.default_rng(seed).random(table.shape) < 0.1), y


def tables(options: Options) -> Iterator[Table]:
    """Yield the sets that the constants were chosen on, and those that were first tried afterwards."""

    def drawn(generate: Callable[[int], sets.Labelled], first: int) -> list[Source]:
        return [partial(generate, seed) for seed in range(first, first + _DRAWS)]

    def real(*names: str) -> dict[str, list[Source]]:
        return {name: [partial(getattr(sets, name), options.data)] for name in names}

    tuned = {"segments": drawn(sets.segments, 0), "awkward segments": drawn(sets.awkward_segments, 0)}
    tuned |= real("penguins", "credit_approval", "house_votes", "telco")
    yield _table("mixed-tuned", tuned, options)
    held_out = {
        "segments": drawn(sets.segments, 100),
        "segments, a tenth of the cells empty": drawn(_with_holes, 100),
        "awkward segments": drawn(sets.awkward_segments, 100),
    }
    yield _table("mixed-held-out", held_out | real("hepatitis"), options)

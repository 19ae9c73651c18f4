"""How the clusters change with the number of labels, must-links and cannot-links."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

import numpy as np

import tepui
from tepui.metrics import adjusted_rand_index

from ..data import Array, Data
from ..label_sets import EMBEDDINGS, measure_sets
from ..options import Options
from ..report import Table, verdict
from ..scores import Scores
from .quality import CLUSTERED

KINDS = ("must-links", "cannot-links", "labels")
COUNTS = (1, 3, 10, 30, 100, 300)
SETS = list(dict.fromkeys([*EMBEDDINGS, *CLUSTERED.split()]))
#: The sets that the weights of the evidence were chosen on.
TUNING = {"banking77_minilm", "search_snippets", "usps", *CLUSTERED.split()[::2]}
#: The criterion and the share of wrong guidance of each curve.
CURVES = {"auto": ("auto", 0.0), "auto, a tenth wrong": ("auto", 0.1), "bcubed": ("bcubed", 0.0)}
#: The paper's criterion is slower, and its curve is clear from fewer.
_DRAWS = {"auto": 5, "bcubed": 2}


def _pairs(y: Array, together: bool, count: int, rng: np.random.Generator) -> Array:
    """Draw evenly from the pairs of rows that are in one class, or in two."""
    pairs = rng.choice(np.flatnonzero(y >= 0), (2 * (y.max() + 2) * (count + 10), 2))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    return np.asarray(pairs[(y[pairs[:, 0]] == y[pairs[:, 1]]) == together][:count])


def draw_guidance(y: Array, kind: str, count: int, wrong: float, seed: int) -> dict[str, Any]:
    """Draw the arguments of a selection. A small set gets at most a label or a pair for every four rows."""
    rng, count = np.random.default_rng([seed, count]), min(count, len(y) // 4)
    mistakes = round(wrong * count)
    if kind == "labels":
        rows, given = rng.permutation(np.flatnonzero(y >= 0))[:count], np.full_like(y, -1)
        given[rows] = y[rows]
        given[rows[:mistakes]] = (y[rows[:mistakes]] + rng.integers(1, y.max() + 1, mistakes)) % (y.max() + 1)
        return {"y": given}
    together = kind == "must-links"
    pairs = np.concatenate(
        [_pairs(y, together, count - mistakes, rng), _pairs(y, not together, mistakes, rng)]
    )
    return {"must_link" if together else "cannot_link": pairs}


def _curves(name: str, data: Data) -> Scores:
    """Return the unguided ARI, and the change in it for each curve, kind and count."""
    model = tepui.HDBSCAN("auto", "auto", metric=data.metric, assign_noise=True, smooth=name in EMBEDDINGS)
    hierarchy = model.fit(data.X).clustering_.hierarchy
    scores = {"unguided": adjusted_rand_index(data.y, model.labels_)}

    def change(criterion: str, guidance: dict[str, Any]) -> float:
        found = hierarchy.clusters(criterion=criterion, assign_noise=True, **guidance)
        return adjusted_rand_index(data.y, found.labels) - scores["unguided"]

    for curve, (criterion, wrong) in CURVES.items():
        for kind in KINDS:
            for count in (count for count in COUNTS if not wrong or count >= 10):
                draws = (draw_guidance(data.y, kind, count, wrong, seed) for seed in range(_DRAWS[criterion]))
                scores[f"{curve}/{kind}/{count}"] = fmean(change(criterion, guidance) for guidance in draws)
    return scores


def _line(by_set: dict[str, Scores], curve: str, kind: str) -> dict[int, float]:
    """Return the mean change for each count."""
    keys = {count: f"{curve}/{kind}/{count}" for count in COUNTS}
    return {
        count: fmean(changes)
        for count, key in keys.items()
        if (changes := [scores[key] for scores in by_set.values() if key in scores])
    }


def _table(name: str, by_set: dict[str, Scores], curves: list[str]) -> Table:
    table, unguided = Table(name), fmean(scores["unguided"] for scores in by_set.values())
    for kind in KINDS:
        for curve in curves:
            line = _line(by_set, curve, kind)
            cells = {str(count): f"{change:+.3f}" for count, change in line.items()}
            table.rows.append(
                {"Given": kind, "Criterion": curve, **dict.fromkeys(map(str, COUNTS), ""), **cells}
            )
            points = [[count, unguided + change] for count, change in line.items()]
            table.figures.append({"kind": kind, "curve": curve, "unguided": unguided, "points": points})
    table.notes.append(f"{len(by_set)} sets, whose mean is {unguided:.3f} without guidance.")
    return table


def _targets(by_set: dict[str, Scores]) -> list[str]:
    right, wrong = ([_line(by_set, curve, kind) for kind in KINDS] for curve in list(CURVES)[:2])
    lowest, lowest_wrong = (min(min(line.values()) for line in lines) for lines in (right, wrong))
    fall, where = min(
        (change, f"{name} with {key.split('/')[2]} {key.split('/')[1]}")
        for name, scores in by_set.items()
        for key, change in scores.items()
        if key.startswith("auto/")
    )
    return [
        f"The lowest mean change is {lowest:+.4f}. {verdict('Target, never below 0', lowest >= 0)}.",
        f"With a tenth wrong: {lowest_wrong:+.4f}. {verdict('Target, never below 0', lowest_wrong >= 0)}.",
        f"The largest fall of one set is {fall:+.3f}, on {where}. {verdict('Target -0.03', fall >= -0.03)}.",
        *(
            f"100 {kind} add {line[100]:.3f}. {verdict('Target 0.02', line[100] >= 0.02)}."
            for kind, line in zip(KINDS[:2], right, strict=False)
        ),
    ]


def tables(options: Options) -> Iterator[Table]:
    """Yield the mean change in ARI: over all sets, over the embeddings, and over each half."""
    absent = Table("guidance")
    if not (by_set := measure_sets(SETS, _curves, absent, options)):
        yield absent
        return
    table = _table("guidance", by_set, list(CURVES))
    table.notes += [*_targets(by_set), *absent.notes]
    yield table
    for part, names in {"embeddings": EMBEDDINGS, "tuning": TUNING, "held-out": set(SETS) - TUNING}.items():
        if some := {name: scores for name, scores in by_set.items() if name in names}:
            yield _table(f"guidance-{part}", some, list(CURVES)[:2])

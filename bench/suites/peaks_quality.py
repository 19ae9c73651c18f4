"""The tables of the quality suite for density peaks, SSDPC and the projection."""

# mypy: disable-error-code="import-not-found, import-untyped"

from collections.abc import Callable, Iterator
from functools import partial
from statistics import fmean, stdev

import numpy as np
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import minmax_scale

import tepui
from tepui.metrics import adjusted_rand_index, macro_f

from ..contenders import classifiers
from ..data import Array, Data, stored, unscaled
from ..options import Options
from ..process import isolated
from ..race import load
from ..report import Table, verdict
from ..scores import Scores, mean, score_sets

COUNTED = ("r15", "d31", "s1", "s2", "aggregation", "spiral", "flame")
#: SSDPC's accuracy and its deviation, as published.
PAPER = {
    "vertebral_2c": (0.7177, 0.0671),
    "house_votes": (0.8805, 0.0184),
    "credit_approval": (0.6446, 0.0268),
}
PROJECTED = ("banking77_minilm", "usps", "mnist_test10k")
_SSDPC_DRAWS, _PROJECTION_DRAWS = range(100), range(3)


def _count(data: Data) -> Scores:
    model, classes = tepui.DensityPeaks().fit(data.X), np.unique(data.y[data.y >= 0])
    ari = adjusted_rand_index(data.y, model.labels_)
    return {"Classes": len(classes), "Centres": model.n_clusters_, "ARI": ari}


def _centres(options: Options) -> Table:
    table = Table("centres")
    for name in COUNTED:
        if data := load(name, partial(stored, options.data, name), table, options):
            found = isolated(partial(_count, data))
            cells = {column: f"{value:.{3 if column == 'ARI' else 0}f}" for column, value in found.items()}
            table.rows.append({"Set": name, **cells})
            table.figures.append({"set": name, **found})
    if table.figures:
        right = sum(found["Classes"] == found["Centres"] for found in table.figures)
        table.notes.append(f"The count is right on {right} sets. {verdict('Target 6', right >= 6)}.")
    return table


def _accuracy(classes: Array, labels: Array) -> float:
    """Count each cluster as its majority class."""
    return float(contingency_matrix(classes, labels).max(axis=0).sum() / len(classes))


def _accuracies(data: Data, prepare: Callable[[Array], Array]) -> Scores:
    X = prepare(data.X)
    draws = (data.sparsely_labelled(0.1, seed, every_class=False).y for seed in _SSDPC_DRAWS)
    found = [_accuracy(data.y, tepui.SSDPC(2).fit(X, y).labels_) for y in draws]
    return {
        "ssdpc": fmean(found),
        "deviation": stdev(found),
        "plain": _accuracy(data.y, tepui.DensityPeaks(2).fit(X).labels_),
        "majority": _accuracy(data.y, np.zeros_like(data.y)),
    }


def _ssdpc(options: Options) -> Table:
    table = Table("ssdpc")
    preparations: dict[str, Callable[[Array], Array]] = {"raw": np.asarray, "min-max": minmax_scale}
    for name, (paper, deviation) in PAPER.items():
        if not (data := load(name, partial(unscaled, options.data, name), table, options)):
            continue
        for columns, prepare in preparations.items():
            found, least = isolated(partial(_accuracies, data, prepare)), paper - deviation
            table.figures.append({"set": name, "columns": columns, **found})
            table.rows.append(
                {
                    "Set": name,
                    "Columns": columns,
                    "SSDPC": f"{found['ssdpc']:.4f} ± {found['deviation']:.4f}",
                    "Paper": f"{paper:.4f} ± {deviation:.4f}",
                    "Target": verdict(f"{least:.4f}", found["ssdpc"] >= least),
                    "Density peaks": f"{found['plain']:.4f}",
                    "Majority class": f"{found['majority']:.4f}",
                }
            )
    return table


def _guided(few: Data) -> Array:
    model = tepui.GuidedHDBSCAN("auto", "auto", metric=few.metric, assign_noise=True)
    return model.fit(few.X, few.y).labels_


def _with_and_without(
    method: Callable[[Data], Array], score: Callable[[Array, Array], float], _: str, data: Data
) -> Scores:
    def draw(seed: int) -> Scores:
        scores = {}
        for share in (0.01, 0.05):
            few = data.sparsely_labelled(share, seed)
            projected = Data(tepui.ConstraintProjection(metric=few.metric).fit_transform(few.X, few.y), few.y)
            for name, rows in {f"{share:.0%}": few, f"{share:.0%}, projected": projected}.items():
                scores[name] = score(data.y[few.y < 0], method(rows)[few.y < 0])
        return scores

    return mean(map(draw, _PROJECTION_DRAWS))


def tables(options: Options) -> Iterator[Table]:
    """Yield the counts of centres, SSDPC's accuracy, and what the projection does for two estimators."""
    yield _centres(options)
    yield _ssdpc(options)
    guided = partial(_with_and_without, _guided, adjusted_rand_index)
    yield score_sets("projected-guided", PROJECTED, guided, options)[0]
    classified = partial(_with_and_without, classifiers.default, macro_f)
    yield score_sets("projected-classifier", PROJECTED, classified, options)[0]

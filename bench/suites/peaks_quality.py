"""The tables of the quality suite for density peaks and the projection."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import tepui
from tepui.metrics import adjusted_rand_index, macro_f

from ..contenders import classifiers
from ..data import Array, Data, stored
from ..options import Options
from ..process import isolated
from ..race import load
from ..report import Table, verdict
from ..scores import Scores, mean, score_sets

COUNTED = ("r15", "d31", "s1", "s2", "aggregation", "spiral", "flame")
PROJECTED = ("banking77_minilm", "usps", "mnist_test10k")
_PROJECTION_DRAWS = range(3)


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
    """Yield the counts of centres, and what the projection does for two estimators."""
    yield _centres(options)
    guided = partial(_with_and_without, _guided, adjusted_rand_index)
    yield score_sets("projected-guided", PROJECTED, guided, options)[0]
    classified = partial(_with_and_without, classifiers.default, macro_f)
    yield score_sets("projected-classifier", PROJECTED, classified, options)[0]

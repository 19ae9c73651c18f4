"""How good the results are. Only rows whose labels were hidden are scored."""

# mypy: disable-error-code="import-not-found, import-untyped"

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import LocalOutlierFactor

import tepui
from tepui.metrics import adjusted_rand_index, macro_f

from ..contenders import classifiers
from ..data import Array, Data
from ..options import Options
from ..report import Table, verdict
from ..scores import Scores, mean, score_sets
from . import peaks_quality

CLASSIFIED = (
    "optdigits segment usps mnist_test10k coil20 ecoli banking77_minilm uv_mfeat_karhunen uv_semeion "
    "uv_cardiotocography uv_banknote_authentication uv_wdbc uv_m1_ecfp_4"
)
CLUSTERED = (
    "ecoli segment coil20 aggregation compound pathbased jain d31 s2 s4 handl_2d_20c_no0 handl2017_20d_10c "
    "handl2017_50d_10c uv_iris uv_wine_187 uv_seeds uv_wdbc uv_yeast_galactose uv_articles_1442_80 "
    "uv_banknote_authentication uv_analcatdata_authorship_458 uv_diggle_table uv_mfeat_karhunen"
)
WITH_OUTLIERS = "annthyroid cardio mammography satimage_2 thyroid vowels wbc"
DRAWS = range(5)


def for_classes(name: str, data: Data) -> Data:
    """Scale the two sets that the index leaves unscaled and the classification target does not."""
    return data.standardised() if name in ("uv_cardiotocography", "uv_wdbc") else data


def _hidden_f(data: Data, given: Array, predicted: Array) -> float:
    return macro_f(data.y[given < 0], predicted[given < 0])


def _classification(name: str, data: Data) -> Scores:
    data = for_classes(name, data)
    lists = classifiers.neighbours(data)

    def draw(seed: int) -> Scores:
        few = data.sparsely_labelled(0.01, seed)
        predictions = {
            "tepui": classifiers.default(few),
            "Poisson": classifiers.poisson(few, lists),
            "LabelSpreading": classifiers.label_spreading(few, lists),
            "Nearest label": classifiers.nearest_label(few),
        }
        return {method: _hidden_f(data, few.y, labels) for method, labels in predictions.items()}

    return mean(map(draw, DRAWS))


def _suggestions(name: str, data: Data) -> Scores:
    data = for_classes(name, data)
    graph = tepui.DensityGraph(metric=data.metric).fit(data.X)

    def score(y: Array) -> float:
        return _hidden_f(data, y, graph.classify(y).labels)

    def random(count: int) -> float:
        draws = (data.sparsely_labelled(count / len(data.y), seed, every_class=False) for seed in DRAWS)
        return float(np.mean([score(few.y) for few in draws]))

    y = np.full_like(data.y, -1)
    for _ in range(6):
        asked = graph.suggest(y, n=10)
        y[asked] = data.y[asked]
    return {"60 suggested": score(y), "60 random": random(60), "100 random": random(100)}


def _guided(_: str, data: Data) -> Scores:
    models = {
        "auto, noise assigned": tepui.GuidedHDBSCAN("auto", "auto", metric=data.metric, assign_noise=True),
        "both sizes 4": tepui.GuidedHDBSCAN(4, 4, metric=data.metric),
    }

    def draw(seed: int) -> Scores:
        y = data.sparsely_labelled(0.05, seed, every_class=False).y
        found = {name: model.fit(data.X, y).labels_ for name, model in models.items()}
        return {name: adjusted_rand_index(data.y[y < 0], labels[y < 0]) for name, labels in found.items()}

    return mean(map(draw, DRAWS))


def _unguided(_: str, data: Data) -> Scores:
    models = {
        "auto": tepui.HDBSCAN("auto", "auto", metric=data.metric),
        "both sizes 4": tepui.HDBSCAN(4, 4, metric=data.metric),
    }
    return {name: adjusted_rand_index(data.y, model.fit(data.X).labels_) for name, model in models.items()}


def _outliers(_: str, data: Data) -> Scores:
    from hdbscan import HDBSCAN

    scores = {
        "tepui": tepui.outlier_scores(data.X),
        "LocalOutlierFactor": -LocalOutlierFactor().fit(data.X).negative_outlier_factor_,
        # It gives NaN to rows in a crowd of equal ones, which are no outliers.
        "hdbscan's GLOSH": np.nan_to_num(HDBSCAN(core_dist_n_jobs=1).fit(data.X).outlier_scores_),
    }
    return {name: float(roc_auc_score(data.y < 0, values)) for name, values in scores.items()}


def _judged(
    table: Table, by_set: dict[str, Scores], method: str, bar: float | str, margin: float = 0
) -> Table:
    """Note whether a method's mean reaches a number, or another method's mean plus a margin."""
    if not (means := mean(by_set.values())):
        return table
    least = (means[bar] if isinstance(bar, str) else bar) + margin
    source = f" ({bar}{f' + {margin}' if margin else ''})" if isinstance(bar, str) else ""
    note = f"{verdict(f'Target for the mean, {least:.3f}{source}', means[method] >= least)}."
    return replace(table, notes=[*table.notes, note])


def tables(options: Options) -> Iterator[Table]:
    """Yield a table for each task."""
    table, by_set = score_sets("classification", CLASSIFIED.split(), _classification, options)
    if gaps := {name: max(scores.values()) - scores["tepui"] for name, scores in by_set.items()}:
        worst = max(gaps, key=gaps.__getitem__)
        target = verdict("Target 0.05", gaps[worst] <= 0.05)
        table.notes.append(f"The furthest below the best peer is {worst}, by {gaps[worst]:.3f}. {target}.")
    yield _judged(table, by_set, "tepui", "Poisson", 0.02)
    yield _judged(
        *score_sets("suggest", CLASSIFIED.split(), _suggestions, options), "60 suggested", "100 random"
    )
    yield _judged(*score_sets("guided", CLUSTERED.split(), _guided, options), "auto, noise assigned", 0.75)
    yield _judged(*score_sets("no-labels", CLUSTERED.split(), _unguided, options), "auto", 0.58)
    sets = [f"outlier_{name}" for name in WITH_OUTLIERS.split()]
    yield _judged(*score_sets("outliers", sets, _outliers, options), "tepui", 0.87)
    yield from peaks_quality.tables(options)

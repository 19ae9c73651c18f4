"""How well the default outlier score ranks and flags rows, against IsolationForest and PyOD."""

# mypy: disable-error-code="import-not-found, import-untyped"

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.ensemble import IsolationForest
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold

import tepui

from ..data import Array, Data
from ..options import Options
from ..process import isolated
from ..race import load
from ..report import Table, verdict
from ..scores import Scores, mean

#: The sets in alphabetical order, dealt into two halves before the score was designed. Its constants were
#: chosen on the first.
TUNED = "annthyroid cardiotocography glass ionosphere mammography optdigits pima skin thyroid wbc wilt"
HELD_OUT = "cardio donors http landsat musk pageblocks satimage-2 spambase vowels wdbc yeast"
OURS, NEW, FOREST = "tepui", "tepui, new rows", "IsolationForest"
_LEAD, _LAG, _NEW_LAG = 0.03, 0.15, 0.01
_SEEDS, _FOLDS = range(3), 5


def _set(folder: Path, name: str) -> Data:
    with np.load(folder / f"data/outliers/{name}.npz") as arrays:
        return Data(arrays["X"].astype(np.float64), arrays["y"]).standardised()


def _as_new_rows(data: Data) -> Array:
    """Score each row by a detector that was fitted without it."""
    scores = np.empty(len(data.y))
    for fitted, new in StratifiedKFold(_FOLDS, shuffle=True, random_state=0).split(data.X, data.y):
        scores[new] = tepui.OutlierDetector().fit(data.X[fitted]).outlier_scores(data.X[new])
    return scores


def _figures(data: Data) -> tuple[Scores, Scores, Scores]:
    """Return each method's AUC and average precision, and what tepui's own threshold flags."""
    from pyod.models.ecod import ECOD
    from pyod.models.knn import KNN
    from pyod.models.lof import LOF

    X, y = data.X, data.y
    detector = tepui.OutlierDetector().fit(X)
    runs = {
        OURS: [detector.outlier_scores(X)],
        NEW: [_as_new_rows(data)],
        FOREST: [-IsolationForest(random_state=seed).fit(X).score_samples(X) for seed in _SEEDS],
        **{peer.__name__: [peer().fit(X).decision_scores_] for peer in (KNN, ECOD, LOF)},
        "tepui's GLOSH": [tepui.outlier_scores(X, method="glosh")],
    }
    auc, precision = (
        {method: fmean(measure(y, scores) for scores in every) for method, every in runs.items()}
        for measure in (roc_auc_score, average_precision_score)
    )
    flagged = detector.predict(X) < 0
    flags = {
        "median": np.median(runs[OURS][0]),
        "usual": flagged[y == 0].mean(),
        "odd": flagged[y == 1].mean(),
    }
    return auc, precision, {name: float(value) for name, value in flags.items()}


def _table(name: str, by_set: dict[str, Scores], *, each_set: bool) -> Table:
    """Lay out the scores, with the mean of each half and of all."""
    tuned, held_out = ([name for name in half.split() if name in by_set] for half in (TUNED, HELD_OUT))
    lines = {name: [name] for name in tuned if each_set} | {"**Mean, tuned on**": tuned}
    lines |= {name: [name] for name in held_out if each_set} | {"**Mean, held out**": held_out}
    table = Table(name, figures=[{"set": name, **scores} for name, scores in by_set.items()])
    for line, names in (lines | {"**Mean**": [*by_set]}).items():
        if scores := mean(by_set[name] for name in names):
            table.rows.append({"Set": line, **{method: f"{value:.3f}" for method, value in scores.items()}})
    return table


def _verdicts(auc: dict[str, Scores], flags: dict[str, Scores]) -> list[str]:
    means, margins = mean(auc.values()), {name: row[OURS] - row[FOREST] for name, row in auc.items()}
    lead, worst, change = (
        fmean(margins.values()),
        min(margins, key=margins.__getitem__),
        means[NEW] - means[OURS],
    )
    medians, usual = ([row[name] for row in flags.values()] for name in ("median", "usual"))
    return [
        f"The mean is {lead:+.3f} from IsolationForest's. {verdict(f'Target +{_LEAD}', lead >= _LEAD)}.",
        f"The worst set is {worst}, {margins[worst]:+.3f} from it. "
        f"{verdict(f'Target -{_LAG}', margins[worst] > -_LAG)}.",
        f"New rows are {change:+.3f} from fitted ones. "
        f"{verdict(f'Target -{_NEW_LAG}', change >= -_NEW_LAG)}.",
        f"A set's median score is from {min(medians):.2f} to {max(medians):.2f}.",
        f"The automatic threshold flags {fmean(usual):.1%} of the usual rows on average and "
        f"{max(usual):.1%} at most, and {mean(flags.values())['odd']:.0%} of the outliers.",
    ]


def tables(options: Options) -> Iterator[Table]:
    """Yield the AUC of each set, and the mean average precision."""
    auc, precision, flags, skipped = {}, {}, {}, Table("outlier-skipped")
    for name in f"{TUNED} {HELD_OUT}".split():
        if (data := load(name, partial(_set, options.data, name), skipped, options)) is not None:
            auc[name], precision[name], flags[name] = isolated(partial(_figures, data))
            print(name, *(f"{value:.3f}" for value in auc[name].values()), file=sys.stderr, flush=True)
    table = _table("outlier-auc", auc, each_set=True)
    table.notes = _verdicts(auc, flags) if auc else []
    yield table
    yield _table("outlier-precision", precision, each_set=False)
    yield skipped

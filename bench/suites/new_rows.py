"""What fitted models make of new rows: like ones, foreign texts and random vectors."""

# mypy: disable-error-code="import-not-found, import-untyped"

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

import tepui

from ..data import Array, Data, embedded
from ..options import ROOT, Options
from ..process import isolated
from ..race import load
from ..report import Table, verdict
from ..scores import Scores, score_sets

CACHE = ROOT / "target/bench/cache"
_MOST_FOREIGN, _LEAST_LIKE = 0.15, 0.85
_SMOOTHED = "HDBSCAN, smoothed"
_MODELS: dict[str, Callable[[], Any]] = {
    _SMOOTHED: partial(tepui.HDBSCAN, "auto", "auto", metric="cosine", smooth=True),
    "The same, noise assigned": partial(
        tepui.HDBSCAN, "auto", "auto", metric="cosine", smooth=True, assign_noise=True
    ),
    "GraphSmoothing, then HDBSCAN": lambda: make_pipeline(
        tepui.GraphSmoothing(metric="cosine"), tepui.HDBSCAN(30, 10)
    ),
    "DensityClassifier, 5% labels": partial(tepui.DensityClassifier, metric="cosine"),
    "DensityPeaks": partial(tepui.DensityPeaks, 150, kernel="knn", metric="cosine"),
    "BubbleHDBSCAN, noise assigned": partial(
        tepui.BubbleHDBSCAN, 30, 10, metric="cosine", n_bubbles=2000, assign_noise=True
    ),
}
_CLASSIFIED = "optdigits segment usps mnist_test10k coil20 ecoli banking77_minilm uv_banknote_authentication"


def _split(data: Data) -> tuple[Data, Data]:
    """Return four fifths of the rows to fit, and the rest."""
    new, fitted = np.split(np.random.default_rng(0).permutation(len(data.y)), [len(data.y) // 5])
    return Data(data.X[fitted], data.y[fitted], data.metric), Data(data.X[new], data.y[new], data.metric)


def _shares(name: str, requests: Data, foreign: Array) -> Scores:
    fitted, like = _split(requests)
    random = normalize(np.random.default_rng(0).standard_normal(foreign.shape))
    model = _MODELS[name]().fit(fitted.X, fitted.sparsely_labelled(0.05).y)
    rows = {"Like": like.X, "Out of scope": foreign, "Random": random}
    shares = {kind: float(np.mean(model.predict(X) >= 0)) for kind, X in rows.items()}
    if hasattr(model, "place"):
        novelty = np.concatenate([model.place(X).novelty for X in (like.X, foreign)])
        shares["AUC"] = float(roc_auc_score(np.arange(len(novelty)) >= len(like.y), novelty))
    return shares


def _requests(options: Options) -> Table:
    table = Table("new-rows")
    requests, foreign = (
        load(name, partial(embedded, options.data, name, CACHE), table, options)
        for name in ("clinc150", "clinc150_out_of_scope")
    )
    if requests is None or foreign is None:
        return table
    for name in _MODELS:
        shares = isolated(partial(_shares, name, requests, foreign.X))
        cells = {kind: f"{share:.3f}" if kind == "AUC" else f"{share:.1%}" for kind, share in shares.items()}
        table.rows.append({"Model": name, **cells})
        table.figures.append({"model": name, **shares})
        print(table.rows[-1], file=sys.stderr, flush=True)
        if name == _SMOOTHED:
            met = shares["Out of scope"] <= _MOST_FOREIGN and shares["Like"] >= _LEAST_LIKE
            target = f"Target for it, at most {_MOST_FOREIGN:.0%} and at least {_LEAST_LIKE:.0%}"
            table.notes.append(f"The first model is the command's default. {verdict(target, met)}.")
    return table


def _cost(_: str, data: Data) -> Scores:
    """Return what turning rows away costs a classifier on rows that are all like its own."""
    fitted, new = _split(data)
    model = tepui.DensityClassifier(metric=data.metric).fit(fitted.X, fitted.sparsely_labelled(0.05).y)
    predicted, unlimited = model.predict(new.X), model.predict(new.X, max_novelty=1)
    return {
        "Unknown": float(np.mean(predicted < 0)),
        "Accuracy": float(np.mean(predicted == new.y)),
        "Accuracy with max_novelty=1": float(np.mean(unlimited == new.y)),
    }


def tables(options: Options) -> Iterator[Table]:
    """Yield the share of each kind of row that gets a label, and the cost in accuracy."""
    yield _requests(options)
    yield score_sets("new-rows-cost", _CLASSIFIED.split(), _cost, options)[0]

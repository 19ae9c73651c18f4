"""Embeddings: smoothing and HDBSCAN against UMAP with hdbscan, and against EVoC."""

# mypy: disable-error-code="import-not-found, import-untyped"

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import fmean

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from tepui.metrics import adjusted_rand_index

from ..contenders.pipelines import OURS, PIPELINES, RAW, UMAP, Pipeline
from ..data import Array, Data, embedded, stored
from ..options import ROOT, Options
from ..process import isolated
from ..race import load
from ..report import Table, duration, verdict
from ..scores import mean, tabulate

#: The first is the warm-up, since the peers compile other code for a few rows than for many.
_RUNS = 2
_SPEED_TARGET = 3


@dataclass(frozen=True)
class Outcome:
    """How one method did on one set. The scores are means over its runs."""

    ari: float
    assigned_ari: float
    seconds: float
    repeats: bool


#: By set, and then by method.
Outcomes = dict[str, dict[str, Outcome]]


def _assigned(data: Data, labels: Array) -> Array:
    """Give each noise row the cluster of the nearest row that has one, in the original space."""
    noise, filled = labels < 0, labels.copy()
    if noise.any() and not noise.all():
        model = KNeighborsClassifier(1, metric=data.metric).fit(data.X[~noise], labels[~noise])
        filled[noise] = model.predict(data.X[noise])
    return filled


def _timed_labels(pipeline: Pipeline, data: Data) -> Iterator[tuple[str, Array, float]]:
    start = time.perf_counter()
    space = pipeline.space(data)
    shared = time.perf_counter() - start
    for method, cluster in pipeline.clusterers.items():
        start = time.perf_counter()
        labels = cluster(space)
        yield method, labels, shared + time.perf_counter() - start


def _outcome(data: Data, runs: list[tuple[Array, float]]) -> Outcome:
    found = [labels for labels, _ in runs]
    repeats = all(np.array_equal(found[0], labels) for labels in found)
    distinct = found[:1] if repeats else found
    return Outcome(
        ari=fmean(adjusted_rand_index(data.y, labels) for labels in distinct),
        assigned_ari=fmean(adjusted_rand_index(data.y, _assigned(data, labels)) for labels in distinct),
        seconds=min(seconds for _, seconds in runs[1:]),
        repeats=repeats,
    )


def _measure(pipeline: Pipeline, sets: dict[str, Data]) -> Outcomes:
    """Run a pipeline on every set in one process, so that a peer compiles only once."""
    outcomes: Outcomes = {}
    for name, data in sets.items():
        runs: dict[str, list[tuple[Array, float]]] = {method: [] for method in pipeline.clusterers}
        rows = data.cast("float32")
        for _ in range(_RUNS):
            for method, labels, seconds in _timed_labels(pipeline, rows):
                runs[method].append((labels, seconds))
        outcomes[name] = {method: _outcome(rows, its_runs) for method, its_runs in runs.items()}
        print(name, outcomes[name], file=sys.stderr, flush=True)
    return outcomes


def _scores(name: str, outcomes: Outcomes, score: Callable[[Outcome], float]) -> Table:
    by_set = {label: {method: score(one) for method, one in row.items()} for label, row in outcomes.items()}
    table = tabulate(Table(name), by_set)
    if means := mean(by_set.values()):
        best = max((method for method in means if method not in (OURS, RAW)), key=means.__getitem__)
        target = f"Target for the mean, above {means[best]:.3f} ({best})"
        table.notes.append(f"{verdict(target, means[OURS] > means[best])}.")
    return table


def _times(table: Table, outcomes: Outcomes) -> Table:
    for name, row in outcomes.items():
        seconds = {method: one.seconds for method, one in row.items()}
        ratio = seconds[UMAP] / seconds[OURS]
        cells = {method: duration(value) for method, value in seconds.items()}
        target = verdict(f"{_SPEED_TARGET}x", ratio >= _SPEED_TARGET)
        table.rows.append({"Set": name, **cells, "UMAP over tepui": f"{ratio:.2f}x", "Target": target})
        table.figures.append({"set": name, **seconds})
    if rows := list(outcomes.values()):
        same = {method: sum(row[method].repeats for row in rows) for method in rows[0]}
        counts = "; ".join(f"{method} {count}" for method, count in same.items())
        target = verdict("Target all", same[OURS] == len(rows))
        table.notes.append(f"Sets on which both runs gave the same labels: {counts}. {target}.")
    return table


def tables(options: Options) -> Iterator[Table]:
    """Yield the scores, with noise as it is and assigned, and the times."""
    sources = {
        "banking77": partial(stored, options.data, "banking77_minilm"),
        "stackoverflow": partial(embedded, options.data, "stackoverflow20k", ROOT / "target/bench/cache"),
        "mnist": partial(stored, options.data, "mnist_test10k"),
        "usps": partial(stored, options.data, "usps"),
    }
    times = Table("embeddings-time")
    sets = {name: data for name, source in sources.items() if (data := load(name, source, times, options))}
    outcomes: Outcomes = {name: {} for name in sets}
    for pipeline in PIPELINES:
        for name, row in isolated(partial(_measure, pipeline, sets)).items():
            outcomes[name] |= row
    yield _scores("embeddings", outcomes, lambda one: one.ari)
    yield _scores("embeddings-assigned", outcomes, lambda one: one.assigned_ari)
    yield _times(times, outcomes)

"""The approximate search on up to four million embeddings: topics, the graph alone, and growth."""

# mypy: disable-error-code="import-not-found, import-untyped"

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

import tepui
from tepui.metrics import adjusted_rand_index

from ..contenders import neighbours
from ..data import Data
from ..options import Options
from ..process import isolated
from ..report import Table, duration, verdict
from ..timing import Contender, measure
from .topics import CACHE, DOMAINS, sources

_MILLION, _GRAPH_ROWS = 1_000_000, 200_000
#: A peer whose recall is at most this far below tepui's counts as equal to it.
_SAME_RECALL = 0.01


def passages(folder: Path, n: int, dtype: str = "float32") -> Data:
    """Return n rows of embed_million.py. Each further million is the first, with its columns rolled."""
    if not (saved := CACHE / "million.npy").exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        subprocess.run(
            [sys.executable, (folder / "embed_million.py").resolve(strict=True), saved], check=True
        )
    first = np.load(saved, mmap_mode="r")[:n].astype(dtype)
    X = np.concatenate([np.roll(first, turn, axis=1) for turn in range(n // len(first))])
    return Data(X, np.zeros(len(X), int), "cosine")


def _topics(neighbors: str = "auto") -> tepui.HDBSCAN:
    return tepui.HDBSCAN("auto", "auto", metric="cosine", smooth=True, neighbors=neighbors)


def _evoc(data: Data) -> object:
    from evoc import EVoC

    return EVoC().fit(data.X)


_OURS = Contender(
    "tepui", lambda data: partial(_topics().fit, data.X), lambda own: np.array([own.neighbor_recall_])
)
_EVOC = Contender("EVoC", lambda data: partial(_evoc, data))


def race_topics(name: str, folder: Path) -> Table:
    """Race EVoC from rows to topics."""
    table = Table(name)
    for n in (_GRAPH_ROWS, _MILLION):
        data = passages(folder, n)
        (ours, recall), (peer, _) = measure(_OURS, data, None), measure(_EVOC, data, None)
        assert recall is not None
        ratio, is_leaner = peer.seconds / ours.seconds, (ours.megabytes or 0) < (peer.megabytes or 0)
        table.rows.append(
            {
                "Rows": f"{n:,}",
                **{own.name: duration(own.seconds) for own in (ours, peer)},
                "Ratio": f"{ratio:.2f}x",
                "Target": verdict("5x", ratio >= 5 and recall[0] >= 0.9),
                "Recall": f"{recall[0]:.2f}",
                "MB": verdict(f"{ours.megabytes:.0f} / {peer.megabytes:.0f}", is_leaner),
            }
        )
    return table


def _growth(folder: Path) -> Table:
    table = Table("million-growth")
    for n in (100_000, 300_000, _MILLION, 4 * _MILLION):
        timing, recall = measure(_OURS, passages(folder, n, "float16"), None)
        assert recall is not None, timing.error
        cells = {"Time": duration(timing.seconds), "For each row": f"{1e6 * timing.seconds / n:.0f} µs"}
        table.rows.append(
            {"Rows": f"{n:,}", **cells, "Recall": f"{recall[0]:.2f}", "MB": f"{timing.megabytes:.0f}"}
        )
    return table


def _graphs(options: Options) -> Table:
    """Try each peer's settings until one finds as many neighbours as tepui."""
    table, data = Table("million-graph"), passages(options.data, _GRAPH_ROWS)
    for name, settings in {"tepui": [neighbours.OURS], **neighbours.PEERS}.items():
        for setting in settings:
            timing, recall = measure(setting, data, options.limit)
            if recall is None:
                table.notes.append(f"{name}, {setting.name}: {timing.error or 'stopped at the limit'}.")
                break
            table.figures.append({"name": name, "seconds": timing.seconds, "recall": float(recall[0])})
            cells = {"Setting": setting.name.removeprefix("tepui"), "Time": duration(timing.seconds)}
            table.rows.append({"Search": name, **cells, "Recall": f"{recall[0]:.3f}"})
            if recall[0] >= table.figures[0]["recall"]:
                break
    ours, *peers = table.figures
    if alike := [peer for peer in peers if peer["recall"] >= ours["recall"] - _SAME_RECALL]:
        best = min(alike, key=lambda peer: peer["seconds"])
        ratio = best["seconds"] / ours["seconds"]
        table.notes.append(
            f"The quickest peer at the same recall, {best['name']}, takes {ratio:.1f} times as long. "
            f"{verdict('Target 3x', ratio >= 3)}."
        )
    return table


def _scores(data: Data) -> list[float]:
    known = np.where(np.arange(len(data.y)) % 20 == 0, data.y, -1)
    searches, classifier = ("exact", "approximate"), partial(tepui.DensityClassifier, metric="cosine")
    topics = [adjusted_rand_index(data.y, _topics(search).fit(data.X).labels_) for search in searches]
    classes = [classifier(neighbors=search).fit(data.X, known).transduction_ for search in searches]
    return [*topics, *(f1_score(data.y, own, average="macro") for own in classes)]


def _quality(folder: Path) -> Table:
    loaded = ((name, source()) for name, source in sources(folder).items() if name != DOMAINS)
    scores = {name: isolated(partial(_scores, data)) for name, data in loaded if len(data.y) > 5000}
    scores["**Mean**"] = np.mean(list(scores.values()), axis=0).tolist()
    headings = ("Topics, exact", "Topics, approximate", "Classes, exact", "Classes, approximate")
    rows = [
        {"Set": name, **dict(zip(headings, map("{:.3f}".format, own), strict=True))}
        for name, own in scores.items()
    ]
    return Table("million-quality", rows)


def tables(options: Options) -> Iterator[Table]:
    """Yield the scores beside those of the exact search, the two races, and the growth."""
    yield _quality(options.data)
    yield _graphs(options)
    yield race_topics("million", options.data)
    yield _growth(options.data)

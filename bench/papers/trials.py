"""Score methods on the sets of the data folder, over several draws of labels."""

import csv
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.preprocessing import scale

from ..data import Array, Data, unscaled
from ..options import Options
from ..process import isolated
from .methods import Method

#: From a set and a seed to its classes, with most hidden.
Draw = Callable[[Data, int], Array]


@dataclass(frozen=True)
class Trials:
    """Mean scores over the draws, as sets by settings by methods."""

    sets: list[str]
    settings: list[str]
    methods: list[str]
    scores: Array

    def of(self, method: str, settings: Sequence[str] | None = None) -> float:
        """Return a method's mean over all sets, and over some or all settings."""
        return float(self.blocks([method], settings).mean())

    def blocks(self, methods: Sequence[str], settings: Sequence[str] | None = None) -> Array:
        """Return a row for each set and setting, and a column for each method."""
        chosen = self.scores[:, [self.settings.index(name) for name in settings or self.settings]]
        return chosen[..., [self.methods.index(name) for name in methods]].reshape(-1, len(methods))

    def where(self, kept: Array) -> Self:
        """Return only some of the sets."""
        return replace(self, sets=np.array(self.sets)[kept].tolist(), scores=self.scores[kept])

    def figures(self) -> list[dict[str, Any]]:
        """Return every score, for the saved results."""
        return [
            {"set": name, "setting": setting, "scores": " ".join(f"{score:.4f}" for score in scores)}
            for name, by_setting in zip(self.sets, self.scores, strict=True)
            for setting, scores in zip(self.settings, by_setting, strict=True)
        ]


def listed(options: Options, *patterns: str) -> dict[str, str]:
    """Return the name and the metric of each set in the folder's index that matches a pattern."""
    if not (index := options.data / "data/index.tsv").exists():
        sys.exit(f"bench/run: there is no {index}; name the data folder with --data")
    with index.open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return {
        Path(row["file"]).stem: row["metric"]
        for row in rows
        if any(fnmatch(row["file"], f"sets/{pattern}.npz") for pattern in patterns)
        and options.only in row["file"]
    }


def _as_in_the_paper(folder: Path, name: str, metric: str) -> Data:
    """Where the paper z-scores, it does so to each row and not to each column."""
    data = unscaled(folder, name).under(metric.split()[0])
    return replace(data, X=scale(data.X, axis=1)) if "z-scored" in metric else data


def labelled(share: float, classes: str) -> Draw:
    """Draw a share of the rows: "free"ly, from "all" classes, or from all of a random "half" of them."""

    def draw(data: Data, seed: int) -> Array:
        if classes == "half":
            present = np.unique(data.y[data.y >= 0])
            kept = np.random.default_rng(seed).choice(present, len(present) // 2, replace=False)
            data = replace(data, y=np.where(np.isin(data.y, kept), data.y, -1))
        return data.sparsely_labelled(max(share, 1 / len(data.y)), seed, every_class=classes != "free").y

    return draw


def run(
    sets: Mapping[str, str],
    settings: Mapping[str, Draw],
    methods: Mapping[str, Method],
    score: Callable[[Array, Array], float],
    options: Options,
) -> Trials:
    """Give all methods the same draws, and score the rows whose labels were hidden."""

    def score_set(name: str) -> Array:
        data = _as_in_the_paper(options.data, name, sets[name])
        draws = [[draw(data, seed) for seed in range(options.draws)] for draw in settings.values()]

        def means(label: Callable[[Array], Array]) -> Array:
            scores = [[score(data.y[y < 0], label(y)[y < 0]) for y in setting] for setting in draws]
            return np.asarray(np.mean(scores, axis=1))

        found = np.transpose([means(method(data)) for method in methods.values()])
        print(name, *(f"{value:.3f}" for value in found.mean(axis=0)), file=sys.stderr, flush=True)
        return found

    scores = np.array([isolated(partial(score_set, name)) for name in sets])
    return Trials(list(sets), list(settings), list(methods), scores)

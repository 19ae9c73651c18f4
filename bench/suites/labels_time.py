"""The time to select again under new guidance, and to rate every label of a set."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

import tepui

from ..contenders.learners import AUDIT_OF_GRAPH, AUDIT_OF_ROWS, CLEANLAB
from ..data import Data, blobs, embeddings, uniform
from ..label_sets import read
from ..options import Options
from ..race import Row, race
from ..report import Table, verdict
from ..timing import Contender, Run
from .few_labels import with_wrong_labels
from .guidance import KINDS, draw_guidance

_AUDITED = ("banking77_minilm", "search_snippets", "mnist_test10k", "usps", "optdigits")
_ROWS, _GIVEN, _BUDGET = 100_000, 300, 0.1


def _stripes() -> Data:
    """Return one structureless cluster, which labels or pairs have to cut into 30 classes."""
    data = uniform(_ROWS, 2)
    return replace(data, y=(30 * data.X[:, 0]).astype(int))


def _reselection(kind: str, data: Data) -> Run:
    model = tepui.HDBSCAN("auto", "auto", assign_noise=True, smooth="auto").fit(data.X)
    guidance = draw_guidance(data.y, kind, _GIVEN, wrong=0.1, seed=0)
    return lambda: np.asarray(model.clustering_.hierarchy.clusters(assign_noise=True, **guidance).labels)


def _reselections(options: Options) -> Table:
    sets: dict[str, Callable[[], Data]] = {
        "blobs 100k x 5": partial(blobs, _ROWS, 5),
        "stripes 100k x 2": _stripes,
        "embeddings 100k x 64, smoothed": partial(embeddings, _ROWS, 64),
    }
    rows = [
        Row(f"{kind}, {name}", data, Contender("tepui", partial(_reselection, kind)))
        for name, data in sets.items()
        for kind in KINDS
    ]
    table, results = race("reselection", rows, options)
    if results:
        is_met = all(not result.ours.error and result.ours.seconds < _BUDGET for result in results.values())
        table.notes.append(f"{verdict('Target for the slowest, under 100 ms', is_met)}.")
    return table


def tables(options: Options) -> Iterator[Table]:
    """Yield the two races."""

    def noisy(name: str) -> Data:
        return with_wrong_labels(read(name, options), "random")

    yield _reselections(options)
    starts = {"from its graph": AUDIT_OF_GRAPH, "from its rows": AUDIT_OF_ROWS}
    rows = [
        Row(f"{name}, {start}", partial(noisy, name), ours, [CLEANLAB], 10)
        for name in _AUDITED
        for start, ours in starts.items()
    ]
    yield race("audit-time", rows, options)[0]

"""The sets that learning from labels is measured on, and their split."""

import json
import sys
from collections.abc import Callable, Iterable
from functools import partial

from .data import Data, embedded, stored
from .options import ROOT, Options
from .process import isolated
from .race import load
from .report import Table
from .scores import Scores, mean, tabulate

CACHE = ROOT / "target/bench/cache"
#: The data folder has only the texts of these.
_TO_EMBED = ("search_snippets", "stackoverflow20k", "clinc150")
TEXTS = ("banking77_minilm", *_TO_EMBED)
EMBEDDINGS = (*TEXTS, "usps", "mnist_test10k", "coil20")


def read(name: str, options: Options) -> Data:
    """Return a stored set, or the embeddings of a file of texts."""
    return embedded(options.data, name, CACHE) if name in _TO_EMBED else stored(options.data, name)


def remembered(key: str, measure: Callable[[], Scores]) -> Scores:
    """Return a peer's scores, which are measured once. Delete the cache to measure them again."""
    if not (path := CACHE / "peers" / f"{key}.json").exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(measure()))
    return dict(json.loads(path.read_text()))


def measure_sets(
    sets: Iterable[str], score: Callable[[str, Data], Scores], table: Table, options: Options
) -> dict[str, Scores]:
    """Score each set in a process of its own. The table notes those that are absent."""
    by_set = {}
    for name in sets:
        if (data := load(name, partial(read, name, options), table, options)) is not None:
            by_set[name] = isolated(partial(score, name, data))
            print(table.name, name, *(f"{value:.3f}" for value in by_set[name].values()), file=sys.stderr)
    return by_set


def tabulate_halves(table: Table, by_set: dict[str, Scores], tuning: Iterable[str]) -> Table:
    """Fill a table with each set's scores, their mean, and the means of the tuning sets and of the others."""
    tuned = set(tuning)
    tabulate(table, {f"{name}{'*' * (name in tuned)}": scores for name, scores in by_set.items()})
    for label, is_tuned in (("Tuning sets (*)", True), ("Held-out sets", False)):
        if half := mean(scores for name, scores in by_set.items() if (name in tuned) == is_tuned):
            table.rows.append({"Set": label, **{method: f"{value:.3f}" for method, value in half.items()}})
    return table

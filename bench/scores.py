"""Tables of scores: a row for each data set, and their mean."""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from statistics import fmean

from .data import Data, stored
from .options import Options
from .process import isolated
from .race import load
from .report import Table

#: A score for each method.
Scores = dict[str, float]


def mean(scores: Iterable[Scores]) -> Scores:
    """Average each method's scores."""
    every = list(scores)
    return {method: fmean(one[method] for one in every) for method in every[0]} if every else {}


def score_sets(
    name: str, sets: Iterable[str], score: Callable[[str, Data], Scores], options: Options
) -> tuple[Table, dict[str, Scores]]:
    """Score each stored set, and return the table and the scores by set."""
    table, by_set = Table(name), {}
    for set_name in sets:
        if (data := load(set_name, partial(stored, options.data, set_name), table, options)) is not None:
            by_set[set_name] = isolated(partial(score, set_name, data))
            print(name, set_name, *(f"{value:.3f}" for value in by_set[set_name].values()), file=sys.stderr)
    return tabulate(table, by_set), by_set


def tabulate(table: Table, by_set: dict[str, Scores]) -> Table:
    """Fill a table with each set's scores, and their mean."""
    for label, scores in [*by_set.items(), ("**Mean**", mean(by_set.values()))] if by_set else []:
        table.rows.append({"Set": label, **{method: f"{value:.3f}" for method, value in scores.items()}})
    table.figures = [{"set": set_name, **scores} for set_name, scores in by_set.items()]
    return table

"""SSDPC, tables 2 and 3: its accuracy beside its baselines', and the aligned-ranks test."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import minmax_scale

import tepui

from ..data import Array, Data, unscaled
from ..options import Options
from ..process import isolated
from ..report import Table, verdict
from . import claims, published, ranks, trials
from .claims import Claim, listing
from .constrained import cop_k_means, semi_ap
from .cosc import cosc

#: The mean and the deviation of each method's accuracy.
Accuracies = dict[str, tuple[float, float]]
_METHODS: dict[str, Callable[[Array, Array, int, int], Array]] = {
    "COP-k-means": cop_k_means,
    "COSC": cosc,
    "Semi-AP": semi_ap,
    "SSDPC": lambda X, y, k, _: tepui.SSDPC(k).fit(X, y).labels_,
}
_COLUMNS: dict[str, Callable[[Array], Array]] = {"raw": np.asarray, "min-max": minmax_scale}
#: SSDPC is quick, and is held to a target that a few draws could meet by luck.
_SSDPC_DRAWS = 100


def accuracy(classes: Array, labels: Array) -> float:
    """Count each cluster as its majority class."""
    return float(contingency_matrix(classes, labels).max(axis=0).sum() / len(classes))


def _accuracies(data: Data, prepare: Callable[[Array], Array], draws: int) -> Accuracies:
    X, k, draw = prepare(data.X), len(np.unique(data.y)), trials.labelled(0.1, "free")
    found = {}
    for name, method in _METHODS.items():
        seeds = range(max(draws, _SSDPC_DRAWS) if name == "SSDPC" else draws)
        scores = [accuracy(data.y, method(X, draw(data, seed), k, seed)) for seed in seeds]
        found[name] = float(np.mean(scores)), float(np.std(scores))
    found["Density peaks"] = accuracy(data.y, tepui.DensityPeaks(k).fit(X).labels_), 0
    found["One cluster"] = accuracy(data.y, np.zeros_like(data.y)), 0
    return found


def _accuracy_table(found: dict[str, dict[str, Accuracies]], draws: int) -> Table:
    table = Table(
        "ssdpc-accuracy", notes=[f"{max(draws, _SSDPC_DRAWS)} draws for SSDPC, {draws} for the rest."]
    )
    for name, by_columns in found.items():
        least = None
        if name in published.SETS:
            title, deviation = published.SETS[name]
            printed = dict(zip(published.METHODS, published.TABLES[title][0], strict=True))
            table.rows.append({"Set": name, "Source": "paper", **{m: f"{v:.3f}" for m, v in printed.items()}})
            least = printed["SSDPC"] - deviation
        for columns, scores in by_columns.items():
            cells = {m: f"{mean:.3f}" + (f" ± {sd:.3f}" if sd else "") for m, (mean, sd) in scores.items()}
            target = verdict(f"{least:.3f}", scores["SSDPC"][0] >= least) if least else ""
            table.rows.append({"Set": name, "Source": columns, **cells, "Target": target})
            table.figures.append({"set": name, "columns": columns, **{m: s[0] for m, s in scores.items()}})
    return table


def _claims(found: dict[str, dict[str, Accuracies]]) -> Iterator[Claim]:
    for columns in _COLUMNS:
        scores = [by_columns[columns] for by_columns in found.values()]
        means = np.array([[one[method][0] for method in published.METHODS] for one in scores])
        wins = sum(published.METHODS[best] == "SSDPC" for best in means.argmax(axis=1))
        yield Claim(
            f"SSDPC is the best on every set ({columns})", f"{wins} of {len(means)}", wins == len(means)
        )
        test = ranks.aligned_friedman(ranks.aligned_ranks(means))
        mean_ranks = dict(zip(published.METHODS, test.mean_ranks.tolist(), strict=True))
        yield Claim(
            f"It ranks first, and the methods differ ({columns})",
            f"{listing(mean_ranks, '.1f')}; T = {test.statistic:.2f}, p = {test.p:.2f}",
            mean_ranks["SSDPC"] == min(mean_ranks.values()) and test.p < ranks.ALPHA,
        )
        wins = sum(one["SSDPC"][0] > one["Density peaks"][0] for one in scores)
        yield Claim(
            f"The projection helps density peaks on every set ({columns})",
            f"{wins} of {len(means)}",
            wins == len(means),
        )
    accuracies, aligned = (np.array(table) for table in zip(*published.TABLES.values(), strict=True))
    test, mean = ranks.aligned_friedman(aligned), accuracies[:, -1].mean()
    yield Claim(
        f"Table 3 gives T = {published.T}",
        f"T = {test.statistic:.2f}, p = {test.p:.3e}, from its ranks",
        round(test.statistic, 2) == published.T,
    )
    yield Claim(
        f"SSDPC averages {published.SSDPC_MEAN} in table 2",
        f"Its column averages {mean:.4f}",
        round(mean, 4) == published.SSDPC_MEAN,
    )


def tables(options: Options) -> Iterator[Table]:
    """Yield the accuracies and the claims."""
    found: dict[str, dict[str, Accuracies]] = {}
    for name in trials.listed(options, *published.SETS, "msra*"):
        data = unscaled(options.data, name)
        found[name] = {
            c: isolated(partial(_accuracies, data, how, options.draws)) for c, how in _COLUMNS.items()
        }
    if not found:
        yield Table("ssdpc-accuracy", notes=["Skipped, since the data folder has none of the paper's sets."])
        return
    yield _accuracy_table(found, options.draws)
    yield claims.tabulate("ssdpc-claims", _claims(found))

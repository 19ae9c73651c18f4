"""Topics: the command with no options, and with only a count, against its peers."""

# mypy: disable-error-code="import-not-found, import-untyped"

import csv
import subprocess
import sys
import timeit
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.neighbors import KNeighborsClassifier

import tepui
from tepui.metrics import adjusted_rand_index

from ..contenders.topics import Labellings, Peer, evoc, k_means, leiden, umap_hdbscan
from ..data import Array, Data, embedded, stored
from ..options import ROOT, Options
from ..race import load
from ..report import Table, duration, verdict
from ..scores import Scores, mean

#: The peers take minutes, so their labels are kept here. Delete the folder to run them again.
CACHE = ROOT / "target/bench/cache"
OURS, DOMAINS = "tepui", "clinc150 domains"
PEERS = {"EVoC": evoc, "Leiden": leiden, "UMAP": umap_hdbscan}
#: The first half, which the constants were first chosen on. Three were later revised on all the sets.
TUNED = ("banking77", "search_snippets", "mnist", "coil20")
_LEAD, _LAG, _SPEED = 0.04, 0.05, 3
_TIMED_ROWS = range(10_000, 20_001)


def _domains(folder: Path) -> Data:
    with (folder / "data/text/clinc150.csv").open(newline="") as file:
        domains = [row["domain"] for row in csv.DictReader(file)]
    return replace(embedded(folder, "clinc150", CACHE), y=np.unique(domains, return_inverse=True)[1])


def sources(folder: Path) -> dict[str, Callable[[], Data]]:
    """Return a loader for each set, by name."""
    return {
        "banking77": partial(stored, folder, "banking77_minilm"),
        "search_snippets": partial(embedded, folder, "search_snippets", CACHE),
        "mnist": partial(stored, folder, "mnist_test10k"),
        "coil20": partial(stored, folder, "coil20"),
        "clinc150": partial(embedded, folder, "clinc150", CACHE),
        DOMAINS: partial(_domains, folder),
        "stackoverflow": partial(embedded, folder, "stackoverflow20k", CACHE),
        "usps": partial(stored, folder, "usps"),
    }


def _command(data: Data, *options: str) -> Labellings:
    """Return the columns of clusters that `tepui cluster` writes."""
    with TemporaryDirectory() as folder:
        np.save(rows := Path(folder, "rows.npy"), data.X)
        output = Path(folder, "topics.csv")
        command = [sys.executable, "-m", "tepui", "cluster", str(rows), "-o", str(output), *options]
        subprocess.run(command, check=True, capture_output=True)
        table = np.genfromtxt(output, int, delimiter=",", names=True)
    return {name: table[name] for name in table.dtype.names or () if name.startswith(("cluster", "layer"))}


def _cached(name: str, peer: Peer, data: Data) -> Labellings:
    if not (saved := CACHE / f"{name}.{peer.__name__}.npz").exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        np.savez(saved, allow_pickle=False, **peer(data))
    with np.load(saved) as arrays:
        return dict(arrays)


def _assigned(data: Data, labels: Array) -> Array:
    """Give each noise row the cluster of the nearest row that has one, in the original space."""
    noise, filled = labels < 0, labels.copy()
    if noise.any() and not noise.all():
        model = KNeighborsClassifier(1, metric=data.metric).fit(data.X[~noise], labels[~noise])
        filled[noise] = model.predict(data.X[noise])
    return filled


def _best(data: Data, layers: Labellings) -> Array:
    """Return the layer that agrees best with the classes, which no user would know."""
    return max(layers.values(), key=partial(adjusted_rand_index, data.y))


def _ami(classes: Array, labels: Array) -> float:
    """Return the adjusted mutual information, with all noise as one cluster, since many would be slow."""
    return float(adjusted_mutual_info_score(classes, labels))


def _table(name: str, by_set: dict[str, dict[str, tuple[float, float]]], rivals: list[str]) -> Table:
    """Lay out ARI and AMI, with the means of each half, and judge the ARI against the best of the rivals."""
    ari, ami = (
        {label: {method: pair[at] for method, pair in row.items()} for label, row in by_set.items()}
        for at in (0, 1)
    )
    table, tuned = Table(name), [label for label in by_set if label in TUNED]
    held_out = [label for label in by_set if label not in TUNED]
    lines = {label: [label] for label in tuned} | {"**Mean, first half**": tuned}
    lines |= {label: [label] for label in held_out} | {
        "**Mean, second half**": held_out,
        "**Mean**": [*by_set],
    }
    for line, labels in filter(lambda line: line[1], lines.items()):
        first, second = (mean(scores[label] for label in labels) for scores in (ari, ami))
        table.rows.append({"Set": line, **{key: f"{first[key]:.3f} / {second[key]:.3f}" for key in first}})
    table.figures = [{"set": label, **row} for label, row in by_set.items()]
    if rivals and by_set:
        table.notes = _verdicts(ari, rivals)
    return table


def _verdicts(ari: dict[str, Scores], rivals: list[str]) -> list[str]:
    means = mean(ari.values())
    best = max(rivals, key=means.__getitem__)
    lead = means[OURS] - means[best]
    margins = {label: row[OURS] - max(row[rival] for rival in rivals) for label, row in ari.items()}
    worst = min(margins, key=margins.__getitem__)
    return [
        f"The mean ARI is {lead:+.3f} from that of {best}. {verdict(f'Target +{_LEAD}', lead >= _LEAD)}.",
        f"The worst set is {worst}, {margins[worst]:+.3f} from its best peer. "
        f"{verdict(f'Target -{_LAG}', margins[worst] > -_LAG)}.",
    ]


def _times(sets: dict[str, Data]) -> Table:
    from evoc import EVoC

    table = Table("topics-time")
    for name, data in sets.items():
        models = {OURS: tepui.HDBSCAN("auto", "auto", metric="cosine", smooth=True), "EVoC": EVoC()}
        warm_up = int(not table.rows)
        seconds = {
            method: min(timeit.repeat(partial(model.fit, data.X), number=1, repeat=2 + warm_up)[warm_up:])
            for method, model in models.items()
        }
        ratio, cells = seconds["EVoC"] / seconds[OURS], {key: duration(one) for key, one in seconds.items()}
        target = verdict(f"{_SPEED}x", ratio >= _SPEED)
        table.rows.append(
            {"Set": name, "Rows": f"{len(data.X):,}", **cells, "Ratio": f"{ratio:.2f}x", "Target": target}
        )
        table.figures.append({"set": name, **seconds})
    return table


def tables(options: Options) -> Iterator[Table]:
    """Yield the scores with no options, with noise assigned and left, then with the count, and the times."""
    assigned, left, told, skipped = {}, {}, {}, Table("topics-skipped")
    timed: dict[str, Data] = {}
    for name, source in sources(options.data).items():
        if (rows := load(name, source, skipped, options)) is None:
            continue
        data = rows.cast("float32")

        def scores(labels: Array, data: Data = data) -> tuple[float, float]:
            return adjusted_rand_index(data.y, labels), _ami(data.y, labels)

        counted = _command(data, "--n-clusters", str(len(np.unique(data.y))))["cluster"]
        told[name] = {
            OURS: scores(_assigned(data, counted)),
            "k-means": scores(_cached(name, k_means, data)["labels"]),
        }
        if name != DOMAINS:
            timed |= {name: data} if len(data.X) in _TIMED_ROWS else {}
            ours = _command(data, "--layers")
            peers = {label: _cached(name, peer, data) for label, peer in PEERS.items()}
            found = {OURS: ours["cluster"], **{label: own["labels"] for label, own in peers.items()}}
            found |= {"tepui, best layer": _best(data, ours), "EVoC, best layer": _best(data, peers["EVoC"])}
            left[name] = {method: scores(labels) for method, labels in found.items()}
            assigned[name] = {method: scores(_assigned(data, labels)) for method, labels in found.items()}
        print(name, told[name], assigned.get(name, ""), file=sys.stderr, flush=True)
    yield _table("topics", assigned, [*PEERS])
    yield _table("topics-noise-left", left, [])
    yield _table("topics-count", told, ["k-means"])
    yield _times(timed)
    yield skipped

"""Data bubbles: their agreement with the exact result, their speed, and streams."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

import tepui
from tepui.metrics import adjusted_rand_index

from ..contenders import bubbles as contenders
from ..data import Array, Data, blobs, embeddings, unscaled
from ..options import Options
from ..process import isolated
from ..race import Row, load, race
from ..report import Table, duration, verdict
from ..scores import Scores, tabulate
from ..timing import peak_megabytes

_MIN_SAMPLES = range(50, 201, 10)
_SETS = ("chameleon_t4_8k", "chameleon_t5_8k", "chameleon_t7_10k", "chameleon_t8_8k", "worms_2")
#: The rows of the large file, and those of its sample. Their sizes are in proportion.
_ROWS, _SAMPLE = 100_000_000, 1_000_000


def _against_exact(data: Data, sizes: range, draws: int) -> Scores:
    def labels(X: Array, n_bubbles: int | None = None, rule: str = "cloud") -> Array:
        graph = tepui.DensityGraph(sizes[-1], n_bubbles=n_bubbles, bubble_distance=rule)
        return graph.fit(X).sweep(sizes).labels

    def score(rule: str) -> float:
        # Seeds follow from the rows' content, so a shift draws new ones and leaves the exact result alone.
        found = (labels(data.X + draw, len(data.X) // 10, rule) for draw in range(draws))
        return fmean(adjusted_rand_index(*pair) for one in found for pair in zip(exact, one, strict=True))

    exact = labels(data.X)
    return {"Cloud (default)": score("cloud"), "The paper's equations": score("paper")}


def _agreement(name: str, sets: dict[str, Callable[[], Data]], sizes: range, options: Options) -> Table:
    table, by_set = Table(name), {}
    for set_name, source in sets.items():
        if (data := load(set_name, source, table, options)) is not None:
            draws = 1 if data.X.shape[1] > 2 else 10 if len(data.X) <= 10_000 else 4
            by_set[set_name] = isolated(partial(_against_exact, data, sizes, draws))
    return tabulate(table, by_set)


def _few_dimensions(options: Options) -> Table:
    sets: dict[str, Callable[[], Data]] = {name: partial(unscaled, options.data, name) for name in _SETS}
    sets |= {f"blobs 50k x {dim}": partial(blobs, 50_000, dim) for dim in (2, 5)}
    table = _agreement("bubble-agreement", sets, _MIN_SAMPLES, options)
    if scores := [figure["Cloud (default)"] for figure in table.figures]:
        table.notes += [
            f"The mean over the sets. {verdict('Target 0.90', fmean(scores) >= 0.9)}.",
            f"Each set by itself: {sum(score >= 0.9 for score in scores)} of {len(scores)} reach 0.90.",
        ]
    return table


def _many_dimensions(options: Options) -> Table:
    sets: dict[str, Callable[[], Data]] = {
        name: partial(unscaled, options.data, name) for name in ("optdigits", "usps", "banking77_minilm")
    }
    sets["embeddings 20k x 128"] = partial(embeddings, 20_000, 128)
    return _agreement("bubble-dimensions", sets, range(10, 51, 10), options)


def _automatic_scores(data: Data) -> Scores:
    """Score by ARI without the noise rows; for rows of one group, by whether there is one cluster."""

    def score(model: tepui.HDBSCAN) -> float:
        labels, inside = model.fit(data.X).labels_, data.y >= 0
        has_groups = data.y.max() > 0
        return adjusted_rand_index(data.y[inside], labels[inside]) if has_groups else model.n_clusters_ == 1

    return {
        "Exact": score(tepui.HDBSCAN("auto")),
        **{f"{count:,} bubbles": score(tepui.BubbleHDBSCAN(n_bubbles=count)) for count in (10_000, 2000)},
    }


def _one_group(distribution: str, dim: int) -> Data:
    return Data(getattr(np.random.default_rng(0), distribution)(size=(100_000, dim)), np.zeros(100_000, int))


def _automatic(options: Options) -> Table:
    sets = {f"blobs 100k x {dim}": partial(blobs, 100_000, dim) for dim in (2, 3, 10)}
    sets |= {"blobs 50k x 20": partial(blobs, 50_000, 20), "normal x 8": partial(_one_group, "normal", 8)}
    sets |= {f"blobs 150k x {dim}, held out": partial(blobs, 150_000, dim) for dim in (4, 7, 14)}
    sets["blobs 40k x 32, held out"] = partial(blobs, 40_000, 32)
    sets["Laplace x 6, held out"] = partial(_one_group, "laplace", 6)
    table = Table("bubble-automatic")
    loaded = ((name, load(name, source, table, options)) for name, source in sets.items())
    return tabulate(
        table, {name: isolated(partial(_automatic_scores, data)) for name, data in loaded if data}
    )


def _birch(options: Options) -> Table:
    five, table = partial(blobs, 200_000, 5), Table("bubble-birch")
    if (data := load("summarising blobs 200k x 5", five, table, options)) is None:
        return table
    count = isolated(partial(contenders.birch_summaries, data))
    witnesses = [contenders.BIRCH_TREE, contenders.whole_fit(count)]
    row = Row(
        "summarising blobs 200k x 5", five, contenders.summarise(count), [contenders.BIRCH], 100, witnesses
    )
    table = race(table.name, [row], options)[0]
    table.notes.append(f"Both make {count:,} summaries.")
    return table


def _in_batches(data: Data, order: str, n_batches: int) -> dict[str, str]:
    rows = data.X[np.argsort(data.X[:, 0])] if order == "sorted by a column" else data.X
    sizes = (500, 100)
    exact = tepui.HDBSCAN(*sizes).fit(rows).labels_
    whole = adjusted_rand_index(exact, tepui.BubbleHDBSCAN(*sizes).fit(rows).labels_)
    model, start = tepui.BubbleHDBSCAN(*sizes), time.perf_counter()
    for batch in np.array_split(rows, n_batches):
        model.partial_fit(batch)
    seconds, batched = time.perf_counter() - start, adjusted_rand_index(exact, model.predict(rows))
    return {
        "Order": order,
        "One fit": f"{whole:.3f}",
        "Batches": f"{batched:.3f}",
        "Target": verdict("within 0.05", batched >= whole - 0.05),
        "Time of all batches": duration(seconds),
    }


def _batches(options: Options) -> Table:
    table = Table("bubble-batches")
    for dim, order in [(2, "random"), (3, "random"), (3, "sorted by a column")]:
        name = f"20 batches, blobs 200k x {dim}"
        if (data := load(name, partial(blobs, 200_000, dim), table, options)) is not None:
            table.rows.append({"Rows": name, **isolated(partial(_in_batches, data, order, 20))})
    return table


def _drifting() -> list[dict[str, str]]:
    """Of three groups in noise, one stays, one stops after 2M rows, and one starts after 1M."""
    rng, centres, lines = np.random.default_rng(0), np.array([[20.0, 20], [50, 70], [80, 30]]), []
    model = tepui.BubbleHDBSCAN(5000, 200, n_bubbles=2000, half_life=100_000)
    for batch in range(1, 81):
        rows = centres[rng.choice([0] + [1] * (batch <= 40) + [2] * (batch > 20), 50_000)]
        rows += 2 * rng.standard_normal(rows.shape)
        rows[::10] = rng.uniform(0, 100, (5000, 2))
        numbers = model.partial_fit(rows).predict(centres)
        if batch in (10, 20, 21, 40, 44, 48, 60, 80):
            found = {"Clusters": ", ".join(map(str, sorted(model.cluster_numbers_)))}
            found |= dict(zip(("Stays", "Stops at 2M", "Starts at 1M"), map(str, numbers), strict=True))
            lines.append(
                {"Rows": f"{model.n_samples_seen_:,}", **found, "Peak MB": f"{peak_megabytes():.0f}"}
            )
    return lines


def _write_blobs(path: Path) -> None:
    """Write rows of the same groups as the sample, which comes first, a million at a time."""
    sample, rng = blobs(_SAMPLE, 3), np.random.default_rng(1)
    groups = [sample.X[sample.y == group] for group in range(sample.y.max() + 1)]
    centres = np.array([rows.mean(axis=0) for rows in groups])[sample.y]
    deviations = np.array([rows.std(axis=0).mean() for rows in groups])[sample.y, None]
    with path.open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (_ROWS, 3)}
        np.lib.format.write_array_header_1_0(file, header)
        file.write(sample.X)
        for _ in range(_ROWS // _SAMPLE - 1):
            rows = centres + deviations * rng.standard_normal(centres.shape)
            rows[sample.y < 0] = rng.uniform(0, 100, (int(np.sum(sample.y < 0)), 3))
            file.write(rows)


def _large_file() -> dict[str, str]:
    folder = Path(tempfile.mkdtemp())  # It goes with the process's scratch folder.
    source, output = folder / "rows.npy", folder / "clusters.npy"
    isolated(partial(_write_blobs, source))
    sizes = [f"--min-cluster-size={_ROWS // 1000}", f"--min-samples={_ROWS // 100_000}"]
    command = [sys.executable, "-m", "tepui", "cluster", str(source), "--bubbles=100000", "-o", str(output)]
    start, process = time.perf_counter(), subprocess.Popen([*command, *sizes])
    _, status, usage = os.wait4(process.pid, 0)
    seconds, megabytes = time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6
    if status:
        raise RuntimeError("tepui cluster failed")
    exact = tepui.HDBSCAN(_SAMPLE // 1000, _SAMPLE // 100_000).fit(blobs(_SAMPLE, 3).X).labels_
    score = adjusted_rand_index(exact, np.load(output, "r")[:_SAMPLE, -3].astype(int))
    return {
        "Time": f"{duration(seconds)}, {verdict('under 120 s', seconds < 120)}",
        "Processor time": duration(usage.ru_utime + usage.ru_stime),
        "Peak memory": f"{megabytes:.0f} MB, {verdict('under 1 GB', megabytes < 1000)}",
        "ARI on the sample": f"{score:.3f}, {verdict('at least 0.90', score >= 0.9)}",
    }


def tables(options: Options) -> Iterator[Table]:
    """Yield the tables."""
    yield _few_dimensions(options)
    yield _many_dimensions(options)
    yield _automatic(options)
    yield _birch(options)
    yield _batches(options)
    yield Table("bubble-drift", isolated(_drifting) if options.only in "drift" else [])
    yield Table("bubble-file", [isolated(_large_file)] if options.only in "100M file" else [])

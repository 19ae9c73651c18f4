"""On a GPU: the whole fit against cuhc's, and against PyTorch's exact neighbour search alone."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace

import numpy as np

from ..contenders.gpu import CUHC, TORCH, fit_on
from ..data import Data, blobs, embeddings, stored, uniform
from ..options import Options
from ..race import deviation, load
from ..report import Table, duration, verdict
from ..timing import measure

#: Beyond this many products the processors would take minutes, and are left out.
_CPU_PRODUCTS = 2e13
_SECONDS = {(100_000, 384): 0.5, (1_000_000, 768): 15}
_RATIOS = {CUHC: 2, TORCH: 1}


def _near_duplicates(data: Data) -> Data:
    """Make a third of the rows into 20 piles whose members differ in their last few bits."""
    rng, X = np.random.default_rng(1), data.X.copy()
    X[::3] = X[rng.integers(20, size=len(X[::3]))] * (1 + 1e-6 * rng.standard_normal(X[::3].shape))
    return replace(data, X=X)


def tables(options: Options) -> Iterator[Table]:
    """Yield the race, and the awkward rows, which peers in float32 could not get right."""
    usual: dict[str, Callable[[], Data]] = {
        "banking77, 13k x 384, cosine": lambda: stored(options.data, "banking77_minilm").cast("float32"),
        "MNIST, 10k x 784": lambda: stored(options.data, "mnist_test10k").cast("float32"),
        "generated embeddings, 100k x 64": lambda: embeddings(100_000, 64).cast("float32"),
        "generated embeddings, 100k x 384": lambda: embeddings(100_000, 384).cast("float32"),
        "blobs, 100k x 128": lambda: blobs(100_000, 128).cast("float32"),
        "uniform, 100k x 256": lambda: uniform(100_000, 256).cast("float32"),
        "generated embeddings, 1M x 768": lambda: embeddings(1_000_000, 768).cast("float32"),
    }
    awkward: dict[str, Callable[[], Data]] = {
        "near-duplicates, 50k x 384": lambda: _near_duplicates(embeddings(50_000, 384)),
        "offset by 1e9, 50k x 384": lambda: Data(embeddings(50_000, 384).X + 1e9),
    }
    table = Table("gpu")
    for name, make in (usual | awkward).items():
        if (data := load(name, make, table, options)) is not None:
            _race(table, name, data, options.limit if name in usual else None)
            print(" | ".join(table.rows[-1].values()), file=sys.stderr, flush=True)
    query = ["nvidia-smi", "--id=0", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    card, driver = subprocess.run(query, capture_output=True, text=True, check=True).stdout.split(",")
    table.notes.append(f"The card is an {card}, with driver {driver.strip()}.")
    yield table


def _race(table: Table, name: str, data: Data, limit: float | None) -> None:
    ours, expected = measure(fit_on("cuda"), data, None)
    if expected is None:
        raise RuntimeError(ours.error)
    cells, timings = {"Row": name, "GPU": duration(ours.seconds), "Target": "", "CPU": "", "Auto": ""}, [ours]
    if most := _SECONDS.get(data.X.shape):
        cells["Target"] = verdict(f"{most:g} s", ours.seconds < most)
    if len(data.X) * data.X.size <= _CPU_PRODUCTS:
        for column, device in (("CPU", "cpu"), ("Auto", "auto")):
            other, evidence = measure(fit_on(device), data, None)
            other.agrees = evidence is not None and np.array_equal(evidence, expected)
            cells[column] = f"{duration(other.seconds)}, {'identical' if other.agrees else '**differs**'}"
            timings.append(other)
    for peer, target in _RATIOS.items() if limit else ():
        theirs, evidence = measure(peer, data, limit)
        ratio, over = theirs.seconds / ours.seconds, "> " * theirs.stopped
        if evidence is not None:
            theirs.deviation = deviation(expected[: len(evidence)], evidence)
        result = f"{over}{duration(theirs.seconds)}, {over}{ratio:.2f}x"
        cells[f"{peer.name} (target {target}x)"] = theirs.error or result + " **missed**" * (ratio < target)
        timings.append(theirs)
    table.rows.append(cells)
    table.figures.append({"row": name, "timings": list(map(asdict, timings))})

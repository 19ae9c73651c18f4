"""How a whole fit gains from more threads, up to all that the machine has."""

import sys
from collections.abc import Iterator
from functools import partial

from ..data import blobs, embeddings
from ..options import Options
from ..phases import best_stages
from ..process import isolated
from ..race import load
from ..report import Table, duration


def tables(options: Options) -> Iterator[Table]:
    """Yield the time at each power of two, and its gain over one thread."""
    sets = {
        "kd-tree: blobs, 1M x 2": lambda: blobs(1_000_000, 2),
        "kd-tree: blobs, 200k x 5": lambda: blobs(200_000, 5),
        "blobs, 50k x 16": lambda: blobs(50_000, 16),
        "tiles: generated embeddings, 50k x 384": lambda: embeddings(50_000, 384),
    }
    table, counts = Table("scaling"), [1 << power for power in range(options.threads.bit_length())]
    for name, make in sets.items():
        if (data := load(name, make, table, options)) is None:
            continue
        stages = {threads: isolated(partial(best_stages, data, threads)) for threads in counts}
        seconds = {threads: each["all"] / 1000 for threads, each in stages.items()}
        cells = {
            f"{threads}": f"{duration(time)}, {seconds[1] / time:.1f}x" for threads, time in seconds.items()
        }
        table.rows.append({"Row, by threads": name, **cells})
        table.figures.append({"row": name, "ms by threads": stages})
        print(" | ".join(table.rows[-1].values()), file=sys.stderr, flush=True)
    yield table

"""Many dimensions: the whole fit against faiss's exact neighbour search alone."""

from collections.abc import Iterator

from ..contenders.trees import FAISS, FIT_BY_CORES
from ..data import embeddings, stored
from ..options import Options
from ..phases import phases
from ..race import Row, race
from ..report import Table


def wide_rows(options: Options) -> list[Row]:
    """Return the races."""
    sets = {
        "banking77, 13k x 384, cosine": lambda: stored(options.data, "banking77_minilm"),
        "MNIST, 10k x 784": lambda: stored(options.data, "mnist_test10k"),
        "generated embeddings, 50k x 384": lambda: embeddings(50_000, 384),
    }
    return [Row(name, data, FIT_BY_CORES, [FAISS], 8) for name, data in sets.items()]


def tables(options: Options) -> Iterator[Table]:
    """Yield the race and the stages."""
    rows = wide_rows(options)
    yield race("many", rows, options)[0]
    yield phases("many-phases", rows, options)

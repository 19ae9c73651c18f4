"""The headline races again, to be run on a processor that has neither AVX-512 nor VNNI."""

from collections.abc import Iterator

from ..options import Options
from ..race import race
from ..report import Table
from .few import large_rows
from .many import wide_rows
from .million import race_topics
from .other import SWEEP


def tables(options: Options) -> Iterator[Table]:
    """Yield the exact fits, and the topics."""
    yield race("avx2", [*large_rows(options), *wide_rows(options), SWEEP], options)[0]
    if options.only in "topics":
        yield race_topics("avx2-million", options.data)

"""The command line."""

import argparse
import os
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SUITES = (
    "few",
    "many",
    "other",
    "grid",
    "inputs",
    "awkward",
    "topics",
    "bubbles",
    "dask",
    "explorer",
    "breadth",
    "quality",
    "defaults",
    "guidance",
    "few-labels",
    "labels-time",
    "mixed",
    "tables-time",
    "outliers",
    "outliers-time",
    "new-rows",
)
#: Suites for a machine with a GPU, many cores, 20 GB of memory or no AVX-512, which run only when named.
LARGE = ("gpu", "scaling", "million", "avx2")
#: The papers' experiments, which run only when named.
PAPERS = ("unified-classes", "unified-clusters", "unified-time", "ssdpc", "core-ssg", "core-ssg-time")


@dataclass(frozen=True)
class Options:
    """What to run, and how."""

    suites: list[str]
    data: Path
    results: Path
    threads: int
    limit: float
    draws: int
    only: str
    write_docs: bool
    docs_only: bool
    no_build: bool


def parse() -> Options:
    """Read the options of this process."""
    parser = argparse.ArgumentParser("bench/run", description="Race tepui against its peers.")
    add, cores = parser.add_argument, len(os.sched_getaffinity(0))
    choices = f"{', '.join(SUITES)} (default: all of these), or {', '.join(LARGE + PAPERS)}"
    add("suites", nargs="*", metavar="SUITE", help=choices)
    add("--data", type=Path, default=ROOT.parent / "shared", help="holds data/index.tsv (default: ../shared)")
    add("--results", type=Path, default=ROOT / "bench/results", help="for the JSON (default: bench/results)")
    add("--threads", type=int, default=cores, help="for every contender (default: all cores)")
    add("--limit", type=float, default=120, help="the seconds that one run of a peer may take (default: 120)")
    add("--draws", type=int, default=15, help="of labels, in the papers' experiments (default: 15)")
    add("--only", default="", metavar="TEXT", help="run only rows whose name holds this, and save nothing")
    add("--write-docs", action="store_true", help="then refresh the pages in docs/ from the saved results")
    add("--docs-only", action="store_true", help="refresh those pages, and run nothing")
    add("--no-build", action="store_true", help="use the wheel and the peers that are installed")
    options = Options(**vars(parser.parse_args()))
    if unknown := set(options.suites) - {*SUITES, *LARGE, *PAPERS}:
        parser.error(f"there is no suite {min(unknown)!r}; choose from {', '.join(SUITES + LARGE + PAPERS)}")
    if options.draws < 1:
        parser.error("--draws must be at least 1")
    if not 1 <= options.threads <= cores:
        parser.error(f"--threads must be from 1 to {cores}")
    return options

"""Run the suites, print their tables, and save them."""

import importlib
import time
from functools import partial

from . import docs, machine, report
from .options import PAPERS, SUITES, Options, parse
from .process import isolated


def run_suite(name: str, options: Options) -> None:
    """Run one suite. It is imported only now, since libraries read their thread count as they load."""
    folder = "papers" if name in PAPERS else "suites"
    suite = importlib.import_module(f"{__package__}.{folder}.{name.replace('-', '_')}")
    start, tables = time.monotonic(), []
    for table in suite.tables(options):
        tables.append(table)
        if table.rows or table.notes:
            print(f"\n## {table.name}\n\n{table.markdown()}\n", flush=True)
    setting = f"`bench/run {name}` took {time.monotonic() - start:.0f} s. {machine.describe()}"
    print(setting, flush=True)
    if not options.only:
        report.save(options.results / f"{name}.json", setting, tables)


def main() -> None:
    """Do what the command line asks."""
    options = parse()
    if not options.docs_only:
        machine.confine(options.threads)
        for name in options.suites or SUITES:
            # A suite that computes leaves threads behind, and the next suite's forks would hang on them.
            isolated(partial(run_suite, name, options))
    if options.write_docs or options.docs_only:
        docs.refresh(options.results)


main()

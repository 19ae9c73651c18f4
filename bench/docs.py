"""Refresh the pages in docs/ from the saved results.

What stands between `<!-- bench NAME -->` and `<!-- end -->` is replaced by the table of that name, or for
`SUITE-setting` by the suite's duration, hardware and versions.
"""

import re
from pathlib import Path

from . import report
from .options import ROOT

_PAGES = ("performance.md", "quality.md", "papers.md")
_BLOCK = re.compile(r"<!-- bench (\S+) -->\n.*?<!-- end -->", re.DOTALL)


def refresh(results: Path) -> None:
    """Rewrite every block that has a saved result, and the pictures."""
    # Not at the top, since they load NumPy, which must wait until the thread count is set.
    from . import plot
    from .papers.pictures import PICTURES

    blocks = {}
    for path in results.glob("*.json"):
        blocks[f"{path.stem}-setting"], tables = report.load(path)
        for table in tables:
            blocks[table.name] = table.markdown()
            if table.name == "growth" and table.figures:
                plot.growth(table, ROOT / "docs/growth.svg")
            if table.name == "guidance" and table.figures:
                plot.guidance(table, ROOT / "docs/guidance.svg")
            if table.name == "million-graph" and table.figures:
                plot.recall(table, ROOT / "docs/recall.svg")
            if table.name in PICTURES and table.figures:
                plot.save(PICTURES[table.name](table.figures), ROOT / f"docs/papers/{table.name}.svg")

    def filled(block: re.Match[str]) -> str:
        name = block[1]
        return f"<!-- bench {name} -->\n\n{blocks[name]}\n\n<!-- end -->" if name in blocks else block[0]

    for name in _PAGES:
        page = ROOT / "docs" / name
        page.write_text(_BLOCK.sub(filled, page.read_text()))

"""Tables, as Markdown and as JSON."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Table:
    """Rows of cells by column name, lines to go beneath them, and the figures behind both."""

    name: str
    rows: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    figures: list[dict[str, Any]] = field(default_factory=list)

    def markdown(self) -> str:
        """Lay the table out, without its empty columns."""
        names = dict.fromkeys(name for row in self.rows for name in row)
        columns = [name for name in names if any(row.get(name) for row in self.rows)]
        lines = [columns, ["---"] * len(columns), *([row.get(c, "") for c in columns] for row in self.rows)]
        grid = "\n".join(f"| {' | '.join(line)} |" for line in lines if line)
        return "\n\n".join(filter(None, [grid, "\n".join(f"- {note}" for note in self.notes)]))


def verdict(target: str, met: bool) -> str:
    """Say whether a target is met."""
    return f"{target}: {'met' if met else '**missed**'}"


def duration(seconds: float) -> str:
    """Format a time to three digits."""
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def save(path: Path, setting: str, tables: list[Table]) -> None:
    """Write a suite's results."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"setting": setting, "tables": list(map(asdict, tables))}, indent=1) + "\n")


def load(path: Path) -> tuple[str, list[Table]]:
    """Read what `save` wrote."""
    saved = json.loads(path.read_text())
    return saved["setting"], [Table(**table) for table in saved["tables"]]

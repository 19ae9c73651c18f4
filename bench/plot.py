"""The pictures of time against rows and against recall, and of quality against the amount of guidance."""

from collections import defaultdict
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from .report import Table


def growth(table: Table, path: Path) -> None:
    """Draw a line for each contender, through the sizes that it finished."""
    lines: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for race in table.figures:
        for timing in (race["ours"], *race["peers"]):
            if not timing["stopped"] and not timing["error"]:
                lines[timing["name"]].append((race["n"], timing["seconds"]))
    figure = Figure(figsize=(6, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, points in lines.items():
        axes.loglog(*zip(*points, strict=True), marker="o", label=name, lw=2.5 if name == "tepui" else 1)
    axes.set(xlabel="Rows (blobs, 2 columns)", ylabel="Seconds")
    axes.grid(alpha=0.3)
    axes.legend()
    save(figure, path)


def recall(table: Table, path: Path) -> None:
    """Draw a line for each search, through its settings."""
    figure = Figure(figsize=(6, 3.8), layout="constrained")
    axes = figure.subplots()
    for name in dict.fromkeys(point["name"] for point in table.figures):
        points = [(point["recall"], point["seconds"]) for point in table.figures if point["name"] == name]
        axes.semilogy(*zip(*points, strict=True), marker="o", ms=10 if name == "tepui" else 5, label=name)
    axes.set(xlabel="Recall of the 15 nearest", ylabel="Seconds for the graph of 200,000 rows")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3, which="both")
    axes.legend()
    save(figure, path)


def guidance(table: Table, path: Path) -> None:
    """Draw a panel for each kind of guidance, with a line for each criterion."""
    figure = Figure(figsize=(8, 3), layout="constrained")
    kinds = list(dict.fromkeys(line["kind"] for line in table.figures))
    panels = dict(zip(kinds, figure.subplots(1, len(kinds), sharey=True), strict=True))
    for line in table.figures:
        axes, width = panels[line["kind"]], 2.5 if line["curve"] == "auto" else 1
        axes.semilogx(*zip(*line["points"], strict=True), marker="o", label=line["curve"], lw=width)
    for kind, axes in panels.items():
        axes.axhline(table.figures[0]["unguided"], color="grey", ls=":", label="unguided")
        axes.set(xlabel=kind.capitalize())
        axes.xaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.3)
    panels[kinds[0]].set(ylabel="Mean ARI")
    panels[kinds[1]].legend()
    save(figure, path)


def save(figure: Figure, path: Path) -> None:
    """Write an SVG that is small, and the same for the same results."""
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "tepui"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})

"""The short summary that a fitted model shows in a notebook."""

from html import escape
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._bubbles import approximation, masses_as_rows
from ._classification import Classification
from ._clustering import Clustering
from ._hierarchy import Hierarchy
from ._labels import encode
from ._palette import colours_of, shortened
from ._peaks import Peaks
from ._result import Result
from ._sweep import Sweep
from ._types import Codes, Floats

_LINES, _CLASSES = 8, 3


class _Summary(NamedTuple):
    facts: list[str]
    #: The cells of the table's first lines, by heading.
    columns: dict[str, list[str]]
    #: The colour of each of those lines, if they have any.
    colours: list[str]
    n_lines: int


def summary(result: Result[Any], title: str, numbers: Codes | None = None) -> str:
    """Return HTML with no script or style sheet, so that it suits any theme. All text is escaped here.

    `numbers` are the lasting ones of its clusters.
    """
    facts, columns, colours, n_lines = _summary(result, numbers)
    if graph := getattr(result._core, "graph", None):
        masses = masses_as_rows(graph)
        n_rows = graph.n_rows if masses is None else round(masses.sum())
        facts = [_count(n_rows, "row"), *facts, *approximation(graph)]
    lines = ["".join(f"<th>{escape(heading)}</th>" for heading in columns)]
    for at, cells in enumerate(zip(*columns.values(), strict=True)):
        texts = [escape(cell) for cell in cells]
        texts[0] += f' <span style="color:{colours[at]}">&#9679;</span>' if colours else ""
        lines.append("".join(f"<td>{text}</td>" for text in texts))
    table = f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>" if n_lines else ""
    rest = f"<p>and {n_lines - _LINES:,} more</p>" if n_lines > _LINES else ""
    head = f"<p><b>{escape(title)}</b><br>{escape(' · '.join(facts))}</p>"
    # The classes keep MathJax from reading dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{head}{table}{rest}</div>'


def _summary(result: Result[Any], numbers: Codes | None) -> _Summary:
    if isinstance(result, Clustering):
        return _of_clustering(result, numbers)
    if isinstance(result, Classification):
        return _of_classification(result)
    if isinstance(result, Sweep):
        return _of_sweep(result)
    if isinstance(result, Peaks):
        numbers = np.arange(len(result.centres), dtype=np.int32) if numbers is None else numbers
        found, centres = _of_labels(result.labels, numbers), result.centres[:_LINES]
        found.columns["centre row"] = [str(row) for row in centres]
        found.columns["density"] = [_figure(value) for value in result.densities[centres]]
        found.columns["delta"] = [_figure(value) for value in result.deltas[centres]]
        return found
    return _Summary(_settings(result) if isinstance(result, Hierarchy) else [], {}, [], 0)


def _settings(tree: Hierarchy) -> list[str]:
    return [f"min_samples={tree.min_samples}", f"min_cluster_size={tree.min_cluster_size}"]


def _count(n: int, noun: str, plural: str = "s") -> str:
    return f"{n:,} {noun}{plural * (n != 1)}"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 1e3 <= value < 1e12 else f"{value:.3g}"


def _sizes(sizes: NDArray[Any], total: float) -> dict[str, list[str]]:
    return {"rows": [f"{size:,.0f}" for size in sizes], "share": [f"{size / total:.1%}" for size in sizes]}


def _of_labels(labels: Codes, numbers: NDArray[Any], masses: Floats | None = None) -> _Summary:
    sizes, shown = np.bincount(labels + 1, masses, len(numbers) + 1), numbers[:_LINES]
    columns = {"cluster": [str(number) for number in shown], **_sizes(sizes[1 : _LINES + 1], sizes.sum())}
    facts = [_count(len(numbers), "cluster"), f"{sizes[0] / sizes.sum():.1%} noise"]
    return _Summary(facts, columns, colours_of(shown), len(numbers))


def _of_clustering(clustering: Clustering, numbers: Codes | None) -> _Summary:
    names, tree = np.arange(clustering.n_clusters) if numbers is None else numbers, clustering.hierarchy
    found = _of_labels(clustering.labels, names, masses_as_rows(clustering._core.graph))
    found.facts.extend(_settings(tree))
    if (clustering.nodes >= 0).all():
        found.columns["stability"] = [_figure(value) for value in clustering.stabilities[:_LINES]]
    if any(clustering.classes):
        found.columns["known classes"] = [_known(counts) for counts in clustering.classes[:_LINES]]
    return found


def _known(counts: dict[Any, float]) -> str:
    names = [f"{shortened(name)} ({n:,.10g})" for name, n in list(counts.items())[:_CLASSES]]
    return ", ".join(names + ["…"] * (len(counts) > _CLASSES))


def _of_classification(classification: Classification) -> _Summary:
    codes, classes = encode(classification.labels, classification._context.unknown)
    sizes = np.bincount(codes + 1)
    shown = np.argsort(-sizes[1:], kind="stable")[:_LINES].tolist()
    columns = {
        "class": [shortened(classes[code]) for code in shown],
        **_sizes(sizes[1:][shown], len(codes)),
        "mean confidence": [f"{classification.confidences[codes == code].mean():.2f}" for code in shown],
    }
    facts = [_count(len(classes), "class", "es"), f"{sizes[0] / len(codes):.1%} unknown"]
    return _Summary(facts, columns, np.take(colours_of(classes), shown).tolist(), len(classes))


def _of_sweep(sweep: Sweep) -> _Summary:
    shown = sorted({sweep.best, *sweep.representatives.tolist()})
    columns = {
        "min_samples": [f"{sweep.min_samples[at]}{' (best)' * (at == sweep.best)}" for at in shown],
        "clusters": [f"{n:,}" for n in sweep.n_clusters[shown]],
        "noise": [f"{share:.1%}" for share in sweep.noise[shown]],
        "score": [f"{score:.3f}" for score in sweep.scores[shown]],
    }
    return _Summary(
        [f"{_count(len(sweep.scores), 'setting')}, of which these are typical"], columns, [], len(shown)
    )

"""The colours of clusters and classes, in plots and in notebooks."""

from ._types import Classes

#: Paul Tol's "muted" scheme, whose colours stay apart under the common kinds of colour blindness.
COLOURS = ("#332288", "#88CCEE", "#44AA99", "#117733", "#999933", "#DDCC77", "#CC6677", "#882255", "#AA4499")
NOISE = "#CCCCCC"


def colour_of(label: int) -> str:
    """Return the colour of a cluster. The colours repeat."""
    return NOISE if label < 0 else COLOURS[label % len(COLOURS)]


def colours_of(groups: Classes) -> list[str]:
    """Colour numbered groups by their numbers, so that they match in every plot, and others in turn."""
    numbered = groups.dtype.kind in "iu" and (groups >= 0).all()
    return [colour_of(label) for label in (groups.tolist() if numbered else range(len(groups)))]


def shortened(name: object, most: int = 32) -> str:
    """Return a caller's name as one short line of printable characters."""
    line = "".join(letter if letter.isprintable() else " " for letter in str(name)[: most + 1])
    return line if len(line) <= most else f"{line[: most - 1]}…"

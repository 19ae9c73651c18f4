"""Tables of numbers and categories, generated and real, with their classes."""

from pathlib import Path

import numpy as np
import pandas as pd

from .data import Array

Labelled = tuple[pd.DataFrame, Array]
_LETTERS = np.array(list("abcdef"))


def segments(seed: int, n: int | None = None) -> Labelled:
    """Return 3 to 6 overlapping segments in 2 to 6 numbers and 3 to 8 categories, beside some idle columns.

    Each segment favours one category of each column, and has its own mean of each number. Every third number
    is skewed.
    """
    rng = np.random.default_rng(seed)
    count, drawn = int(rng.integers(3, 7)), int(rng.choice([600, 2000, 5000]))
    n = n or drawn
    y = rng.choice(count, n, p=rng.dirichlet(np.full(count, 8.0)))
    n_numbers, n_categories = int(rng.integers(2, 7)), int(rng.integers(3, 9))
    apart, purity = rng.uniform(1.2, 2.5), rng.uniform(0.6, 0.9)
    columns = {}
    for at in range(n_numbers):
        values = rng.normal(0, apart, count)[y] + rng.normal(size=n)
        columns[f"n{at}"] = (np.exp(values / 4) if at % 3 == 2 else values) * 10.0 ** rng.integers(0, 4)
    for at in range(n_categories):
        levels = int(rng.integers(2, 6))
        favoured = rng.integers(0, levels, count)
        columns[f"c{at}"] = _LETTERS[
            np.where(rng.random(n) < purity, favoured[y], rng.integers(0, levels, n))
        ]
    columns |= {f"u{at}": rng.normal(size=n) for at in range(rng.integers(0, 3))}
    columns |= {
        f"z{at}": _LETTERS[rng.integers(0, rng.integers(2, 6), n)] for at in range(rng.integers(0, 4))
    }
    return pd.DataFrame(columns), y


def awkward_segments(seed: int) -> Labelled:
    """Return segments that break the assumptions of latent classes.

    Each has its own tilted cloud with heavy tails. Half of the categories are cut from a number, and one
    repeats another.
    """
    rng = np.random.default_rng(seed)
    count, n, width = int(rng.integers(3, 7)), int(rng.choice([600, 2000, 5000])), int(rng.integers(3, 7))
    y = rng.choice(count, n, p=rng.dirichlet(np.full(count, 4.0)))
    tilts = rng.normal(0, 1 / np.sqrt(width), (count, width, width)) * rng.uniform(0.6, 1.4, (count, 1, 1))
    numbers = rng.normal(0, 2, (count, width))[y] + np.einsum(
        "rij,rj->ri", tilts[y], rng.standard_t(6, (n, width))
    )
    columns = {f"n{at}": numbers[:, at] * 10.0 ** rng.integers(0, 4) for at in range(width)}
    for at in range(3):
        shares = rng.dirichlet(np.full(4, 0.4), count).cumsum(axis=1)
        columns[f"c{at}"] = _LETTERS[(rng.random((n, 1)) > shares[y]).sum(axis=1)]
        blurred = numbers[:, at] + rng.normal(size=n)
        columns[f"cut{at}"] = _LETTERS[np.searchsorted(np.quantile(blurred, [1 / 3, 2 / 3]), blurred)]
    columns["again"] = np.where(rng.random(n) < 0.8, columns["c0"], "f")
    return pd.DataFrame(columns), y


def penguins(folder: Path) -> Labelled:
    """Return the complete rows of the Palmer penguins, and their species."""
    table = pd.read_csv(folder / "data/tables/penguins.csv").dropna()
    return table.drop(columns="species"), pd.factorize(table["species"])[0]


def credit_approval(folder: Path) -> Labelled:
    """Return applications for credit, and whether each was approved."""
    with np.load(folder / "data/sets/credit_approval.npz") as stored:
        table, y = pd.DataFrame(stored["X"].astype(float)), stored["y"]
    return table.astype(dict.fromkeys([0, 3, 4, 5, 6, 8, 9, 11, 12], "category")).add_prefix("a"), y


def house_votes(folder: Path) -> Labelled:
    """Return votes in Congress, where not voting is a third category, and each member's party."""
    with np.load(folder / "data/sets/house_votes.npz") as stored:
        return pd.DataFrame(stored["X"].astype(float)).astype("category").add_prefix("vote"), stored["y"]


def hepatitis(folder: Path) -> Labelled:
    """Return patients, with holes in their records, and whether each survived."""
    table = pd.read_csv(folder / "data/as-published/hepatitis.data", header=None, na_values="?")
    kinds = dict.fromkeys([*range(2, 14), 19], "category")
    return table.astype(kinds).drop(columns=0).add_prefix("a"), table[0].to_numpy() - 1


def telco(folder: Path) -> Labelled:
    """Return customers, and whether each left."""
    table = pd.read_csv(folder / "data/tables/telco.csv.gz", na_values=" ")
    return table.drop(columns=["customerID", "Churn"]), table["Churn"].to_numpy()

"""The unified view, sections 7.1.2 and 7.2.3: time against the number of rows."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from ..data import Array, Data
from ..options import Options
from ..report import Table
from ..timing import Run
from . import claims, curves, methods
from .claims import Claim, listing
from .curves import Curves

_SIZES = (100, 1000, 4000, 8000, 15_000)
_COLUMNS, _CLASSES, _LABELS = 72, 4, 30
#: tepui's limit for LapSVM. The originals hold several full matrices too.
_DENSE, _DENSE_ROWS = ("HISSCLU", "SSDBSCAN", "LapSVM"), 4000
#: Times within this ratio count as equal.
_CLOSE = 1.2


def _runs(chosen: Mapping[str, methods.Method], n: float) -> dict[str, Run]:
    rng, y = np.random.default_rng(0), np.arange(int(n)) % _CLASSES
    X = rng.standard_normal((_CLASSES, _COLUMNS))[y] + rng.standard_normal((len(y), _COLUMNS))
    few = Data(X, y).sparsely_labelled(_LABELS / n)

    def run(method: methods.Method) -> Array:
        return method(few)(few.y)

    return {name: partial(run, one) for name, one in chosen.items() if n <= _DENSE_ROWS or name not in _DENSE}


def _claims(classes: Curves, clusters: Curves) -> Iterator[Claim]:
    powers = {name: classes.growth(name) for name in ("GFHF", "RMGT", "LapSVM")}
    yield Claim(
        "GFHF, RMGT and LapSVM grow faster than label expansion",
        f"Powers: {listing(powers, '.1f')}; cd,wMST {classes.growth('cd,wMST'):.1f}",
        min(powers.values()) > classes.growth("cd,wMST") + 0.2,
    )
    least = min(classes.ratio("HISSCLU", name) for name in classes.seconds if "," in name)
    yield Claim("HISSCLU is slower than all six forms", f"At least {least:.1f}x as long", least > _CLOSE)
    tree = {core: classes.ratio(f"{core},wMST", f"{core},-") for core in ("cd", "ap")}
    yield Claim("Weighting the tree costs next to nothing", _ratios(tree), max(tree.values()) < _CLOSE)
    pairs = {core: classes.ratio(f"{core},wPWD", f"{core},wMST") for core in ("cd", "ap")}
    yield Claim("Weighting all distances costs clearly more", _ratios(pairs), min(pairs.values()) > _CLOSE)
    forms = [clusters.ratio(name, "UN") for name in ("UN", "CON", "MixCON", "BC", "MixBC")]
    spread = max(forms) / min(forms)
    yield Claim("The five selections take the same time", f"Within {spread:.2f}x", spread < _CLOSE)
    over = {name: clusters.ratio(name, "BC") for name in ("SSDBSCAN++", "SSDBSCAN")}
    yield Claim(
        "SSDBSCAN is the fastest clusterer", f"{_ratios(over)} that of BC", min(over.values()) < 1 / _CLOSE
    )
    powers = {name: clusters.growth(name) for name in ("k-clustering", "BC")}
    yield Claim(
        "k-clustering grows much faster than the selections",
        f"Powers: {listing(powers, '.1f')}",
        powers["k-clustering"] > powers["BC"] + 0.2,
    )


def _ratios(ratios: Mapping[str, float]) -> str:
    return "Time: " + "; ".join(f"{name} {ratio:.2f}x" for name, ratio in ratios.items())


def tables(options: Options) -> Iterator[Table]:
    """Yield the classifiers' times, the clusterers', and the claims."""
    classifiers = methods.CLASSIFIERS | methods.ADDED_CLASSIFIERS
    classes = curves.measure("Rows", _SIZES, partial(_runs, classifiers))
    yield classes.table("unified-time-classes")
    auto = {"tepui auto": methods.ADDED_CLUSTERERS["tepui auto"]}
    clusters = curves.measure(
        "Rows", _SIZES, partial(_runs, methods.CLUSTERERS | methods.ORIGINAL_SSDBSCAN | auto)
    )
    yield clusters.table("unified-time-clusters")
    yield claims.tabulate("unified-time-claims", _claims(classes, clusters))

"""The unified view, sections 6.1 and 7.1.1: how good the classifiers are."""

from collections.abc import Iterator

import numpy as np

from tepui.metrics import macro_f

from ..options import Options
from ..report import Table
from . import claims, trials
from .claims import Claim, listing
from .methods import ADDED_CLASSIFIERS, CLASSIFIERS
from .ranking import Ranking
from .trials import Trials

_SETTINGS = {f"{share:.0%}": trials.labelled(share, "all") for share in (0.02, 0.05, 0.08, 0.1)}
#: The two groups of the paper's figure 9.
_TOP = ("cd,wMST", "cd,wPWD", "ap,wMST", "HISSCLU", "RMGT", "LapSVM")
_LOW = ("cd,-", "ap,-", "ap,wPWD", "GFHF")


def _claims(found: Trials, ranking: Ranking) -> Iterator[Claim]:
    by_share = found.scores[..., [found.methods.index(name) for name in CLASSIFIERS]]
    rising = (np.diff(by_share.mean(axis=0), axis=0) > 0).all(axis=0)
    yield Claim("Every method gains from more labels", f"{rising.sum()} of {len(rising)} do", rising.all())
    first, last = by_share[..., list(CLASSIFIERS).index("ap,wPWD")].std(axis=0)[[0, -1]]
    yield Claim(
        "The spread of ap,wPWD over the sets grows with the labels",
        f"Its deviation goes from {first:.3f} to {last:.3f}",
        last > first,
    )
    yield Claim("The methods differ", f"p = {ranking.test.p:.0e}", ranking.test.p < 0.05)
    leaders = [name for name in ranking.ranks if ranking.level(ranking.best, name)]
    yield Claim(
        f"{'; '.join(_TOP)} are level at the top",
        f"Level with the best: {'; '.join(leaders)}",
        set(_TOP) <= set(leaders),
    )
    worst, best = max(_TOP, key=ranking.ranks.__getitem__), min(_LOW, key=ranking.ranks.__getitem__)
    yield Claim(
        f"{'; '.join(_LOW)} rank below those",
        f"The last of those, and the first of these: {listing(ranking.of(worst, best), '.2f')}",
        ranking.ranks[worst] < ranking.ranks[best],
    )
    gains = {core: found.of(f"{core},wMST") - found.of(f"{core},-") for core in ("cd", "ap")}
    yield Claim("Weighting the tree helps", f"Macro-F: {listing(gains, '+.3f')}", min(gains.values()) > 0)
    yield Claim(
        "It is as good as weighting all distances",
        f"Ranks: {listing(ranking.of('cd,wMST', 'cd,wPWD'), '.2f')}",
        ranking.ranks["cd,wMST"] < ranking.ranks["cd,wPWD"] + ranking.difference,
    )


def tables(options: Options) -> Iterator[Table]:
    """Yield the scores, the ranks and the claims."""
    if not (sets := trials.listed(options, "uv_*")):
        yield Table("unified-classes", notes=["Skipped, since the data folder has no set named uv_*."])
        return
    found = trials.run(sets, _SETTINGS, CLASSIFIERS | ADDED_CLASSIFIERS, macro_f, options)
    theirs, everyone = Ranking(found, list(CLASSIFIERS)), Ranking(found, found.methods)
    rows = [
        {
            "Method": method,
            **{setting: f"{found.of(method, [setting]):.3f}" for setting in _SETTINGS},
            "Rank of 10": theirs.cell(method),
            "Rank of 12": everyone.cell(method),
        }
        for method in found.methods
    ]
    notes = [
        f"{len(sets)} sets, {options.draws} draws.",
        f"The paper's ten: {theirs.summary()}.",
        f"All twelve: {everyone.summary()}.",
    ]
    yield Table("unified-classes", rows, notes, found.figures())
    panels = [theirs.panel("The paper's methods"), everyone.panel("With ours")]
    yield Table("unified-classes-ranks", figures=panels)
    yield claims.tabulate("unified-classes-claims", _claims(found, theirs))

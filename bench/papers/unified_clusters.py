"""The unified view, sections 6.2, 7.2.1 and 7.2.2: how good the guided clusterers are."""

from collections.abc import Iterator

from tepui.metrics import adjusted_rand_index

from ..options import Options
from ..report import Table
from . import trials
from .claims import Claim, listing
from .methods import ADDED_CLUSTERERS, CLUSTERERS, ORIGINAL_SSDBSCAN
from .ranking import Ranking
from .trials import Trials

_SETTINGS = {
    f"{classes} {share:.0%}": trials.labelled(share, classes)
    for classes in ("free", "all", "half")
    for share in (0.01, 0.02, 0.05)
}
_FREE, _ALL, _HALF = (list(_SETTINGS)[start : start + 3] for start in (0, 3, 6))
_COLLECTIONS = {"real": ("uv_*", "ecoli", "cellcycle*"), "artificial": ("handl*",), "aloi": ("aloi*",)}
#: The paper keeps the real sets on which some method reaches this.
_LEAST_ARI = 0.5
#: Mean ARIs within this count as equal.
_CLOSE = 0.02
_EXPANDING, _SELECTING = ("SSDBSCAN++", "k-clustering"), ("CON", "MixCON", "BC", "MixBC")


def _claims(found: Trials, ranking: Ranking) -> Iterator[Claim]:
    lead = found.of("SSDBSCAN++", _FREE) - found.of("SSDBSCAN", _FREE)
    yield Claim("SSDBSCAN++ is no worse than the original", f"{lead:+.3f}", round(lead, 3) >= 0)
    gains = {m: found.of(m, _FREE[-1:]) - found.of(m, _FREE[:1]) for m in _SELECTING + _EXPANDING}
    least = min(gains, key=gains.__getitem__)
    yield Claim(
        "Every guided method gains from 1% to 5%", f"least, {least} {gains[least]:+.3f}", gains[least] > 0
    )
    few, many = ({m: found.of(m, [at]) - found.of("BC", [at]) for m in _EXPANDING} for at in _FREE[::2])
    yield Claim("At 1%, SSDBSCAN++ and k-clustering trail BC", listing(few, "+.3f"), max(few.values()) < 0)
    yield Claim("At 5% both are level with it, or ahead", listing(many, "+.3f"), min(many.values()) > -_CLOSE)

    def losses(*methods: str) -> dict[str, float]:
        return {method: found.of(method, _ALL) - found.of(method, _HALF) for method in methods}

    yield Claim(
        "Those two lose the most when half of the classes have no label",
        listing(losses(*_EXPANDING, "BC")),
        min(losses(*_EXPANDING).values()) > max(losses(*_SELECTING).values()),
    )
    loss = losses(*_SELECTING)
    yield Claim(
        "The mixed forms lose less than the plain ones",
        listing(loss),
        loss["MixBC"] < loss["BC"] and loss["MixCON"] < loss["CON"],
    )
    yield Claim(
        "BC and CON are level in rank", listing(ranking.of("BC", "CON"), ".2f"), ranking.level("BC", "CON")
    )
    lead = found.of("MixBC", _FREE) - found.of("MixCON", _FREE)
    yield Claim("MixBC beats MixCON", f"{lead:+.3f}", round(lead, 3) > 0)
    yield Claim(
        "MixBC ranks first", listing(ranking.of(ranking.best, "MixBC"), ".2f"), ranking.best == "MixBC"
    )


def _scores(collection: str, found: Trials, theirs: Ranking, everyone: Ranking, draws: int) -> Table:
    columns = {**{name.split()[1]: [name] for name in _FREE}, "All classes": _ALL, "Half": _HALF}
    rows = [
        {
            "Method": method,
            **{column: f"{found.of(method, settings):.3f}" for column, settings in columns.items()},
            "Rank of 7": theirs.cell(method),
            "Rank of 10": everyone.cell(method),
        }
        for method in found.methods
    ]
    notes = [
        f"{len(found.sets)} sets, {draws} draws.",
        f"The paper's seven: {theirs.summary()}.",
        f"All ten: {everyone.summary()}.",
    ]
    return Table(f"unified-clusters-{collection}", rows, notes, found.figures())


def tables(options: Options) -> Iterator[Table]:
    """Yield the scores of each collection, the ranks and the claims."""
    methods = CLUSTERERS | ORIGINAL_SSDBSCAN | ADDED_CLUSTERERS
    panels, verdicts = [], dict[str, dict[str, str]]()
    for collection, patterns in _COLLECTIONS.items():
        if not (sets := trials.listed(options, *patterns)):
            continue
        found = trials.run(sets, _SETTINGS, methods, adjusted_rand_index, options)
        if collection == "real":
            found = found.where(found.scores[..., : len(CLUSTERERS)].max(axis=(1, 2)) >= _LEAST_ARI)
        if not found.sets:
            continue
        theirs = Ranking(found, list(CLUSTERERS), _FREE)
        everyone = Ranking(found, [*CLUSTERERS, *ADDED_CLUSTERERS], _FREE)
        yield _scores(collection, found, theirs, everyone, options.draws)
        panels += [theirs.panel(f"{collection.title()} sets"), everyone.panel("With ours")]
        for claim in _claims(found, theirs):
            row = verdicts.setdefault(claim.text, {"Claim": claim.text})
            row[f"{collection.title()} sets"] = f"{claim.verdict}: {claim.evidence}"
    if not panels:
        yield Table("unified-clusters-real", notes=["Skipped, since the data folder has no suitable set."])
        return
    yield Table("unified-clusters-ranks", figures=panels)
    yield Table("unified-clusters-claims", list(verdicts.values()))

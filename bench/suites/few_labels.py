"""Classes from a few labels, the rows to label, wrong labels, and classes without a label."""

# mypy: disable-error-code="import-not-found, import-untyped"

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.metrics.pairwise import euclidean_distances

import tepui
from tepui.metrics import macro_f

from ..contenders import classifiers, learners
from ..data import Array, Data
from ..label_sets import EMBEDDINGS, TEXTS, measure_sets, remembered, tabulate_halves
from ..options import Options
from ..report import Table, verdict
from ..scores import Scores, mean
from .quality import CLASSIFIED, for_classes

OTHERS = [name for name in CLASSIFIED.split() if name not in TEXTS]
ALL = [*TEXTS, *OTHERS]
#: The sets that the constants of the classifier, the audit and `suggest` were chosen on.
TUNING = (
    "banking77_minilm search_snippets usps optdigits segment ecoli uv_semeion uv_cardiotocography uv_wdbc"
)
_SHARES = {"1%": 0.01, "5%": 0.05}
#: The labels after each round of asking, and those at which the classes are scored.
_ROUNDS, _BUDGETS = (10, 20, 40, 60, 100, 150, 200), (20, 60, 200)
_ASKING_ROWS, _ASKING_DRAWS = 4000, 3


def _draws(data: Data) -> range:
    return range(2 if len(data.y) > 5000 else 5)


def _graph(data: Data) -> tepui.DensityGraph:
    return tepui.DensityGraph(2, metric=data.metric).fit(data.X)


def _hidden_f(data: Data, given: Array, predicted: Array) -> float:
    return macro_f(data.y[given < 0], predicted[given < 0])


def _classes(name: str, data: Data) -> Scores:
    data, scores = for_classes(name, data), Scores()
    graph, lists = _graph(data), cache(partial(classifiers.neighbours, data))
    peers: dict[str, Callable[[Data], Array]] = {
        "regression": lambda few: learners.logistic_regression(few).argmax(axis=1)
    }
    if name in OTHERS:
        peers["forest"] = learners.random_forest
        peers["PoissonMBO"] = lambda few: classifiers.poisson(few, lists(), mbo=True)

    def score(method: str, classify: Callable[[Data], Array], share: str) -> Scores:
        draws = (data.sparsely_labelled(_SHARES[share], seed) for seed in _draws(data))
        return mean({f"{method}, {share}": _hidden_f(data, few.y, classify(few))} for few in draws)

    for share in _SHARES:
        scores |= score("tepui", lambda few: graph.classify(few.y).labels, share)
        for peer, classify in peers.items():
            scores |= remembered(f"classes {name} {peer} {share[0]}", partial(score, peer, classify, share))
    return scores


def _asking(name: str, data: Data) -> Scores:
    """Average over samples of the rows, since every learner's first picks hang on a few of them."""
    return mean(_asking_once(name, for_classes(name, data), seed) for seed in range(_ASKING_DRAWS))


def _asking_once(name: str, data: Data, seed: int) -> Scores:
    rows = np.random.default_rng([seed, 1]).permutation(len(data.y))[
        : min(_ASKING_ROWS, len(data.y) * 9 // 10)
    ]
    data = replace(data, X=data.X[rows], y=data.y[rows])
    graph = _graph(data)

    def picks(choose: learners.Chooser) -> Scores:
        """Return the labels that there were after the round in which each row was asked for."""
        y, rounds = np.full_like(data.y, -1), Scores()
        for total in _ROUNDS:
            asked = choose(y, total - len(rounds))
            y[asked] = data.y[asked]
            rounds |= {str(row): total for row in asked}
        return rounds

    def score(rounds: Scores, budget: int) -> float:
        y, asked = np.full_like(data.y, -1), [int(row) for row, total in rounds.items() if total <= budget]
        y[asked] = data.y[asked]
        return _hidden_f(data, y, graph.classify(y).labels)

    methods = {
        "tepui": picks(lambda y, count: graph.suggest(y, n=count)),
        "UHerding": remembered(
            f"herding {name} {seed}", lambda: picks(learners.uncertainty_herding(data, graph))
        ),
        "TypiClust": remembered(f"typiclust {name} {seed}", lambda: picks(learners.typiclust(data))),
    }
    return {f"{method}, {n}": score(rounds, n) for n in _BUDGETS for method, rounds in methods.items()}


def with_wrong_labels(data: Data, kind: str) -> Data:
    """Change a tenth of the labels: to any other class, or to the other class whose mean is nearest."""
    rng, n_classes = np.random.default_rng(0), data.y.max() + 1
    is_wrong = rng.random(len(data.y)) < 0.1
    other = (data.y + rng.integers(1, n_classes, len(data.y))) % n_classes
    if kind == "nearest":
        X = learners.features(data)
        distances = euclidean_distances(X, [X[data.y == own].mean(axis=0) for own in range(n_classes)])
        distances[np.arange(len(X)), data.y] = np.inf
        other = distances.argmin(axis=1)
    return replace(data, y=np.where(is_wrong, other, data.y))


def _wrong_labels(name: str, data: Data) -> Scores:
    data, scores = for_classes(name, data), Scores()
    graph = _graph(data)

    def score(method: str, doubts: Callable[[Data], Array], kind: str) -> Scores:
        noisy = with_wrong_labels(data, kind)
        return {f"{method}, {kind}": float(average_precision_score(noisy.y != data.y, doubts(noisy)))}

    for kind in ("random", "nearest"):
        scores |= score("tepui", lambda noisy: graph.audit(noisy.y).doubts, kind)
        scores |= remembered(
            f"cleanlab {name} {kind}", partial(score, "cleanlab", learners.cleanlab_doubts, kind)
        )
    return scores


def _calibration_error(confidences: Array, is_right: Array) -> float:
    """Return the mean gap between confidence and accuracy, in ten bins of equal width."""
    bins = np.minimum(10 * confidences, 9).astype(int)
    return float(np.abs(np.bincount(bins, confidences - is_right)).sum() / len(bins))


def _unlabelled_classes(name: str, data: Data) -> Scores:
    graph, n_classes = _graph(data), data.y.max() + 1

    def ours(few: Data) -> tuple[Array, Array]:
        found = graph.classify(few.y)
        return found.labels, found.confidences

    def regression(few: Data) -> tuple[Array, Array]:
        shares = learners.logistic_regression(few)
        return shares.argmax(axis=1), shares.max(axis=1)

    def draw(method: str, classify: Callable[[Data], tuple[Array, Array]], seed: int) -> Scores:
        is_known = np.random.default_rng(seed).permutation(n_classes)[data.y] >= round(n_classes / 5)
        y = np.where(is_known, data.sparsely_labelled(0.05, seed).y, -1)
        labels, confidences = (values[y < 0] for values in classify(replace(data, y=y)))
        return {
            f"{method}, AUC": float(roc_auc_score(is_known[y < 0], confidences)),
            f"{method}, calibration error": _calibration_error(confidences, labels == data.y[y < 0]),
        }

    def score(method: str, classify: Callable[[Data], tuple[Array, Array]]) -> Scores:
        return mean(draw(method, classify, seed) for seed in range(3))

    return score("tepui", ours) | remembered(f"unlabelled {name}", partial(score, "regression", regression))


def _leads(table: Table, means: Scores, cases: list[str], peers: list[str]) -> None:
    """Note for each case whether tepui has the best mean."""
    for case in cases:
        best = max(peers, key=lambda peer: means[f"{peer}, {case}"])
        lead = means[f"tepui, {case}"] - means[f"{best}, {case}"]
        table.notes.append(
            f"{case.capitalize()}: {lead:+.3f} on {best}. {verdict('Target best mean', lead > 0)}."
        )


def _class_tables(options: Options) -> Iterator[Table]:
    table = Table("classes-embeddings")
    by_set = measure_sets(ALL, _classes, table, options)
    columns = [f"{method}, {share}" for share in _SHARES for method in ("tepui", "regression")]
    if rows := {name: {key: by_set[name][key] for key in columns} for name in EMBEDDINGS if name in by_set}:
        for share in _SHARES:
            leads = [row[f"tepui, {share}"] - row[f"regression, {share}"] for row in rows.values()]
            met = verdict("Targets -0.01 and +0.03", min(leads) >= -0.01 and bool(np.mean(leads) >= 0.03))
            table.notes.append(
                f"{share}: the least lead is {min(leads):+.3f}, the mean {np.mean(leads):+.3f}. {met}."
            )
    yield tabulate_halves(table, rows, TUNING.split())
    table = Table("classes-others")
    if rows := {name: by_set[name] for name in OTHERS if name in by_set}:
        _leads(table, mean(rows.values()), list(_SHARES), ["regression", "forest", "PoissonMBO"])
    yield tabulate_halves(table, rows, TUNING.split())


def tables(options: Options) -> Iterator[Table]:
    """Yield a table for each task."""
    yield from _class_tables(options)

    table = Table("rows-to-label")
    if by_set := measure_sets(ALL, _asking, table, options):
        _leads(table, mean(by_set.values()), list(map(str, _BUDGETS)), ["UHerding", "TypiClust"])
    yield tabulate_halves(table, by_set, TUNING.split())

    table = Table("wrong-labels")
    if by_set := measure_sets(ALL, _wrong_labels, table, options):
        _leads(table, mean(by_set.values()), ["random", "nearest"], ["cleanlab"])
    yield tabulate_halves(table, by_set, TUNING.split())

    table = Table("unlabelled-classes")
    if by_set := measure_sets(EMBEDDINGS, _unlabelled_classes, table, options):
        means = mean(by_set.values())
        table.notes.append(f"{verdict('Target for the mean AUC, 0.95', means['tepui, AUC'] >= 0.95)}.")
        is_calibrated = means["tepui, calibration error"] < 0.05
        table.notes.append(f"{verdict('Target for the mean calibration error, under 0.05', is_calibrated)}.")
    yield tabulate_halves(table, by_set, TUNING.split())

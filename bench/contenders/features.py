"""Every feature, from Python and from the command line.

`crates/tepui-cli/examples/breadth/features.rs` has the same in Rust, under the same names.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import tepui

from ..data import Array
from ..timing import Run
from .trees import MIN_CLUSTER_SIZE, MIN_SAMPLES

_SIZES = f"--min-samples {MIN_SAMPLES} --min-cluster-size {MIN_CLUSTER_SIZE}"
_BUBBLES, _BATCH_ROWS = "--min-samples 50 --min-cluster-size 500 --bubbles 1000", 10_000
_PLAIN, _LABELLED = "rows.csv --ignore label,group", "rows.csv --ignore group --labels label"
#: Writes the model that the features which load one need.
SAVE_MODEL = f"cluster {_PLAIN} {_SIZES} --save model.tepui"


@dataclass(frozen=True)
class Inputs:
    """Rows, a few of their labels, all their groups, further rows, and the folder that has them as files."""

    X: Array
    y: Array
    groups: Array
    new: Array
    folder: Path


@dataclass(frozen=True)
class Feature:
    """One job. Each interface gives the sum of its main result, which shows that they did the same."""

    name: str
    #: Does whatever is not timed, and returns what is.
    prepare: Callable[[Inputs], Run]
    #: The arguments of `tepui`, if it has the feature.
    command: str = ""
    #: The column of its output that holds the main result, if one does.
    column: str = "cluster"
    usual_rows: int = 20_000
    #: The powers of the rows that the job's time and memory must grow with.
    power: int = 1
    memory_power: int = 1


def _hdbscan(kind: Any = None) -> Any:
    return (kind or tepui.HDBSCAN)(min_cluster_size=MIN_CLUSTER_SIZE, min_samples=MIN_SAMPLES)


def _bubbles() -> Any:
    return tepui.BubbleHDBSCAN(min_cluster_size=500, min_samples=50, n_bubbles=1000)


def _read(model: Any, *attributes: str) -> Any:
    """Read the results that the command would write, and return the first."""
    first, *_ = (getattr(model, name) for name in attributes)
    return first


def _clusters(model: Any, *more: str) -> Any:
    return _read(model, "labels_", "probabilities_", "outlier_scores_", *more)


def _peaks(model: Any) -> Any:
    return _read(model, "labels_", "density_", "delta_")


def _groups(model: Any) -> Any:
    _read(model.clustering_, "labels", "probabilities")
    _read(model.clustering_.hierarchy, "outlier_scores")
    return _read(model, "transduction_", "confidences_")


def _sweep(given: Inputs) -> Any:
    sweep = tepui.DensityGraph(50).fit(given.X).sweep(range(2, 51))
    return sweep.labels[sweep.best]


def _fit_and_save(given: Inputs) -> Any:
    model = _hdbscan().fit(given.X)
    model.save(given.folder / "saved.tepui")
    return _clusters(model)


def _load(given: Inputs) -> Any:
    return tepui.load(given.folder / "model.tepui")


def _stream(given: Inputs) -> Any:
    model, starts = _bubbles(), range(0, len(given.X), _BATCH_ROWS)
    return np.concatenate([_clusters(model.partial_fit(given.X[at : at + _BATCH_ROWS])) for at in starts])


def _report(given: Inputs) -> Any:
    report, labels = given.folder / "report.html", given.folder / "labels.csv"
    tepui.explore(
        given.X, min_samples=MIN_SAMPLES, min_cluster_size=MIN_CLUSTER_SIZE, report=report, label_file=labels
    )
    return 0


def _whole(name: str, job: Callable[[Inputs], Any], command: str = "", **more: Any) -> Feature:
    return Feature(name, lambda given: partial(job, given), command, **more)


def _fitted(name: str, job: Callable[[Any, Inputs], Any]) -> Feature:
    return Feature(name, lambda given: partial(job, _hdbscan().fit(given.X), given))


def _classify(name: str, method: str, weighting: str | None = None, **more: Any) -> Feature:
    def job(given: Inputs) -> Any:
        model = tepui.DensityClassifier(method, weighting=weighting).fit(given.X, given.y)
        return _read(model, "transduction_", "confidences_")

    command = f"classify {_LABELLED} --method {method}{f' --weighting {weighting}' if weighting else ''}"
    return _whole(f"classify, {name}", job, command, column="predicted", **more)


#: Jobs that compare all pairs of rows.
_QUADRATIC: dict[str, Any] = {"usual_rows": 5000, "power": 2}

FEATURES = [
    _whole("HDBSCAN", lambda given: _clusters(_hdbscan().fit(given.X)), f"cluster {_PLAIN} {_SIZES}"),
    _whole(
        "guided",
        lambda given: _clusters(_hdbscan(tepui.GuidedHDBSCAN).fit(given.X, given.y)),
        f"cluster {_LABELLED} {_SIZES}",
    ),
    _whole(
        "auto sizes",
        lambda given: _clusters(tepui.HDBSCAN(min_cluster_size="auto", min_samples="auto").fit(given.X)),
        f"cluster {_PLAIN}",
    ),
    _whole(
        "DBSCAN",
        lambda given: _clusters(tepui.DBSCAN(1.0, min_samples=MIN_SAMPLES).fit(given.X)),
        f"cluster {_PLAIN} --method dbscan --eps 1 --min-samples {MIN_SAMPLES}",
    ),
    _whole(
        "OPTICS",
        lambda given: _clusters(
            tepui.OPTICS(min_samples=MIN_SAMPLES, cluster_method="mutual").fit(given.X), "ordering_"
        ),
        f"cluster {_PLAIN} --method optics --min-samples {MIN_SAMPLES}",
    ),
    *(_classify(name, name.lower()) for name in ("auto", "diffusion", "expansion")),
    _classify("tree-weighted expansion", "expansion", "tree"),
    _classify("pairwise expansion", "expansion", "pairwise"),
    *(_classify(name, name.lower()) for name in ("GFHF", "RMGT")),
    _classify("LapSVM", "lapsvm", usual_rows=400, power=3, memory_power=2),
    _whole(
        "SSDBSCAN",
        lambda given: _groups(tepui.SSDBSCAN().fit(given.X, given.y)),
        f"cluster {_LABELLED} --method ssdbscan",
        column="predicted",
    ),
    _whole(
        "HISSCLU",
        lambda given: _groups(tepui.HISSCLU().fit(given.X, given.y)),
        f"cluster {_LABELLED} --method hissclu",
        column="predicted",
    ),
    _whole(
        "peaks, k-nearest",
        lambda given: _peaks(tepui.DensityPeaks(kernel="knn").fit(given.X)),
        f"cluster {_PLAIN} --method peaks --kernel knn",
    ),
    _whole(
        "peaks, Gaussian",
        lambda given: _peaks(tepui.DensityPeaks().fit(given.X)),
        f"cluster {_PLAIN} --method peaks",
        **_QUADRATIC,
    ),
    _whole(
        "SSDPC",
        lambda given: _peaks(tepui.SSDPC().fit(given.X, given.y)),
        f"cluster {_LABELLED} --method ssdpc",
        **_QUADRATIC,
    ),
    _whole("projection", lambda given: tepui.ConstraintProjection().fit_transform(given.X, given.y).shape[1]),
    _whole(
        "smoothed HDBSCAN",
        lambda given: _clusters(_hdbscan().set_params(smooth=True).fit(given.X)),
        f"cluster {_PLAIN} {_SIZES} --smooth",
    ),
    _whole(
        "outliers", lambda given: tepui.outlier_scores(given.X), f"outliers {_PLAIN}", column="outlier_score"
    ),
    _whole("sweep", _sweep, f"sweep {_PLAIN}"),
    _whole(
        "suggest",
        lambda given: tepui.DensityGraph().fit(given.X).suggest(),
        f"classify {_PLAIN} --suggest 10",
        column="",
    ),
    _fitted("predict", lambda model, given: model.predict(given.new)),
    _fitted("membership", lambda model, _: model.membership()),
    _whole("DBCV", lambda given: tepui.metrics.dbcv(given.X, given.groups), **_QUADRATIC),
    _fitted("save", lambda model, given: model.save(given.folder / "saved.tepui") or 0),
    _whole("load", lambda given: _load(given) and 0),
    _whole("HDBSCAN, then save", _fit_and_save, f"cluster {_PLAIN} {_SIZES} --save saved.tepui"),
    _whole(
        "load, then predict", lambda given: _load(given).predict(given.new), "predict model.tepui new.csv"
    ),
    _whole("bubbles", lambda given: _clusters(_bubbles().fit(given.X)), f"cluster {_PLAIN} {_BUBBLES}"),
    _whole("stream", _stream, f"stream {_PLAIN} {_BUBBLES} --batch-size {_BATCH_ROWS}"),
    _whole("report", _report, f"cluster {_PLAIN} {_SIZES} --report report.html", column=""),
]

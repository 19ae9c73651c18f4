"""Reading a model file."""

import json
from typing import Any

from . import _native
from ._bubble_hdbscan import BubbleHDBSCAN
from ._classification import Classification
from ._classifiers import HISSCLU, SSDBSCAN, DensityClassifier
from ._clustering import Clustering
from ._context import Context, Runner
from ._dbscan import DBSCAN
from ._estimator import Estimator
from ._frames import TableLike, frame_of, in_memory, source_of
from ._graph import DensityGraph
from ._guided import GuidedHDBSCAN
from ._hdbscan import HDBSCAN
from ._hierarchy import Hierarchy
from ._optics import OPTICS
from ._outliers import OutlierDetector
from ._peaks import SSDPC, DensityPeaks, Peaks
from ._result import Result
from ._sweep import Sweep
from ._transformers import ConstraintProjection, GraphSmoothing
from ._types import Path


class GroupedModel(Result[_native.Grouped]):
    """A model for each group of rows, as ``by=`` and ``--by`` fit them."""

    @property
    def by(self) -> str:
        """The column that names each row's group."""
        return str(self._context.carried["by"]["column"])

    @property
    def groups(self) -> list[str]:
        """Its values in the fitted rows."""
        return list(self._context.carried["by"]["names"])

    def predict(self, table: TableLike) -> Any:
        """Return each new row's class, or else its cluster or outlier score, by the model of its group.

        It is missing for a row of a new group. `tepui.predict` gives all the columns.
        """
        outcome = _native.run_job(
            self._context.runner, "predict", source_of(in_memory(table)), self._saved(), []
        )
        columns = {column[0]: column for column in outcome.added()}
        name = next(name for name in ("predicted", "cluster", "outlier_score") if name in columns)
        return frame_of([columns[name]], table)[name]

    def _description(self) -> str:
        return json.dumps(self._context.carried)

    def __repr__(self) -> str:
        return (
            f"GroupedModel({self._context.carried['estimator']} for {len(self.groups):,} values of {self.by})"
        )


_RESULTS: dict[type, type[Result[Any]]] = {
    _native.Graph: Result,
    _native.Hierarchy: Hierarchy,
    _native.Clustering: Clustering,
    _native.Classification: Classification,
    _native.Stream: Result,
    _native.Sweep: Sweep,
    _native.Peaks: Peaks,
    _native.Transformer: Result,
    _native.Grouped: GroupedModel,
    _native.Outliers: Result,
}
_ESTIMATORS: dict[str, type[Estimator[Any]]] = {
    kind.__name__: kind
    for kind in (
        DBSCAN,
        HDBSCAN,
        HISSCLU,
        OPTICS,
        SSDBSCAN,
        SSDPC,
        BubbleHDBSCAN,
        DensityClassifier,
        DensityPeaks,
        GuidedHDBSCAN,
    )
}


def load(path: Path) -> Any:
    """Read a file written by ``save`` or by the command line's ``--save``. It holds no code.

    Parameters
    ----------
    path : str or path
        The model file.

    Returns
    -------
    estimator, GroupedModel, Hierarchy, Clustering, Classification or Sweep
        What was saved. If the command line filled, scaled, encoded, projected or smoothed its rows,
        new ones are treated in the same way.

    Raises
    ------
    ValueError
        If the file is not a model, is damaged, or is from a newer version.
    """
    return restore(*_native.load(Runner(), path))


def restore(
    transformers: list[_native.Transformer],
    core: "_native.Fitted",
    description: str,
    *,
    reads_tables: bool = False,
    n_jobs: int | None = None,
) -> Any:
    """Return the object for the parts of a model file. See `Context.reads_tables`."""
    info = json.loads(description)
    context = Context.from_description(info, transformers)
    context.reads_tables |= reads_tables
    context.n_jobs = n_jobs
    result = _RESULTS[type(core)](core, context)
    estimator = _estimator_of(core, info["estimator"])
    fits = estimator and (estimator._result_type is type(result) or isinstance(core, _native.Stream))
    if estimator is None or not fits:
        return result
    params = _with_infinities(info["params"]) | ({"n_jobs": n_jobs} if n_jobs else {})
    return estimator._restore(result, params, info["extra"])


def _estimator_of(core: "_native.Fitted", name: str) -> type[Estimator[Any]] | None:
    """Return the class for a model. Some kinds have no other form, whatever their file calls them."""
    if isinstance(core, _native.Graph):
        return DensityGraph
    if isinstance(core, _native.Stream):
        return BubbleHDBSCAN
    if isinstance(core, _native.Outliers):
        return OutlierDetector
    if isinstance(core, _native.Transformer):
        return GraphSmoothing if core.graph else ConstraintProjection
    return _ESTIMATORS.get(name, DensityPeaks if isinstance(core, _native.Peaks) else None)


def _with_infinities(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_infinities(inner) for name, inner in value.items()}
    return float(value) if value == "Infinity" else value

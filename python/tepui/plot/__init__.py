"""Pictures of fitted models. Each function draws on ``ax``, or on a new figure, and returns the axes."""

try:
    import matplotlib  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("tepui.plot needs Matplotlib: pip install 'tepui[plot]'") from error

from ._agreement import agreement_map
from ._peaks import decision_graph
from ._reachability import reachability
from ._scatter import scatter
from ._tree import condensed_tree

__all__ = ["agreement_map", "condensed_tree", "decision_graph", "reachability", "scatter"]

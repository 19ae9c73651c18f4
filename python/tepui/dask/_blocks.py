"""The task graph of a fit by blocks. The core's `blocks` module says what each task does."""

# In older releases of Dask, Future takes no subscript.
from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from itertools import combinations
from typing import Any
from uuid import uuid4

import numpy as np
from dask.task_spec import List, Task, TaskRef
from distributed import Client, Future

from .._messages import say
from .._native import BlockPlan
from .._table import as_matrix, as_table
from .._types import MatrixLike, Packet
from ._cluster import capacity, gather, merged, task_job
from ._replicas import dropping_idle_copies
from ._rows import Rows, table_of

#: These wait on the scheduler until a worker has room. Otherwise each would fetch the blocks of all at once.
#: Dask has no public way to ask for that, so a test watches that its private flag still does it.
_QUEUED = ("assemble", "neighbours", "shortcuts", "search_region")

_Refs = list[TaskRef]


def find_tree(client: Client, rows: Rows, params: Mapping[str, object], verbose: bool | int) -> Packet:
    """Run a fit up to its spanning tree."""
    with ExitStack() as held:
        computed = client.compute(rows.partitions)
        for partition in computed:
            held.callback(partition.release)
        plan, partitions = _plan(client, computed, params)
        if verbose:
            regions = f", an approximate search in {plan.n_regions:,} regions" if plan.n_regions else ""
            say(f"{len(partitions):,} partitions, {plan.n_blocks:,} blocks{regions}")
        graph = _Graph(plan)
        tree = (
            graph.tree(partitions) if plan.n_blocks else graph.add("whole", _whole, plan, List(*partitions))
        )
        with dropping_idle_copies(client, graph.group("block")):
            future = client.get(graph.tasks, tree.key, sync=False)
            held.close()  # Now the workers drop each partition once it is split.
            return _aligned(gather(client, [future], verbose)[0])


def _plan(
    client: Client, partitions: list[Future[Any]], params: Mapping[str, object]
) -> tuple[BlockPlan, list[Future[Any]]]:
    """Return the plan, and the partitions that have rows."""
    shapes = gather(client, client.map(_shape, partitions, params=dict(params), pure=False))
    kept = [at for at, shape in enumerate(shapes) if shape is not None]
    plan = BlockPlan.of(params, [_aligned(shapes[at]) for at in kept], *capacity(client))
    return plan, [partitions[at] for at in kept]


class _Graph:
    """Dask's plain form of a graph, since chains of `delayed` take quadratic time to build."""

    def __init__(self, plan: BlockPlan) -> None:
        self.tasks: dict[Any, Task] = {}
        self._plan, self._token = plan, uuid4().hex

    def tree(self, partitions: Sequence[Future[Any]]) -> TaskRef:
        plan, indices = self._plan, range(self._plan.n_blocks)
        splits = [self.add("split", _split, plan, at, rows) for at, rows in enumerate(partitions)]
        pieces = [List(*self._parts("piece", splits, index)) for index in indices]
        assembled = [self.add("assemble", _assemble, plan, index, pieces[index]) for index in indices]
        blocks = self._parts("block", assembled, 0)
        census = self._run("census", self._parts("members", assembled, 1))

        lists, tallies = (self._approximate_lists if plan.n_regions else self._exact_lists)(census, blocks)
        cores = [self._run("cores", [census], [own]) for own in lists]
        forest = self._merge("merge_forests", [self._run("listed_forest", [own], cores) for own in lists])
        forest = (self._joined if plan.n_regions else self._completed)(census, blocks, cores, forest)
        return self._run("tree", [census], [forest], cores, lists if plan.keeps_lists else [], tallies)

    def _exact_lists(self, census: TaskRef, blocks: _Refs) -> tuple[_Refs, _Refs]:
        found = [[self._run("neighbours", [census], [block], name="own_neighbours")] for block in blocks]
        for pair in combinations(range(len(blocks)), 2):
            both = self._run("neighbours", [census], [blocks[index] for index in pair])
            for side, index in enumerate(pair):
                found[index] += self._parts("lists", [both], side)
        return [self._merge("merge_lists", packets) for packets in found], []

    def _completed(self, census: TaskRef, blocks: _Refs, cores: _Refs, forest: TaskRef) -> TaskRef:
        for name, size in (("own_shortcuts", 1), ("shortcuts", 2)):
            bounds, groups = self._run("bounds", [census], [forest]), combinations(range(len(blocks)), size)
            inputs = (([blocks[at] for at in group], [cores[at] for at in group]) for group in groups)
            shortcuts = [self._run("shortcuts", [census], [bounds], *own, name=name) for own in inputs]
            forest = self._merge("merge_forests", [*shortcuts, forest])
        return forest

    def _approximate_lists(self, census: TaskRef, blocks: _Refs) -> tuple[_Refs, _Refs]:
        """Return each block's lists, and its tally of the true neighbours in them."""
        regions = self._run("regions", self._for_each("pick", census, self._run("sample", [census]), blocks))
        routed = self._for_each("route", census, regions, blocks)
        members = (self._parts("routed", routed, region) for region in range(self._plan.n_regions))
        found = [self._run("search_region", [census], own) for own in members]
        lists = [self._merge("merge_lists", self._parts("lists", found, at)) for at in range(len(blocks))]
        probed = self._merge("merge_lists", self._for_each("probe", census, regions, blocks))
        return lists, [self._run("tally", [probed], [own]) for own in lists]

    def _joined(self, census: TaskRef, blocks: _Refs, cores: _Refs, forest: TaskRef) -> TaskRef:
        picks = self._for_each("pick", census, self._run("loose_ends", [census], [forest]), blocks)
        return self._run("joined", [forest], picks, cores)

    def add(self, name: str, function: Callable[..., Any], *arguments: Any) -> TaskRef:
        """Add a task. Dask learns how long tasks take by their names."""
        key = (self.group(name), len(self.tasks))
        self.tasks[key] = Task(key, function, *arguments, _data_producer=name in _QUEUED)
        return TaskRef(key)

    def group(self, name: str) -> str:
        return f"{name}-{self._token}"

    def _parts(self, name: str, results: _Refs, index: int) -> _Refs:
        """Take one packet from each of the results."""
        return [self.add(name, _part, packets, index) for packets in results]

    def _for_each(self, task: str, census: TaskRef, shared: TaskRef, blocks: _Refs) -> _Refs:
        return [self._run(task, [census], [shared], [block]) for block in blocks]

    def _run(self, task: str, *inputs: Sequence[TaskRef], name: str = "") -> TaskRef:
        return self.add(name or task, _run, self._plan, task, *(List(*packets) for packets in inputs))

    def _merge(self, task: str, packets: list[TaskRef]) -> TaskRef:
        return merged(packets, lambda group: self._run(task, group))


def _aligned(packet: Packet) -> Packet:
    """An array that came over the network may lie anywhere in its message."""
    return np.require(packet, requirements="A")


def _part(packets: Packet | list[Packet], index: int) -> Packet:
    return packets[index] if isinstance(packets, list) else packets


def _shape(partition: MatrixLike, params: Mapping[str, object]) -> Packet | None:
    table = table_of(partition)
    return table and BlockPlan.partition_shape(task_job(), params, table)


def _whole(plan: BlockPlan, partitions: list[MatrixLike]) -> Packet:
    return plan.whole(task_job(), as_table(np.concatenate([as_matrix(rows) for rows in partitions])))


def _split(plan: BlockPlan, index: int, partition: MatrixLike) -> list[Packet]:
    return plan.split(task_job(), index, as_table(as_matrix(partition)))


def _assemble(plan: BlockPlan, index: int, pieces: list[Packet]) -> list[Packet]:
    return plan.assemble(task_job(), index, [_aligned(piece) for piece in pieces])


def _run(plan: BlockPlan, task: str, *inputs: list[Packet]) -> Packet | list[Packet]:
    made = plan.run(task_job(), task, [[_aligned(packet) for packet in packets] for packets in inputs])
    return made if len(made) > 1 else made[0]

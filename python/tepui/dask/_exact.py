"""The task graph of an exact fit. The core's `blocks` module says what each task does."""

# In older releases of Dask, Future takes no subscript.
from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from itertools import combinations
from operator import getitem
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
_QUEUED = ("assemble", "neighbours", "shortcuts")


def find_tree(client: Client, rows: Rows, params: Mapping[str, object], verbose: bool | int) -> Packet:
    """Run a fit up to its spanning tree."""
    with ExitStack() as held:
        computed = client.compute(rows.partitions)
        for partition in computed:
            held.callback(partition.release)
        plan, partitions = _plan(client, computed, params)
        if verbose:
            say(f"{len(partitions):,} partitions, {plan.n_blocks:,} blocks")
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
        alone, pairs = list(combinations(indices, 1)), list(combinations(indices, 2))
        splits = [self.add("split", _split, plan, at, rows) for at, rows in enumerate(partitions)]
        pieces = [List(*(self._part("piece", split, index) for split in splits)) for index in indices]
        assembled = [self.add("assemble", _assemble, plan, index, pieces[index]) for index in indices]
        blocks = [self._part("block", both, 0) for both in assembled]
        census = self._run("census", [self._part("members", both, 1) for both in assembled])

        found = [[self._run("neighbours", [census], [block], name="own_neighbours")] for block in blocks]
        for pair in pairs:
            both = self._run("neighbours", [census], [blocks[index] for index in pair])
            for side, index in enumerate(pair):
                found[index].append(self._part("lists", both, side))
        lists = [self._merge("merge_lists", packets) for packets in found]
        cores = [self._run("cores", [census], [own]) for own in lists]

        forest = self._merge("merge_forests", [self._run("listed_forest", [own], cores) for own in lists])
        for name, groups in (("own_shortcuts", alone), ("shortcuts", pairs)):
            bounds = self._run("bounds", [census], [forest])
            inputs = (([blocks[at] for at in group], [cores[at] for at in group]) for group in groups)
            shortcuts = [self._run("shortcuts", [census], [bounds], *own, name=name) for own in inputs]
            forest = self._merge("merge_forests", [*shortcuts, forest])
        return self._run("tree", [census], [forest], cores, lists if plan.keeps_lists else [])

    def add(self, name: str, function: Callable[..., Any], *arguments: Any) -> TaskRef:
        """Add a task. Dask learns how long tasks take by their names."""
        key = (self.group(name), len(self.tasks))
        self.tasks[key] = Task(key, function, *arguments, _data_producer=name in _QUEUED)
        return TaskRef(key)

    def group(self, name: str) -> str:
        return f"{name}-{self._token}"

    def _part(self, name: str, packets: TaskRef, index: int) -> TaskRef:
        return self.add(name, getitem, packets, index)

    def _run(self, task: str, *inputs: Sequence[TaskRef], name: str = "") -> TaskRef:
        return self.add(name or task, _run, self._plan, task, *(List(*packets) for packets in inputs))

    def _merge(self, task: str, packets: list[TaskRef]) -> TaskRef:
        return merged(packets, lambda group: self._run(task, group))


def _aligned(packet: Packet) -> Packet:
    """An array that came over the network may lie anywhere in its message."""
    return np.require(packet, requirements="A")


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

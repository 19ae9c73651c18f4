"""Keeping each worker from collecting a copy of every block."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from distributed import Client, Scheduler, SchedulerPlugin
from distributed.active_memory_manager import (
    ActiveMemoryManagerExtension,
    ActiveMemoryManagerPolicy,
    Suggestion,
    SuggestionGenerator,
)


@contextmanager
def dropping_idle_copies(client: Client, group: str) -> Iterator[None]:
    """Have the scheduler keep only one copy of each of a group of values while no task is using it.

    Dask's own policy keeps a copy for each task that is still to come, and a block has one for every other.
    """
    client.register_plugin(_AfterEachUse(group), name=group)
    try:
        yield
    finally:
        client.unregister_scheduler_plugin(group)


class _DropIdleCopies(ActiveMemoryManagerPolicy):
    def __init__(self, group: str) -> None:
        self._group = group

    def run(self) -> SuggestionGenerator:
        for value in self.manager.scheduler.replicated_tasks:
            if value.group_key != self._group:
                continue
            # One idle copy stays, or blocks would drift to the busiest worker. The fullest drop theirs first.
            idle = (value.who_has or set()) - {task.processing_on for task in value.waiters or ()}
            for _ in range(len(idle) - 1):
                yield Suggestion("drop", value)


class _AfterEachUse(SchedulerPlugin):
    def __init__(self, group: str) -> None:
        self._group = group

    async def start(self, scheduler: Scheduler) -> None:
        policy = _DropIdleCopies(self._group)
        self._manager = ActiveMemoryManagerExtension(
            scheduler, {policy}, measure="managed_total", register=False, start=False
        )

    def transition(self, key: Any, start: str, finish: str, *args: Any, **kwargs: Any) -> None:
        scheduler = self._manager.scheduler
        inputs = scheduler.tasks[key].dependencies if finish == "memory" else ()
        if any(value.group_key == self._group for value in inputs):
            scheduler.loop.add_callback(self._manager.run_once)

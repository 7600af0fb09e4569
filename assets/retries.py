"""Lets a sensor ask for a piece of work again after a failure, but more and more slowly, and not for ever.

Dagster's run keys cannot do this: they fire once, whatever becomes of the run.
"""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg

from cobnut.assets.runs import crawl_tags, run_config
from cobnut.pipeline.storage.store import Store

# Seconds before each try. The first lets a file settle, and another sensor's request become a run.
PAUSES = (10, 10, 60, 600, 3600)


class Task:
    """A piece of work that arose at the time `since`. Its runs are known by a tag."""

    def __init__(
        self, instance: dg.DagsterInstance, store: Store, name: str, *, since: float, pauses: Sequence[int] = PAUSES
    ) -> None:
        self.tags = crawl_tags(store) | {"cobnut/task": name}
        self._name, self._pauses = name, pauses
        self._tries = instance.get_run_records(dg.RunsFilter(tags=dict(self.tags)), limit=len(pauses))
        self._since = self._tries[0].update_timestamp.timestamp() if self._tries else since

    @property
    def has_succeeded(self) -> bool:
        return any(record.dagster_run.is_success for record in self._tries)

    @property
    def is_given_up(self) -> bool:
        return len(self._tries) == len(self._pauses)

    def request(self, ops: Mapping[str, dg.Config] | None = None, **target: Any) -> dg.RunRequest:
        return dg.RunRequest(tags=self.tags, run_config=run_config(ops), **target)

    def next_try(self, ops: Mapping[str, dg.Config] | None = None, **target: Any) -> dg.RunRequest | dg.SkipReason:
        if self.is_given_up:
            last = self._tries[0].dagster_run.run_id
            return dg.SkipReason(f"Gave up on {self._name} after {len(self._tries)} runs. See the last one, {last}.")
        if (left := self._since + self._pauses[len(self._tries)] - time.time()) > 0:
            return dg.SkipReason(f"The next run for {self._name} is in {left:.0f} s.")
        return self.request(ops, **target)

"""Decides when a submitted run starts."""

import dagster as dg
from dagster._core.run_coordinator import QueuedRunCoordinator, SubmitRunContext

from cobnut.assets.runs import BACKFILL_TAG


class RunCoordinator(QueuedRunCoordinator):
    """Starts runs at once, so that `dagster job launch` needs no daemon.

    Only a backfill's runs are queued. They would otherwise be a process for each segment, all waiting for one lock.
    """

    def submit_run(self, context: SubmitRunContext) -> dg.DagsterRun:
        run = context.dagster_run
        if BACKFILL_TAG in run.tags or run.status is not dg.DagsterRunStatus.NOT_STARTED:
            return super().submit_run(context)
        assert context.workspace
        return self._instance.launch_run(run.run_id, context.workspace)

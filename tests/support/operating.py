"""Drives a crawl through Dagster's definitions, in this process."""

import dagster as dg

from cobnut.assets.definitions import crawl_definitions
from cobnut.assets.instance import open_instance
from cobnut.assets.partitions import sync_partitions
from cobnut.assets.resources import CrawlResource
from cobnut.pipeline import Crawl
from cobnut.pipeline.storage.catalogue import segments_on_disk

SETTINGS = '"fetcher.server.delay" = 0\n"executor.workers" = 1\n'


class Operator:
    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "cobnut.toml").write_text(SETTINGS)
        self.crawl = Crawl(folder)
        self.instance = open_instance(self.crawl.store)
        self.defs = crawl_definitions(CrawlResource(directory=str(folder)))
        self._cursors = {}

    def close(self):
        self.crawl.close()
        self.instance.dispose()

    @property
    def segments(self):
        return segments_on_disk(self.crawl.store)

    @property
    def partitions(self):
        return sorted(self.instance.get_dynamic_partitions("segments"))

    def run(self, job, partition=None, *, only=None, resource=None, **ops):
        """`ops` and `resource` are config, and `only` the assets to materialize."""
        sync_partitions(self.instance, self.crawl.store)
        return self.defs.resolve_job_def(job).execute_in_process(
            {
                "ops": {name: {"config": config} for name, config in ops.items()},
                "resources": {"crawl": {"config": {"directory": str(self.crawl.store.root), **(resource or {})}}},
            },
            self.instance,
            partition_key=partition,
            asset_selection=only and [dg.AssetKey(name) for name in only],
            raise_on_error=False,
        )

    def tick(self, sensor):
        """Evaluates a sensor as the daemon does. Returns its request, or else its reason for skipping."""
        context = dg.build_sensor_context(
            cursor=self._cursors.get(sensor),
            instance_ref=self.instance.get_ref(),
            definitions=self.defs,
            resources=self.defs.resources,
        )
        with context:
            tick = self.defs.resolve_sensor_def(sensor).evaluate_tick(context)
        self._cursors[sensor] = tick.cursor
        return tick.run_requests[0] if tick.run_requests else tick.skip_message

    def carry_out(self, sensor):
        request = self.tick(sensor)
        assert isinstance(request, dg.RunRequest), request
        job = request.job_name or self.defs.resolve_sensor_def(sensor).job_name
        return self.defs.resolve_job_def(job).execute_in_process(
            request.run_config, self.instance, request.partition_key, raise_on_error=False, tags=request.tags
        )

    def metadata(self, asset):
        event = self.instance.get_latest_materialization_event(dg.AssetKey(asset))
        return {name: entry.value for name, entry in event.asset_materialization.metadata.items()}


def failure(result):
    """The message of a run's one failed step, which must have no other error chained to it."""
    [event] = result.get_step_failure_events()
    error = event.step_failure_data.error
    assert not error.cause
    assert not error.context
    return event.step_failure_data.user_failure_data.description


def rows(table):
    return [record.data for record in table.records]

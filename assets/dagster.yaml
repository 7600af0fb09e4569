# The Dagster instance of a Cobnut crawl.
telemetry:
  enabled: false

# Runs start at once, so `dagster job launch` needs no daemon. The crawl's own lock keeps runs apart.
run_coordinator:
  module: dagster.core.run_coordinator
  class: DefaultRunCoordinator

# Capturing a step's output would take the terminal from the live progress line. Stages log through Dagster instead.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

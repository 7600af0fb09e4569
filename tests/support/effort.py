"""How hard the property tests try. COBNUT_EFFORT=50 makes them fifty times as long."""

import os

from hypothesis import HealthCheck, settings

EFFORT = int(os.environ.get("COBNUT_EFFORT", "1"))


def examples(count):
    return settings(max_examples=count * EFFORT, suppress_health_check=list(HealthCheck))

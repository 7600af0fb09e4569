"""Cobnut in Dagster. `definitions` is the code location."""

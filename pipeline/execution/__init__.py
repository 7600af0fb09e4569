"""Runs the parts of a stage in other processes."""

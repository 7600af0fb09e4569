"""Runs the parts of a stage in other processes, on this machine or on a cluster."""

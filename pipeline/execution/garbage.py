"""Tunes the garbage collector of a process that is wholly Cobnut's."""

import atexit
import gc


def collect_seldom() -> None:
    """Imports and rows make millions of objects and few cycles, which by default would be searched again and again."""
    gc.set_threshold(50_000, 10, 10)
    atexit.register(gc.freeze)  # Nor is there any point in a last search before the end.

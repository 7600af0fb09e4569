"""Tells the user which parts of a Nutch configuration have no effect."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

log = logging.getLogger(__name__)


def ignored_lines(ignored: Mapping[str, str]) -> Iterator[str]:
    """One line for each reason, given the reason for each name."""
    for reason in dict.fromkeys(ignored.values()):
        yield f"Ignored ({reason}): {', '.join(name for name in ignored if ignored[name] == reason)}."


def report_once(ignored: Mapping[str, str], record: Path) -> None:
    """Warn of the names that `record` does not list yet, and add them, so that a script's later commands are quiet."""
    if not ignored:
        return
    told = record.read_text(encoding="utf-8", errors="replace").splitlines() if record.is_file() else []
    if news := {name: reason for name, reason in ignored.items() if name not in told}:
        for line in ignored_lines(news):
            log.warning(line)
        with suppress(OSError), record.open("a", encoding="utf-8", errors="replace") as file:  # It may be read-only.
            file.writelines(f"{name}\n" for name in news)

"""`cobnut status`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import click

from cobnut.pipeline.cli.options import crawl_options, echo_json, json_option
from cobnut.pipeline.cli.wording import aligned, counted
from cobnut.pipeline.reports.status import Status, crawl_status
from cobnut.pipeline.storage.store import Store
from cobnut.pipeline.terminal import printable

_STATUS_WORDS = {
    "db_fetched": "fetched",
    "db_notmodified": "unchanged",
    "db_duplicate": "duplicate",
    "db_redir_perm": "moved",
    "db_redir_temp": "redirected",
    "db_gone": "gone or unusable",
    "db_unfetched": "not fetched yet",
}


@click.command()
@crawl_options
@json_option
def status(directory: Path, overrides: dict[str, str], as_json: bool) -> None:
    """Show the crawl's totals, and its trouble by host and reason."""
    found = crawl_status(Store.open(directory, overrides), now=datetime.now(UTC))
    if as_json:
        echo_json(asdict(found))
    else:
        click.echo("\n".join(status_lines(found, max_trouble=40)))


def status_lines(status: Status, *, max_trouble: int) -> Iterator[str]:
    parts = [f"{count:,} {word}" for name, word in _STATUS_WORDS.items() if (count := status.by_status.get(name))]
    yield f"{counted(status.documents, 'document')} to search, in {counted(status.segments, 'segment')}."
    yield f"{counted(status.urls, 'URL')} on {counted(status.hosts, 'host')}: {', '.join(parts) or 'none yet'}."
    for reason, count in Counter(status.links_left_out).most_common():
        yield f"{counted(count, 'link')} left out: {printable(reason)}."
    if status.due:
        yield f"{counted(status.due, 'URL')} due now."
    elif status.next_due:
        yield f"The next page is due on {status.next_due.astimezone():%Y-%m-%d %H:%M %Z}."
    if status.trouble:
        yield "\nTrouble (`cobnut why URL` tells more):"
        shown = status.trouble[:max_trouble]
        rows = [
            (f"{group.urls:>7,}", group.host or "files", f"{group.reason}, e.g. {group.example}") for group in shown
        ]
        yield from aligned(rows)
        if hidden := len(status.trouble) - len(shown):
            yield f"  and {counted(hidden, 'more group')}: see `cobnut status --json`."

"""`cobnut status`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import click

from cobnut.pipeline.cli.options import crawl_options, echo_json, json_option
from cobnut.pipeline.cli.wording import aligned, counted
from cobnut.pipeline.reports.status import Status, Trouble, crawl_status
from cobnut.pipeline.storage.store import Store
from cobnut.pipeline.terminal import legible, local_time, printable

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
    hosts = f" on {counted(status.hosts, 'host')}" if status.hosts else ""
    yield f"{counted(status.urls, 'URL')}{hosts}: {', '.join(parts) or 'none yet'}."
    for reason, count in Counter(status.links_left_out).most_common():
        yield f"{counted(count, 'link')} left out: {printable(reason)}."
    yield from _outlook(status)
    if status.trouble:
        yield "\nTrouble (`cobnut why URL` tells more):"
        shown = status.trouble[:max_trouble]
        yield from aligned([_trouble_row(group) for group in shown])
        if hidden := len(status.trouble) - len(shown):
            yield f"  and {counted(hidden, 'more group')}: see `cobnut status --json`."


def _outlook(status: Status) -> Iterator[str]:
    if status.unfinished_segments:
        segments = counted(status.unfinished_segments, "segment")
        yield f"{segments} unfinished. Unless a crawl is running, `cobnut crawl` goes on from there."
    if status.past_max_pages:
        yield f"{counted(status.past_max_pages, 'URL')} past the limit of --max-pages."
    if status.due:
        yield f"{counted(status.due, 'URL')} due now."
    elif status.next_due and status.hosts:
        yield f"The next page is due on {local_time(status.next_due)}; `cobnut crawl --refresh` checks all now."
    elif status.next_due:
        yield "Every `cobnut crawl` checks the files for changes."


def _trouble_row(group: Trouble) -> tuple[str, str, str]:
    return f"{group.urls:>7,}", group.host or "files", f"{group.reason}, e.g. {legible(group.example)}"

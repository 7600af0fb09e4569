"""`cobnut plugins`."""

import textwrap
from dataclasses import asdict, dataclass
from importlib.metadata import EntryPoint
from pathlib import Path

import click

from cobnut.pipeline.cli.options import crawl_options, echo_json, json_option
from cobnut.pipeline.registry import HOOK_NAMES, offers
from cobnut.pipeline.settings.file import read_settings
from cobnut.pipeline.storage.layout import SETTINGS_FILE
from cobnut.pipeline.terminal import printable


@dataclass(frozen=True)
class _Offer:
    plugin: str
    package: str
    provides: list[str]


@click.command()
@crawl_options
@json_option
def plugins(directory: Path, overrides: dict[str, str], as_json: bool) -> None:
    """List what each plugin provides under the crawl's settings, by hook. One that is listed first goes first."""
    settings = read_settings(directory.expanduser() / SETTINGS_FILE, overrides)
    active = {hook: [_offer(entry, items) for entry, items in offers(hook, settings) if items] for hook in HOOK_NAMES}
    if as_json:
        echo_json({hook: list(map(asdict, found)) for hook, found in active.items()})
        return
    for hook, found in active.items():
        click.echo(hook if found else f"{hook}\n  none")
        for offer in found:
            line = printable(f"{offer.plugin} ({offer.package}): {', '.join(offer.provides)}")
            click.echo(textwrap.fill(line, 110, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False))


def _offer(entry: EntryPoint, items: list[object]) -> _Offer:
    package = f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.module
    return _Offer(entry.name, package, list(dict.fromkeys(label for item in items for label in _labels(item))))


def _labels(item: object) -> list[str]:
    """What the item is chosen by or, failing that, the function or class that made it."""
    if keys := getattr(item, "schemes", None) or getattr(item, "content_types", None):
        return sorted(keys)
    return [getattr(item, "name", None) or getattr(item, "__qualname__", type(item).__name__).partition(".")[0]]

"""`cobnut config`."""

import json
from collections.abc import Iterator
from pathlib import Path

import click

from cobnut.pipeline.cli.options import crawl_options, echo_json, json_option
from cobnut.pipeline.cli.wording import counted
from cobnut.pipeline.settings import LOGIN, OPTIONS, Settings, is_secret
from cobnut.pipeline.settings.file import read_configuration
from cobnut.pipeline.settings.ignored import ignored_lines
from cobnut.pipeline.settings.option import RuleText
from cobnut.pipeline.storage.layout import SETTINGS_FILE
from cobnut.pipeline.terminal import printable

MASK = "********"
_DEFAULT = "default"


@click.command()
@crawl_options
@json_option
def config(directory: Path, overrides: dict[str, str], as_json: bool) -> None:
    """Show the settings in force and where each came from, with secrets masked. The crawl need not exist."""
    found = read_configuration(directory.expanduser() / SETTINGS_FILE, overrides)
    rows = [(name, _masked(name, value), found.origins.get(name, _DEFAULT)) for name, value in _values(found.settings)]
    if as_json:
        settings = {
            name: {"value": value.text if isinstance(value, RuleText) else value, "source": source}
            for name, value, source in rows
        }
        echo_json({"settings": settings, "ignored": found.ignored})
        return
    # What was given comes last, where it is still on the screen.
    for name, value, source in sorted(rows, key=lambda row: (row[2] != _DEFAULT, row[0])):
        click.echo(printable(f"{name} = {_shown(value)}" + ("" if source == _DEFAULT else f"  # {source}")))
    for line in ignored_lines(found.ignored):
        click.echo(printable(f"# {line}"))


def _values(settings: Settings) -> Iterator[tuple[str, object]]:
    for name in OPTIONS:
        if name.endswith("*"):
            yield from ((name[:-1] + key, value) for key, value in settings.value(name))
        else:
            yield name, settings.value(name)


def _masked(name: str, value: object) -> object:
    if not (value and isinstance(value, str)):
        return value
    return MASK if is_secret(name) else LOGIN.sub(f"{MASK}@", value)


def _shown(value: object) -> str:
    if isinstance(value, RuleText):
        return f"({counted(len(value.text.splitlines()), 'line')})" if value else '""'
    return json.dumps(value, ensure_ascii=False)

"""What all commands share."""

import json
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., object])

DEFAULT_DIR = Path("data/crawl")


def _pairs(context: click.Context, parameter: click.Parameter, items: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in item for item in items):
        raise click.BadParameter("write it as name=value")
    return {name.strip(): value for name, _, value in (item.partition("=") for item in items)}


def crawl_options(command: Command) -> Command:
    """Gives a command the arguments `directory: Path` and `overrides: dict[str, str]`."""
    directory = click.option(
        "--dir",
        "directory",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="CRAWL",
        envvar="COBNUT_DIR",
        default=DEFAULT_DIR,
        help=f"The crawl's folder. Default: $COBNUT_DIR, or {DEFAULT_DIR}.",
    )
    overrides = click.option(
        "-D", "overrides", multiple=True, metavar="NAME=VALUE", callback=_pairs, help="Change a setting."
    )
    return directory(overrides(command))


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON alone.")


def echo_json(value: object) -> None:
    """In ASCII, so that no crawled control character reaches a terminal."""
    click.echo(json.dumps(value, default=lambda other: other.isoformat() if isinstance(other, date) else str(other)))

"""What all commands share."""

import json
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import TypeVar

import click

from cobnut.pipeline.storage.layout import DEFAULT_DIR

Command = TypeVar("Command", bound=Callable[..., object])

_CONF_DIR = "nutch.conf.dir"


def _keep_conf(context: click.Context, parameter: click.Parameter, folder: str | None) -> None:
    context.meta[_CONF_DIR] = folder


def _overrides(context: click.Context, parameter: click.Parameter, items: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in item for item in items):
        raise click.BadParameter("write it as name=value")
    values = {name.strip(): value for name, _, value in (item.partition("=") for item in items)}
    if (folder := values.get(_CONF_DIR, context.meta[_CONF_DIR])) is not None:
        # It is saved with the crawl, and read again from other working directories.
        values[_CONF_DIR] = folder and str(Path(folder).expanduser().absolute())
    return values


def crawl_options(command: Command) -> Command:
    """Gives a command the arguments `directory: Path` and `overrides: dict[str, str]`, which includes --conf."""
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
        "-D", "overrides", multiple=True, metavar="NAME=VALUE", callback=_overrides, help="Change a setting."
    )
    conf = click.option(
        "--conf",
        metavar="DIR",
        envvar="NUTCH_CONF_DIR",
        is_eager=True,
        expose_value=False,
        callback=_keep_conf,
        help="A Nutch conf folder, for nutch-site.xml and URL rules. Default: $NUTCH_CONF_DIR.",
    )
    return directory(conf(overrides(command)))


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON alone.")


def echo_json(value: object) -> None:
    """In ASCII, so that no crawled control character reaches a terminal."""
    click.echo(json.dumps(value, default=lambda other: other.isoformat() if isinstance(other, date) else str(other)))

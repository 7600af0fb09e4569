"""Options that the readers and checkers share."""

from collections.abc import Callable
from pathlib import Path

import click

from cobnut.pipeline.cli.options import Command

FOLDER = click.Path(file_okay=False, path_type=Path)

folders_option = click.option(
    "-dir", "folders", multiple=True, metavar="SEGMENTS", help="Every segment in this folder."
)


def no_listening(instead: str) -> Callable[[Command], Command]:
    """Refuses Nutch's -listen, and says what to do instead."""

    def refuse(context: click.Context, parameter: click.Parameter, port: str | None) -> None:
        if port is not None:
            raise click.UsageError(f"-listen is not supported: it would answer anyone who can reach it. {instead}.")

    listen = click.option("-listen", hidden=True, expose_value=False, is_eager=True, callback=refuse)
    keep_open = click.option("-keepClientCnxOpen", "keep_open", hidden=True, expose_value=False, is_flag=True)
    return lambda command: listen(keep_open(command))

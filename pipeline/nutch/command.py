"""Declares a command that fails as Nutch's does."""

import logging
import os
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import click

from cobnut.pipeline.cli.options import Command, crawl_options
from cobnut.pipeline.errors import explained
from cobnut.pipeline.nutch.place import Place
from cobnut.pipeline.storage.segment import Segment

log = logging.getLogger(__name__)

FAILED = 255
_SETTINGS = "cobnut.settings"


class _NutchCommand(click.Command):
    usage_status = failure_status = FAILED

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            raise _exit(error.format_message(), self.usage_status) from None

    def invoke(self, ctx: click.Context) -> None:
        try:
            given = [ctx.params.pop(name) for name in ("directory", "overrides", "crawl_id")]
            ctx.params["place"] = Place.named(*given).changed(ctx.meta.get(_SETTINGS, {}))
            super().invoke(ctx)
        except click.UsageError as error:
            raise _exit(error.format_message(), self.usage_status) from None
        except (click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:  # Python's own status for a crash is 1, which scripts read as "nothing is due".
            if os.environ.get("COBNUT_DEBUG"):
                raise
            raise _exit(explained(error) or repr(error), self.failure_status) from None


def _exit(message: str, status: int) -> click.ClickException:
    class FailureError(click.ClickException):
        exit_code = status

    return FailureError(message)


def nutch_command(*, usage: int = FAILED, failure: int = FAILED) -> Callable[[Callable[..., None]], click.Command]:
    """Like `click.command`, with the exit statuses for bad usage and failure. The function gets `place: Place`."""

    def declare(function: Callable[..., None]) -> click.Command:
        crawl_id = click.option("-crawlId", "crawl_id", metavar="NAME", help="The crawl in folder NAME inside --dir.")
        command = click.command(cls=_NutchCommand)(crawl_options(crawl_id(function)))
        command.usage_status, command.failure_status = usage, failure
        return command

    return declare


def flag(name: str, parameter: str, help: str) -> Callable[[Command], Command]:
    return click.option(name, parameter, is_flag=True, help=help)


def setting(*names: str, sets: str, to: object = None, help: str, **details: Any) -> Callable[[Command], Command]:
    """An option that is short for `-D sets=VALUE`; with `to`, a flag that is short for `-D sets=to`."""

    def note(context: click.Context, parameter: click.Parameter, value: Any) -> None:
        if value is not None and value is not False:
            context.meta.setdefault(_SETTINGS, {})[sets] = value if to is None else to

    return click.option(
        *names, is_flag=_flag_if(to is not None), expose_value=False, callback=note, help=help, **details
    )


def policy_options(command: Command) -> Command:
    no_filter = setting("-noFilter", sets="urlfilter.enabled", to=False, help="Apply no URL filters.")
    no_normalize = setting("-noNormalize", sets="urlnormalizer.enabled", to=False, help="Apply no URL normalizers.")
    return no_filter(no_normalize(command))


def revision_options(command: Command) -> Command:
    """Gives the arguments `filter` and `normalize`."""
    filter_ = flag("-filter", "filter", "Drop known URLs that today's filters refuse.")
    return filter_(flag("-normalize", "normalize", "Respell known URLs by today's normalizers.")(command))


def needless(name: str, why: str, *, takes_value: bool = False) -> Callable[[Command], Command]:
    """An option of Nutch's that scripts may pass, and that has nothing to do here."""

    def ignore(context: click.Context, parameter: click.Parameter, value: Any) -> None:
        if value:
            log.info("%s has no effect: %s.", name, why)

    is_flag = _flag_if(not takes_value)
    return click.option(name, is_flag=is_flag, expose_value=False, callback=ignore, help=f"No effect: {why}.")


def _flag_if(condition: bool) -> bool | None:
    """Given False, click makes the value optional, so that `-topN $UNSET` would mean no limit."""
    return condition or None


def segments_options(command: Command) -> Command:
    """Nutch's two other ways to name segments. Gives the arguments `folders` and `every`."""
    folder = click.option("-dir", "folders", multiple=True, metavar="SEGMENTS", help="Every segment in this folder.")
    return folder(flag("-all", "every", "Every segment of the crawl.")(command))


def echo_report(tool: str, segment: Segment | None, report: Any) -> None:
    """One line with the counts in a stage's report."""
    counts = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in asdict(report).items())
    click.echo(f"{tool}: segment {segment.name}: {counts}" if segment else f"{tool}: {counts}")

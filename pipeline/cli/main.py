"""The `cobnut` command. It imports only the one subcommand that it runs, and turns errors into one line."""

import logging
import os
import sys
from pkgutil import resolve_name

import click

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.terminal import printable

# The commands that drive Dagster live with the rest of Dagster's face, in `assets`.
COMMANDS = {
    "demo": ("cobnut.assets.commands.demo:demo", "Crawl the sample site and search it."),
    "crawl": ("cobnut.assets.commands.crawl:crawl", "Crawl sites or folders until nothing is due."),
    "search": ("cobnut.pipeline.cli.search:search", "Search the crawl."),
    "serve": ("cobnut.pipeline.cli.serve:serve", "Serve the search page and its API."),
    "status": ("cobnut.pipeline.cli.status:status", "Show totals, and trouble by host and reason."),
    "why": ("cobnut.pipeline.cli.why:why", "Tell what became of one URL."),
    "open": ("cobnut.pipeline.cli.open:open_", "Write the stored bytes of a page or archive member."),
    "sql": ("cobnut.pipeline.cli.sql:sql", "Query the crawl with SQL."),
    "export": ("cobnut.pipeline.cli.export:export", "Write the documents as JSON Lines, Parquet, Markdown or WARC."),
    "ui": ("cobnut.assets.commands.ui:ui", "Start Dagster's web server and daemon on the crawl."),
    "reindex": ("cobnut.pipeline.cli.reindex:reindex", "Rebuild the index without fetching."),
    "linkrank": ("cobnut.pipeline.cli.linkrank:linkrank", "Score pages by PageRank."),
    "prune": ("cobnut.pipeline.cli.upkeep:prune", "Delete segments that hold nothing current."),
    "mergesegs": ("cobnut.pipeline.cli.upkeep:mergesegs", "Compact the segments into one."),
    "forget": ("cobnut.pipeline.cli.upkeep:forget", "Remove a URL, folder or host from the crawl."),
}
INTERRUPTED = 130


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command: click.Command | None = resolve_name(COMMANDS[cmd_name][0]) if cmd_name in COMMANDS else None
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="cobnut")
def cobnut() -> None:
    """Crawl a site, an intranet or a folder, and search it."""


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # sys.stderr is looked up each time, because the live progress display stands in for it.
        print(printable(record.getMessage()), file=sys.stderr)


def main() -> None:
    log = logging.getLogger("cobnut")
    log.addHandler(_StandardError())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        sys.exit(cobnut.main(prog_name="cobnut", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        sys.exit(INTERRUPTED)
    except (CobnutError, OSError) as error:
        if os.environ.get("COBNUT_DEBUG"):
            raise
        _fail(str(error), 1)


def _fail(message: str, status: int) -> None:
    click.echo(f"Error: {printable(message)}", err=True)
    sys.exit(status)

"""`cobnut search`, and results as a terminal shows them."""

import re
from itertools import takewhile
from pathlib import Path

import click

from cobnut.pipeline.cli.options import crawl_options, echo_json, json_option
from cobnut.pipeline.search.listing import Sort
from cobnut.pipeline.search.matching import Match
from cobnut.pipeline.search.results import Hit, Results, to_json
from cobnut.pipeline.search.searcher import MAX_LIMIT, Searcher
from cobnut.pipeline.settings.file import read_settings
from cobnut.pipeline.storage.layout import SETTINGS_FILE
from cobnut.pipeline.terminal import legible, printable
from cobnut.pipeline.web.display import title, trail

_MINUS_WORD = re.compile("-(?!-|D.*=)")


class _TakesMinusWords(click.Command):
    """In `cobnut search fox -dog`, the last word belongs to the query."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {name for parameter in self.get_params(ctx) for name in parameter.opts}
        for arg in takewhile("--".__ne__, args):
            if arg.startswith("-") and f"-{arg}" in options:
                raise click.UsageError(f"Write -{arg} for the option, or NOT {arg[1:]} to leave out the word.")
        # To click, what starts with a space is no option.
        return super().parse_args(
            ctx, [f" {arg}" if _MINUS_WORD.match(arg) and arg not in options else arg for arg in args]
        )


@click.command(cls=_TakesMinusWords)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(0, MAX_LIMIT), default=10, metavar="N", help="Hits to show. Default: 10.")
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="Hits to skip.")
@click.option("--per-site", type=click.IntRange(0), metavar="N", help="Hits from each site; 0 for no grouping.")
@click.option("--match", type=click.Choice(["all", "any"]), default="all", help="The words that a page must have.")
@click.option("--sort", type=click.Choice(["relevance", "date"]), default="relevance", help="The order of hits.")
@json_option
@crawl_options
def search(
    query: tuple[str, ...],
    limit: int,
    offset: int,
    per_site: int | None,
    match: Match,
    sort: Sort,
    as_json: bool,
    directory: Path,
    overrides: dict[str, str],
) -> None:
    """Search the crawl.

    \b
    QUERY has words, "phrases", AND, OR, NOT, +word, -word, (groups), prefix*, fuzzy~,
    and site:, url:, title:, type:, lang: and date:[2024-01 TO 2024-06].
    """
    searcher = open_searcher(directory, overrides)
    words = " ".join(word.lstrip(" ") for word in query)
    results = searcher.search(words, limit, offset=offset, match=match, per_site=per_site, sort=sort)
    if as_json:
        echo_json(to_json(results))
    else:
        echo_results(results, offset=offset)


def open_searcher(directory: Path, overrides: dict[str, str]) -> Searcher:
    """Under the crawl's settings if the folder has any, and without opening its crawldb."""
    return Searcher(directory, read_settings(directory.expanduser() / SETTINGS_FILE, overrides))


def echo_results(results: Results, *, offset: int = 0) -> None:
    for hint in results.hints:
        click.secho(printable(hint), fg="yellow")
    if results.did_you_mean:
        click.secho(f"Did you mean: {printable(results.did_you_mean)}", fg="yellow")
    last_of_site = {hit.site: hit for hit in results.hits}
    for rank, hit in enumerate(results.hits, offset + 1):
        click.echo(f"{rank:>2}. {click.style(title(hit), bold=True)}")
        click.secho(f"    {legible(hit.url)}", fg="green")
        if hit.containers:
            click.secho(f"    in {' > '.join(trail(hit)[:-1])}", dim=True)
        if hit.snippet:
            click.echo(f"    {_highlighted(hit)}")
        if hit.more_from_site and last_of_site[hit.site] is hit:
            click.secho(f"    {hit.more_from_site:,} more from this site: add site:{printable(hit.site)}", dim=True)
        click.echo()
    click.echo(f"{results.total:,} {'page matches' if results.total == 1 else 'pages match'}.")


def _highlighted(hit: Hit) -> str:
    text = printable(hit.snippet)  # It keeps every character's place.
    for start, end in reversed(hit.highlights):
        text = text[:start] + click.style(text[start:end], bold=True, fg="cyan") + text[end:]
    return text

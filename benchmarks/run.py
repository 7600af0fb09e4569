"""Runs the benchmarks and prints a Markdown table. See docs/performance.md."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
from broad import broad
from crawldb import crawldb
from interfaces import interfaces
from rounds import rounds
from scale import fetch_list, pages
from servers import DOCUMENTATION, MANUALS
from sites import documentation, news

SUITES = ("documentation", "manuals", "news", "broad", "rounds", "interfaces", "crawldb", "pages", "fetchlist")


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice(SUITES))
@click.option("--cache", type=Path, default=Path("build/sites"), help="Where the documentation sites are unpacked.")
@click.option("--articles", type=Path, help="A folder of news pages, without which `news` is left out.")
@click.option("--millions", default=5, help="URLs in the crawldb.")
def main(suites: tuple[str, ...], cache: Path, articles: Path | None, millions: int) -> None:
    """Run SUITES, or all of them, on a machine that is doing nothing else."""
    runs = {
        "documentation": lambda work: documentation(work, cache, DOCUMENTATION),
        "manuals": lambda work: documentation(work, cache, MANUALS),
        "interfaces": lambda work: interfaces(work, cache),
        "news": lambda work: (
            news(work, articles) if articles else click.echo("Left out news: no --articles.", err=True)
        ),
        "broad": broad,
        "rounds": rounds,
        "pages": pages,
        "fetchlist": fetch_list,
        "crawldb": lambda work: crawldb(work, millions),
    }
    click.echo("| Work | Figure | Comparison |\n| --- | --- | --- |")
    for suite in suites or SUITES:
        with TemporaryDirectory(prefix="cobnut-benchmark-") as work:
            runs[suite](Path(work))


if __name__ == "__main__":
    main()

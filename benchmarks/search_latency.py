"""Times searches through HTTP, with snippets and facets. See docs/search-page.md."""

import csv
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import click
from measuring import COBNUT


@click.command()
@click.argument("crawl", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--path", default="/api/search", help="What to ask for: /api/search, /search or /api/suggest.")
@click.option("--slowest", default=0, metavar="N", help="List the N queries that cost most.")
def main(crawl: Path, path: str, slowest: int) -> None:
    """Send each query in relevance/ once to a new server on CRAWL, so that no answer comes from a cache. Linux only."""
    with server(crawl) as (port, pid), closing(HTTPConnection("127.0.0.1", port)) as connection:
        first, _ = _timed(connection, pid, f"{path}?q=warm+up")
        timings = {query: _timed(connection, pid, f"{path}?{urlencode({'q': query})}") for query in _queries()}
    click.echo(f"{len(timings)} queries, after a first one that took {first:.0f} ms")
    for name, values in zip(("at the client", "server's CPU"), zip(*timings.values(), strict=True), strict=True):
        median, p95 = statistics.median(values), statistics.quantiles(values, n=20)[-1]
        click.echo(f"{name:14} median {median:6.1f} ms   95th percentile {p95:6.1f} ms   most {max(values):6.1f} ms")
    for query in sorted(timings, key=lambda query: -timings[query][1])[:slowest]:
        click.echo(f"{timings[query][1]:6.1f} ms  {query}")


def _queries() -> Iterator[str]:
    for table in sorted(Path(__file__).with_name("relevance").glob("*.tsv")):
        with table.open(encoding="utf-8") as file:
            yield from (row["query"] for row in csv.DictReader(file, delimiter="\t"))


@contextmanager
def server(crawl: Path) -> Iterator[tuple[int, int]]:
    """The port and the process id of `cobnut serve`."""
    command = [str(COBNUT), "serve", "--dir", str(crawl), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout and re.search(r":(\d+)/", process.stdout.readline())
            if not address:
                raise click.ClickException("The server did not start.")
            yield int(address[1]), process.pid
        finally:
            process.terminate()


def _timed(connection: HTTPConnection, pid: int, target: str) -> tuple[float, float]:
    """Milliseconds that passed, and those that the server computed for. A busy machine swells mostly the first."""
    server_clock = ~pid << 3 | 2  # What clock_getcpuclockid(3) gives, which Python does not wrap.
    computed, started = time.clock_gettime(server_clock), time.perf_counter()
    connection.request("GET", target)
    response = connection.getresponse()
    body = response.read()
    passed = time.perf_counter() - started
    if response.status != 200:
        raise click.ClickException(f"{target} answered {response.status}: {body!r}")
    return 1000 * passed, 1000 * (time.clock_gettime(server_clock) - computed)


if __name__ == "__main__":
    main()

"""`cobnut demo`."""

import shlex
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path

import click

from cobnut.pipeline.cli.options import crawl_options, echo_json, json_option
from cobnut.pipeline.cli.search import echo_results
from cobnut.pipeline.cli.status import status_lines
from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.files import remove
from cobnut.pipeline.search.results import to_json
from cobnut.pipeline.search.searcher import Searcher
from cobnut.pipeline.storage.layout import CRAWL_FILES, DEFAULT_DIR

DEMO_DIR = DEFAULT_DIR.with_name("crawl-demo")
_MARK = "demo.txt"
_NOTE = "`cobnut demo` made this crawl, and replaces it each time that it runs.\n"
_QUERY = "pruning in winter"


@click.command()
@click.option("--no-serve", is_flag=True, help="Print a search and exit.")
@click.option("--port", type=click.IntRange(0, 65535), help="The search page's port.")
@crawl_options
@json_option
@click.pass_context
def demo(
    context: click.Context, no_serve: bool, port: int | None, directory: Path, overrides: dict[str, str], as_json: bool
) -> None:
    """Serve the sample site on loopback, crawl it into data/crawl-demo (or --dir), and open the search page."""
    from cobnut.assets.commands.rounds import run_crawl

    # COBNUT_DIR names the user's own crawl, which the demo must leave alone.
    if context.get_parameter_source("directory") is not click.core.ParameterSource.COMMANDLINE:
        directory = DEMO_DIR
    _clear(directory.expanduser())
    with _sample_site() as url:
        status = run_crawl(directory, {"fetcher.server.delay": 0.0, **overrides}, [url]).status
        results = Searcher(directory).search(_QUERY, 3)
        if as_json:
            echo_json(to_json(results))
        else:
            search = f"cobnut search --dir {shlex.quote(str(directory))}"
            click.echo("\n".join([*status_lines(status, max_trouble=5), f'\n$ {search} "{_QUERY}"\n']))
            echo_results(results)
            click.echo("\nNext, your own site: cobnut crawl https://example.com/docs/")
        if not no_serve:
            from cobnut.pipeline.cli.serve import serve

            context.invoke(serve, directory=directory, overrides={}, open_browser=True, port=port)


def _clear(directory: Path) -> None:
    """Each demo starts afresh, since the sample site's port changes. It deletes only what an earlier demo made."""
    if (directory / _MARK).is_file() and (directory / _MARK).read_bytes() == _NOTE.encode():
        for name in CRAWL_FILES:
            remove(directory / name)
    elif directory.exists() and any(directory.iterdir()):
        raise CobnutError(f"{directory} is not empty, and the demo needs a folder of its own.")
    directory.mkdir(parents=True, exist_ok=True)
    (directory / _MARK).write_text(_NOTE)


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def _sample_site() -> Iterator[str]:
    handler = partial(_QuietHandler, directory=str(files("cobnut.sample_site")))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()

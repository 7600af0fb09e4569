"""`cobnut serve`."""

import gc
import socket
import threading
import webbrowser
from pathlib import Path

import click

from cobnut.pipeline.cli.options import crawl_options
from cobnut.pipeline.cli.search import open_searcher
from cobnut.pipeline.cli.wording import counted
from cobnut.pipeline.web.app import create_app
from cobnut.pipeline.web.server import DEFAULT_HOST, DEFAULT_PORT, is_public, listen, server_for, url_of


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"Default: {DEFAULT_PORT}, or a free one if that is taken.",
)
@click.option("--host", default=DEFAULT_HOST, metavar="ADDRESS", help=f"Where to listen. Default: {DEFAULT_HOST}.")
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="Another host name to answer to.")
@click.option("--open", "open_browser", is_flag=True, help="Open the page in a browser.")
@crawl_options
def serve(
    port: int | None, host: str, names: tuple[str, ...], open_browser: bool, directory: Path, overrides: dict[str, str]
) -> None:
    """Serve the search page and its API. It picks up each new round of a running crawl."""
    directory = directory.expanduser().resolve()
    searcher = open_searcher(directory, overrides)
    # To a socket, an empty host means every interface. An unset shell variable must not publish the crawl.
    with listen(host or DEFAULT_HOST, port) as listener:
        if public := is_public(listener):
            names = (*names, socket.gethostname())
            click.echo("Anyone who can reach this port can read every indexed document.", err=True)
        app = create_app(searcher, directory, host_names=(*names, host or DEFAULT_HOST), is_public=public)
        click.echo(f"Searching {counted(searcher.documents, 'document')} at {url_of(listener)} (Ctrl-C stops it)")
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(url_of(listener),), daemon=True).start()
        gc.freeze()  # Or a query now and then waits 30 ms while the collector visits all the imported modules.
        server_for(app).run([listener])

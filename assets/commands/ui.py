"""`cobnut ui`."""

import os
import shlex
import sys
from pathlib import Path

import click

from cobnut.pipeline.cli.options import crawl_options
from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.storage.store import Store


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
@click.option("--env", "print_env", is_flag=True, help="Only print the variables that Dagster's own commands need.")
@crawl_options
def ui(port: int, print_env: bool, directory: Path, overrides: dict[str, str]) -> None:
    """Start Dagster's web server and daemon on the crawl."""
    from cobnut.assets.instance import dagster_home, open_instance
    from cobnut.assets.partitions import sync_partitions

    if overrides:
        raise CobnutError("Dagster's runs take their settings from the crawl's cobnut.toml, so put them there.")
    store = Store.open(directory, create=True)
    with open_instance(store) as instance:
        sync_partitions(instance, store)
    variables = {"DAGSTER_HOME": str(dagster_home(store)), "COBNUT_DIR": str(store.root)}
    if print_env:
        click.echo("\n".join(f"export {name}={shlex.quote(value)}" for name, value in variables.items()))
        return
    click.echo(f"Dagster will be at http://127.0.0.1:{port}/ in a moment. Ctrl-C stops it.", err=True)
    location = ["--module-name", "cobnut.assets.definitions"]
    command = [sys.executable, "-P", "-m", "dagster", "dev", *location, "--host", "127.0.0.1", "--port", str(port)]
    os.execve(sys.executable, command, {**os.environ, **variables, "DAGSTER_DISABLE_TELEMETRY": "1"})

"""Records how far the crawl may go from its seeds."""

import pyarrow as pa

from cobnut.pipeline.crawldb import SQL
from cobnut.pipeline.storage.database import Database
from cobnut.pipeline.urls.domains import domain_of


def add_scopes(database: Database, *, is_given: bool) -> None:
    """Add the folders of the URLs in the temporary table `seeds`."""
    hosts = database.table("SELECT DISTINCT host FROM seeds")["host"]
    if len(hosts):
        domains = pa.table({"host": hosts, "domain": [domain_of(host) for host in hosts.to_pylist()]})
        database.connection.register("domains", domains)
        database.run(SQL / "add_scopes.sql", is_given=is_given)

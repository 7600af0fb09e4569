"""check: reads all of a crawl, and changes nothing."""

from cobnut.pipeline.check.faults import Fault
from cobnut.pipeline.check.index import index_faults
from cobnut.pipeline.check.segments import segment_faults
from cobnut.pipeline.storage.store import Store


def find_faults(store: Store) -> list[Fault]:
    """Raises CobnutError if the crawldb itself is damaged, since nothing can stand in for that."""
    with store.reading() as database:  # DuckDB verifies each block as it reads it.
        for row in database.rows("SELECT table_name FROM duckdb_tables() WHERE NOT temporary"):
            database.value("SELECT bit_xor(hash(whole)) FROM query_table($table_name) whole", **row)
    return [*segment_faults(store), *index_faults(store)]

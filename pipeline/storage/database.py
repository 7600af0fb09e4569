"""A DuckDB connection that runs our .sql files."""

from __future__ import annotations

import glob
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import duckdb

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    import pyarrow as pa

    from cobnut.pipeline.settings import Settings


@dataclass(frozen=True)
class Database:
    connection: duckdb.DuckDBPyConnection

    def run(self, sql: Path | str, /, **parameters: object) -> duckdb.DuckDBPyConnection:
        """Run the statements in a file or string, binding each `$name`. The last one's result can be fetched."""
        return self.connection.execute(*self._up_to_last(sql, parameters))

    def rows(self, sql: Path | str, /, **parameters: object) -> list[dict[str, Any]]:
        result = self.run(sql, **parameters)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def table(self, sql: Path | str, /, **parameters: object) -> pa.Table:
        return self.relation(sql, **parameters).to_arrow_table()

    def relation(self, sql: Path | str, /, **parameters: object) -> duckdb.DuckDBPyRelation:
        """As `run`, for a last statement that is a query and whose result goes to Arrow."""
        query, values = self._up_to_last(sql, parameters)
        return self.connection.sql(query, params=values)

    def value(self, sql: Path | str, /, **parameters: object) -> Any:
        """The first column of the first row, or None if there is no row."""
        rows = self.run(sql, **parameters).fetchall()
        return rows[0][0] if rows else None

    def view_parts(self, name: str, folders: Iterable[Path], schema: pa.Schema | None = None) -> None:
        """Make the Parquet parts in `folders` a temporary view. Its `filename` column names each row's part.

        If there may be no folders, give the `schema`.
        """
        patterns = [f"{glob.escape(str(folder))}/*.parquet" for folder in folders]
        if not patterns and schema:
            self.connection.register("no_parts", schema.empty_table())
            self.run(f"CREATE OR REPLACE TEMP TABLE {name} AS SELECT *, '' AS filename FROM no_parts")
            return
        self.run(
            f"""SET VARIABLE {name}_parts = $patterns;
            CREATE OR REPLACE TEMP VIEW {name} AS
            FROM read_parquet(getvariable('{name}_parts'), hive_partitioning = false, filename = true)""",
            patterns=patterns,
        )

    def _up_to_last(self, sql: Path | str, parameters: dict[str, object]) -> tuple[duckdb.Statement, dict[str, object]]:
        text = sql.read_text(encoding="utf-8") if isinstance(sql, Path) else sql
        *earlier, last = (
            (statement, {name: parameters[name] for name in statement.named_parameters})
            for statement in self.connection.extract_statements(text)
        )
        for statement, values in earlier:
            self.connection.execute(statement, values)
        return last


def connect(path: Path | None, settings: Settings, *, spill: Path, read_only: bool = False) -> Database:
    connection = duckdb.connect(
        path or ":memory:",
        read_only=read_only,
        config={"memory_limit": f"{settings.runtime.memory_mb}MiB", "autoinstall_known_extensions": False},
    )
    database = Database(connection)
    database.run("SET TimeZone = 'UTC'; SET enable_progress_bar = false; SET temp_directory = $spill", spill=str(spill))
    return database


@contextmanager
def scratch_database(settings: Settings, *, spill_in: Path | None = None) -> Iterator[Database]:
    """A private DuckDB for sorting and joining Parquet files out of core. It takes no lock."""
    with TemporaryDirectory(prefix="cobnut-spill-", dir=spill_in) as spill:
        database = connect(None, settings, spill=Path(spill))
        with database.connection:
            yield database

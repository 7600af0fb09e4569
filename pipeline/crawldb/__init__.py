"""The stages that keep the crawldb: inject, generate, updatedb, invertlinks and dedup."""

from pathlib import Path

SQL = Path(__file__).parent / "sql"

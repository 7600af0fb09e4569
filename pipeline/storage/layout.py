"""The names in a crawl's folder, for those who need them without opening it."""

from pathlib import Path

DEFAULT_DIR = Path("data/crawl")

SETTINGS_FILE = "cobnut.toml"
CRAWLDB_FOLDER = "crawldb"
CRAWLDB_FILE = "crawl.duckdb"
SEGMENTS_FOLDER = "segments"
INDEX_FOLDER = "index"
DAGSTER_FOLDER = "dagster"
CRAWL_FILES = (CRAWLDB_FOLDER, SEGMENTS_FOLDER, INDEX_FOLDER, DAGSTER_FOLDER, SETTINGS_FILE)

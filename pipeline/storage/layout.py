"""The names in a crawl's folder, for those who need them without opening it."""

SETTINGS_FILE = "cobnut.toml"
CRAWL_FILES = ("crawldb", "segments", "index", "dagster", SETTINGS_FILE)

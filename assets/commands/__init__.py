"""The commands that drive Dagster: `crawl`, `demo` and `ui`."""

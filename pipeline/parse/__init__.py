"""The parse stage: `content` into `parse_data`, `parse_text` and `fetcher`."""

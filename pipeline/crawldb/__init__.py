"""The stages that keep the crawldb: inject, generate, updatedb, invertlinks and dedup."""

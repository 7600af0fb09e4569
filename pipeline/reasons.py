"""Reasons that a stage writes into the crawldb and a report looks for there. Stored crawls have these very words."""

OUT_OF_SCOPE = "out of scope (--scope)"
META_REFRESH = "leads to another page by a meta refresh"

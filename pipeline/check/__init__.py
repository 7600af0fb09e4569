"""Verifies a crawl's files, and rebuilds what can be derived."""

"""Keeps a crawl small, and takes things out of it."""

"""Writes a crawl's current documents in formats that other programs read."""

"""The searcher."""

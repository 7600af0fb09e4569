"""The search page and its API: a thin shell over the searcher."""

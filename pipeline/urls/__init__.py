"""URLs: one spelling for each, and whether it may be crawled."""

"""A crawl on disk: its folder, its crawldb and its segments."""

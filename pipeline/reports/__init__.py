"""Questions about a crawl. Nothing here changes it."""

"""Nutch's commands that try the settings and plugins on a URL. They need no crawl, and change none."""

"""Nutch's commands that read a crawl and change nothing in it."""

from pathlib import Path

SQL = Path(__file__).with_name("sql")

"""The archive members that earlier segments hold, noted in a file so that no worker needs the crawldb."""

from pathlib import Path

import pyarrow.parquet as pq


class KnownMembers:
    def __init__(self, path: Path) -> None:
        """Reads what known.sql wrote."""
        self._path = path
        with pq.ParquetFile(path, read_dictionary=["page_url"]) as file:
            pages = file.read(["page_url"], use_threads=False)["page_url"]
        self._pages = {page for chunk in pages.chunks for page in chunk.dictionary.to_pylist()}

    def of(self, page_url: str) -> dict[str, str]:
        """Each member's MD5 by its URL."""
        if page_url not in self._pages:
            return {}
        members = pq.read_table(self._path, filters=[("page_url", "==", page_url)]).to_pydict()
        return dict(zip(members["url"], members["md5"], strict=True))

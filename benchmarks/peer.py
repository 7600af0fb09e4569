"""Scrapy on the same work: `python peer.py SEEDS OUT.jsonl [main-text]`. It builds no index."""

import sys
from pathlib import Path
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor

seed_file, out, *wants_main_text = sys.argv[1:]
if wants_main_text:
    import trafilatura


class Peer(Spider):
    name = "peer"
    start_urls = Path(seed_file).read_text().split()
    extractor = LinkExtractor(allow_domains=[urlsplit(url).netloc for url in start_urls])

    def parse(self, response):
        if isinstance(response, HtmlResponse):
            tree = response.selector.root
            text = trafilatura.extract(response.text) if wants_main_text else " ".join(tree.itertext())
            yield {"url": response.url, "title": tree.findtext(".//title"), "text": text}
            yield from (Request(link.url) for link in self.extractor.extract_links(response))


LIKE_OURS = {
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_DELAY": 0,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
    "CONCURRENT_REQUESTS": 32,
}
UNNEEDED = dict.fromkeys(("COOKIES_ENABLED", "TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED", "LOG_ENABLED"), False)
process = CrawlerProcess({**LIKE_OURS, **UNNEEDED, "FEEDS": {out: {"format": "jsonlines", "overwrite": True}}})
process.crawl(Peer)
process.start()

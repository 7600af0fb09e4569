import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from itertools import cycle, islice
from urllib.parse import urlsplit

import pytest

from support.corpus import ENGINES, Corpus, page, url_of
from support.serving import serving_by_command

CLIENTS, ROUNDS, PAGES = 50, 6, 5
VIEWS = ["search", "rss", "cached", "anchors", "explain", "api/suggest"]


def pages(number):
    return [page(f"{number}-{n}", "hazel grove") for n in range(PAGES)]


def browse(served, started, finished):
    """Searches and looks at a view in turn, and gives the totals that it saw."""

    def get(path):
        connection.request("GET", f"/{path}?q=hazel+grove&url={url_of('0-0')}")
        response = connection.getresponse()
        assert response.status == 200
        return response.read()

    totals = set()
    with closing(HTTPConnection(urlsplit(served.url).netloc)) as connection:
        started.wait()
        for view in islice(cycle(VIEWS), 1000):
            totals.add(json.loads(get("api/search"))["total"])
            get(view)
            if finished.wait(0.1):
                break
    return totals


@pytest.mark.parametrize("engine", ENGINES)
def test_fifty_clients_see_whole_rounds_and_no_error_while_the_index_changes(tmp_path, engine):
    corpus = Corpus(tmp_path, engine)
    corpus.round(pages(0))
    started, finished = threading.Barrier(CLIENTS + 1), threading.Event()

    with serving_by_command(tmp_path) as served, ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(browse, served, started, finished) for _ in range(CLIENTS)]
        try:
            started.wait()
            for number in range(1, ROUNDS):
                corpus.round(pages(number))
            corpus.finish()
        finally:
            finished.set()
        seen = set().union(*(client.result() for client in clients))

        assert seen <= {PAGES * rounds for rounds in range(1, ROUNDS + 1)}
        assert served.get("api/search", q="hazel").json()["total"] == PAGES * ROUNDS

from datetime import UTC, datetime

import pytest

from support.corpus import Corpus, page
from support.serving import serving

MARKUP = "\"'></title></a><script>window.ran=1</script><img src=x onerror=window.ran=1>]]>\x01\uffff"


def _pages():
    for n in range(1, 26):
        yield page(f"{n:02}", f"Hazel note {n}.", title=f"Note {n}", date=datetime(2024, 1, n, tzinfo=UTC))
    yield page("pruning", "Prune the hazel in winter.\nThen burn the twigs.", title="Pruning")
    yield page("home", "Welcome.", title="Home", links={"pruning": "cutting back"})
    yield page("secret", "A walnut ledger.", title="Ledger", noarchive=True)
    yield page("long", f"Marathon {'step ' * 210_000}finish", title="W" * 300)
    yield page("http://example.org/leaflet.pdf", "Hazel leaflet.", title="Leaflet", content_type="application/pdf")
    yield page("http://example.org/de", "Hazel heißt Haselnuss.", title="Haselnuss", language="de")
    yield page("file:///share/caf%C3%A9%20plan.txt", "An almond plan.", content_type="text/plain")
    yield page("javascript:window.ran=1", "Hostile scheme.", title="Scheme")
    yield page(
        f"http://example.com/h.zip::{MARKUP}",
        f"Hostile {MARKUP} text.",
        title=MARKUP,
        page_url="http://example.com/h.zip",
        container="http://example.com/h.zip",
        path=MARKUP,
        language=MARKUP,
        content_type=MARKUP,
    )
    yield page("linker", "Links.", links={f"http://example.com/h.zip::{MARKUP}": MARKUP})


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    corpus = Corpus(tmp_path_factory.mktemp("crawl"))
    corpus.crawl(list(_pages()))
    return corpus.store.root


@pytest.fixture(scope="module")
def served(folder):
    with serving(folder) as served:
        yield served


@pytest.fixture
def markup():
    return MARKUP

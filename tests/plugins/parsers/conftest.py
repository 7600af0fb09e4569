import pytest

from support.parsing import Fetched, parsed_rows


@pytest.fixture
def parse_one(store, executor):
    """The row that the parse stage makes of one file."""

    def run(body, path="/dir/page.html", content_type="text/html", *, settings=None, **fetched):
        [row] = parsed_rows(store, executor, Fetched(path, body, content_type, **fetched), settings=settings).values()
        return row

    return run

import shutil
import subprocess
import sys

import pytest

from cobnut.pipeline.web import server
from support.command import cobnut
from support.corpus import Corpus, page
from support.serving import serving_by_command


@pytest.fixture
def index(tmp_path):
    corpus = Corpus(tmp_path / "crawl")
    corpus.crawl([page("a", "hazel")])
    return shutil.copytree(corpus.store.index_folder, tmp_path / "copied ïndex")


@pytest.mark.parametrize("options", [[], ["--host", ""]])
def test_it_serves_a_copied_index_on_loopback(index, options):
    with serving_by_command(index, *options, "--allow-host", "search.example.com") as served:
        assert served.get("api/search", {"Host": "search.example.com"}, q="hazel").json()["total"] == 1
        assert served.get("api/search", {"Host": "192.0.2.1"}, q="hazel").status_code == 400


def test_a_port_that_was_asked_for_and_is_taken_is_one_clear_error(index):
    with server.listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        result = cobnut("serve", "--dir", index, "--port", port, check=False)

    assert result.returncode == 1
    assert result.stderr == f"Error: Port {port} is in use. Choose another with --port, or leave that out.\n"


def test_a_free_port_stands_in_for_a_taken_default(monkeypatch):
    with server.listen("127.0.0.1", 0) as taken:
        monkeypatch.setattr(server, "DEFAULT_PORT", taken.getsockname()[1])
        with server.listen("127.0.0.1", None) as listener:
            assert server.url_of(listener) != server.url_of(taken)


def test_a_folder_without_an_index_is_one_clear_error(tmp_path):
    assert cobnut("serve", "--dir", tmp_path, check=False).stderr.startswith("Error: There is no index in")


def test_serving_loads_nothing_of_the_crawler():
    code = "import sys, cobnut.pipeline.cli.serve; print({'duckdb', 'dagster', 'requests'} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"

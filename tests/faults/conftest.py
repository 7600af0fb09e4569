import shutil
import subprocess
from contextlib import nullcontext

import pytest

from cobnut.pipeline import Crawl
from cobnut.pipeline.execution import executors
from support.outcomes import publish
from support.site import Site


@pytest.fixture
def disk(tmp_path):
    """A small file system of the test's own, which only root may mount."""
    (folder := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("cannot mount a tmpfs")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(scope="session")
def crawled(tmp_path_factory, executor):
    """A site, and a folder with a crawl of it."""
    publish(site := Site(), "old")
    folder = tmp_path_factory.mktemp("crawled")
    (folder / "cobnut.toml").write_text('"fetcher.server.delay" = 0\n')
    crawl = Crawl(folder)
    crawl.executor = executor
    crawl.run(site.url())
    yield site, folder
    site.stop()


@pytest.fixture
def site(crawled):
    site, _ = crawled
    publish(site, "old")
    site.requests.clear()
    return site


@pytest.fixture
def folder(crawled, tmp_path, executor, monkeypatch):
    """A copy of the crawl, in which commands use the workers that are running already."""
    monkeypatch.setattr(executors, "closing", lambda _: nullcontext(executor))
    return shutil.copytree(crawled[1], tmp_path / "crawl")

"""SIGKILL at random moments. COBNUT_KILL_TRIALS=40 makes this a long test."""

import io
import os
import random
import subprocess
import sys
import time
import zipfile
from contextlib import suppress

import psutil
import pytest

from cobnut.pipeline import Crawl
from support.crawls import fill
from support.waiting import wait_until

TRIALS = int(os.environ.get("COBNUT_KILL_TRIALS", "1"))
KILLS_A_STEP = 3
START = """
import sys
from datetime import UTC, datetime
from cobnut.pipeline import Crawl
from cobnut.pipeline.storage.catalogue import segments_on_disk
from cobnut.pipeline.upkeep.merge import merge_segments
from cobnut.pipeline.upkeep.prune import prune
crawl, seeds = Crawl(sys.argv[1], {"fetcher.server.delay": 0.01}), sys.argv[2:]
print(flush=True)
"""
CRAWL = "crawl.run(seeds)"
REFRESH = "crawl.run(seeds, refresh=True)"
COMPACT = """
merge_segments(crawl.store, segments_on_disk(crawl.store), now=datetime.now(UTC))
prune(crawl.store, now=datetime.now(UTC), grace=False)
"""


def publish(site, version):
    paths = fill(site, 12, f"{site.host} common")
    site.page(paths[0], f"changing {version}", [f"/only-in-{version}", "/a.zip", "/moved", "/copy"])
    site.page(f"/only-in-{version}", f"deep common {version}")
    site.redirect("/moved", paths[1])
    site.routes["/copy"] = site.routes[paths[2]]
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in (("steady.txt", site.host), ("changing.txt", f"{site.host} {version}")):
            archive.writestr(zipfile.ZipInfo(name), f"common {text}")
    site.serve("/a.zip", data.getvalue(), content_type="application/zip")
    if version == "new":
        site.serve(paths[3], status=410)


def run(step, folder, seeds, kill_after=None, choose=None):
    """Returns the seconds that the step's work took."""
    with psutil.Popen([sys.executable, "-c", START + step, folder, *seeds], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        started, family = time.monotonic(), []
        with suppress(psutil.TimeoutExpired):
            assert process.wait(kill_after) == 0
            return time.monotonic() - started
        with suppress(psutil.NoSuchProcess):
            family = process.children(recursive=True)
            choose([process, process, *family[:1], *family[-1:]]).kill()
        assert process.wait() in (0, -9)
    wait_until(lambda: not any(is_alive(each) for each in family), seconds=20)
    return None


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def outcome(folder):
    crawl = Crawl(folder)
    # A refresh that starts again finds unchanged what its first start had fetched.
    pages = "SELECT url, replace(status, 'notmodified', 'fetched') AS status, score, depth, md5 FROM pages"
    tables = [crawl.sql(f"{query} ORDER BY ALL") for query in (pages, "FROM links", "SELECT url, text FROM documents")]
    strays = [path.name for path in folder.rglob("*") if path.suffix in (".partial", ".removed", ".journal", ".wal")]
    return tables, [(hit.url, hit.score) for hit in crawl.search("common", 100, per_site=0).hits], strays


@pytest.mark.timeout(120 + 120 * TRIALS)
def test_a_crawl_that_is_killed_again_and_again_ends_as_an_unbroken_one(sites, tmp_path):
    hosts = [sites(), sites()]
    seeds, chance = [site.url() for site in hosts], random.Random(TRIALS)
    unbroken, broken = tmp_path / "unbroken", [tmp_path / f"broken{trial}" for trial in range(TRIALS)]

    for version, step in (("old", CRAWL), ("new", REFRESH), ("new", COMPACT)):
        for site in hosts:
            publish(site, version)
        seconds = run(step, unbroken, seeds)
        expected = outcome(unbroken)
        assert len(expected[1]) > 20
        for folder in broken:
            for _ in range(KILLS_A_STEP):
                run(step, folder, seeds, chance.uniform(0, 0.7 * seconds), chance.choice)
            run(step, folder, seeds)
            assert outcome(folder) == expected

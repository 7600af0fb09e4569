"""A polite fetch of many slow hosts, judged by the server's own log."""

import asyncio
import resource
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from measuring import COBNUT, report, timed
from servers import free_port

HOSTS, PAGES, LATENCY, DELAY = 1000, 30, 0.2, 1.0


def broad(work: Path) -> None:
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    log = asyncio.run(_fetch(work))
    times = [moment for requests in log.values() for request in requests for moment in request]
    rate = sum(map(len, log.values())) / (max(times) - min(times) + DELAY)
    gap = min(after[0] - before[1] for requests in log.values() for before, after in pairwise(requests))
    allowed = HOSTS / (LATENCY + DELAY)
    report(
        f"Fetch of {HOSTS:,} slow hosts",
        f"{rate:.0f} pages/s",
        f"{rate / allowed:.0%} of the polite rate; least gap {gap:.3f} s",
    )


async def _fetch(work: Path) -> dict[str, list[tuple[float, float]]]:
    log: dict[str, list[tuple[float, float]]] = defaultdict(list)

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while request := await reader.readuntil(b"\r\n\r\n"):
                started = time.monotonic()
                await asyncio.sleep(LATENCY)
                body = b"<p>" + request.split()[1] + b" words" * 500
                log[writer.get_extra_info("sockname")[0]].append((started, time.monotonic()))
                writer.write(
                    b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
                )
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    hosts, port, crawl = [f"127.1.{n // 250}.{n % 250 + 1}" for n in range(HOSTS)], free_port(), work / "crawl"
    (work / "seeds").write_text("".join(f"http://{host}:{port}/{page}\n" for host in hosts for page in range(PAGES)))
    async with await asyncio.start_server(answer, hosts, port):
        for command in (["inject", work / "seeds"], ["generate"], ["fetch", "-all"]):
            await asyncio.to_thread(timed, COBNUT, *command, "--dir", crawl)
    return log

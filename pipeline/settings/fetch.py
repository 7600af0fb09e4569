"""Settings for the fetcher and its protocols."""

from dataclasses import dataclass
from typing import Literal

from cobnut.pipeline.settings.option import option


@dataclass(frozen=True)
class FetchSettings:
    agent: str = option("http.agent.name", "cobnut", "The name in the User-Agent header and in robots.txt.")
    delay: float = option("fetcher.server.delay", 1.0, "Seconds between requests to a host.", minimum=0)
    per_host: int = option("fetcher.threads.per.queue", 1, "Connections to a host at once.", minimum=1)
    queue_mode: Literal["byHost", "byDomain", "byIP"] = option(
        "fetcher.queue.mode", "byHost", "What shares one delay and connection limit."
    )

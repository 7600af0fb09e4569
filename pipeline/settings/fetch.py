"""Settings for the fetcher and its protocols."""

import re
from dataclasses import dataclass
from typing import Literal

from cobnut.pipeline.settings.option import Table, option

QueueMode = Literal["byHost", "byDomain", "byIP"]


def _check_agent(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][ -~]*", name):
        raise ValueError("give a name in ASCII that starts with a letter or digit")


def _check_ascii(text: str) -> None:
    if not re.fullmatch(r"[ -~]*", text):
        raise ValueError("it goes in a header, so it must be one line of ASCII")


def _check_positive(seconds: float) -> None:
    if not 0 < seconds <= 1e6:
        raise ValueError("it must be more than 0 and at most a million")


def _check_origins(table: Table) -> None:
    for origin, _ in table:
        if not re.fullmatch(r"(?i)(https?|ftp)://[^/?#@\s]+/?", origin):
            raise ValueError("the name must end in an origin without a path, such as https://wiki.example.com")


def _secrets(name: str, help: str) -> Table:
    where = "The star is the one origin that gets it, and `${NAME}` is read from the environment."
    return option(name, (), f"{help} {where}", check=_check_origins, is_secret=True)


@dataclass(frozen=True)
class FetchSettings:
    agent: str = option(
        "http.agent.name", "cobnut", "The name in the User-Agent header and in robots.txt.", check=_check_agent
    )
    agent_url: str = option(
        "http.agent.url", "", "A page about your crawl, for the User-Agent header.", check=_check_ascii
    )
    agent_email: str = option("http.agent.email", "", "Your address, for the User-Agent header.", check=_check_ascii)

    delay: float = option("fetcher.server.delay", 1.0, "Seconds between requests to a host.", minimum=0)
    per_host: int = option("fetcher.threads.per.queue", 1, "Connections to a host at once.", minimum=1)
    queue_mode: QueueMode = option("fetcher.queue.mode", "byHost", "What shares one delay and connection limit.")
    threads: int = option("fetcher.threads.fetch", 1000, "Most connections that one worker has open.", minimum=1)

    round_minutes: float = option(
        "fetcher.timelimit.mins", 180.0, "Minutes after which a round starts no request; -1 is no limit.", minimum=-1
    )
    parse: bool = option("fetcher.parse", False, "Whether the `fetch` command also parses its segment.")
    timeout_ms: int = option("http.timeout", 20_000, "Milliseconds that a server may stay silent.", minimum=1)
    time_limit: float = option(
        "http.time.limit",
        30.0,
        "Seconds for a whole request. A large download earns more while it keeps coming.",
        check=_check_positive,
    )
    max_size: int = option(
        "http.content.limit",
        2 * 1024**3,
        "Most bytes in a file, by any protocol, before or after decompression; -1 is no limit.",
        minimum=-1,
    )

    verify_tls: bool = option("http.tls.certificates.check", True, "Whether a server's certificate must be valid.")
    ca_file: str = option("http.tls.ca.file", "", "A PEM file of certificate authorities to trust as well.")
    allow_private: bool = option(
        "fetcher.allow.private.addresses", False, "Whether hosts that were not seeded may have private addresses."
    )

    proxy_host: str = option("http.proxy.host", "", "A proxy to use in place of those that the environment names.")
    proxy_port: int = option("http.proxy.port", 8080, "The proxy's port.", minimum=1)
    proxy_user: str = option("http.proxy.username", "", "The user name for the proxy.")
    proxy_password: str = option(
        "http.proxy.password", "", "Its password; `${NAME}` is read from the environment.", is_secret=True
    )
    proxy_exceptions: tuple[str, ...] = option("http.proxy.exception.list", (), "Domains to reach without the proxy.")

    basic: Table = _secrets("http.auth.basic.*", "`user:password` for Basic authentication.")
    bearer: Table = _secrets("http.auth.bearer.*", "A bearer token.")
    cookies: Table = _secrets("http.cookie.*", "Cookies, as `name=value; name=value`.")
    headers: Table = _secrets("http.headers.*", "Request headers, one `Name: value` a line.")
    ftp_logins: Table = _secrets("ftp.auth.*", "`user:password` for an FTP server.")

    @property
    def timeout(self) -> float:
        return self.timeout_ms / 1000

"""What a robots.txt says to one agent (RFC 9309).

The groups are chosen here, and Protego matches their rules. Left to choose, it ends a group at a Crawl-delay line, and
takes a group for `cob` to be one for `cobnut`.
"""

import codecs
import math
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from urllib.parse import quote

from protego import Protego

MAX_BYTES = 1024 * 1024  # 2.5 asks for at least half of this.

# Misspellings and a missing colon are common enough to honour.
_RECORD = re.compile(
    r"""\s*(?:(?P<agent>use[rg][-_ ]?agent)|(?P<allow>allow)|(?P<disallow>d[ie]a?s+a?l+[oa]w)
    |(?P<delay>crawl[-_ ]?delay)|(?P<sitemap>site-?maps?))(?:\s*:|\s)""",
    re.IGNORECASE | re.VERBOSE,
)
_BARE_SITEMAP = re.compile(r"https?://(?=\S*sitemap)\S*", re.IGNORECASE)
_PRODUCT_TOKEN = re.compile(r"\*(?!\S)|[\w-]*")
_ASCII = bytes(range(0x20, 0x7F)) + b"\t\r\n"


@dataclass(frozen=True)
class RobotsTxt:
    agent: str
    fetched_at: float
    rules: list[str]  # The Allow and Disallow lines of the agent's groups.
    delay: float
    sitemaps: list[str]

    def matcher(self) -> Callable[[str], bool]:
        """A function that tells whether a URL is allowed."""
        if not self.rules:
            return lambda url: True
        protego = Protego.parse("\n".join(["User-agent: *", *self.rules]))
        return lambda url: protego.can_fetch(url, "*")


@dataclass
class _Group:
    rules: list[str] = field(default_factory=list)
    delay: float = 0.0


def read_robots(body: bytes, agent: str) -> RobotsTxt:
    """Merge the groups that name the agent, or failing those the groups for `*` (2.2.1)."""
    ours = _token(agent)
    groups: dict[str, _Group] = {}
    current: set[str] = set()
    sitemaps: list[str] = []
    has_rules = False
    for name, value in _records(body):
        if name == "sitemap":
            sitemaps.append(value)
        elif name == "agent":
            # Only a rule ends the list of a group's agents: other records must not (2.2.4).
            named = {_token(each) for each in value.split(",")} & {ours, "*"}
            current, has_rules = named if has_rules else current | named, False
            groups |= {token: _Group() for token in named - groups.keys()}
        elif name == "delay":
            for token in current:
                groups[token].delay = max(groups[token].delay, _seconds(value))
        else:
            has_rules = True
            for token in current:
                groups[token].rules.append(f"{name}: {value}")
    group = groups.get(ours) or groups.get("*") or _Group()
    return RobotsTxt(agent, time.time(), group.rules, group.delay, [url for url in dict.fromkeys(sitemaps) if url])


def _records(body: bytes) -> Iterator[tuple[str | None, str]]:
    if len(body) > MAX_BYTES:
        body = body[:MAX_BYTES].rpartition(b"\n")[0]  # Half a rule would say something else.
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        body = body.decode("utf-16", "replace").encode()
    # Rules are compared with URLs as escaped bytes (2.2.2), whatever the file's encoding.
    for line in quote(body.removeprefix(codecs.BOM_UTF8), _ASCII).splitlines():
        if record := _RECORD.match(line):
            yield record.lastgroup, line[record.end() :].partition("#")[0].strip()
        elif _BARE_SITEMAP.fullmatch(line.strip()):
            yield "sitemap", line.strip()


def _token(agent: str) -> str:
    """The name without a version or comment, in lower case."""
    token = _PRODUCT_TOKEN.match(agent.strip().lower())
    return token[0] if token else ""


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        return 0.0
    return seconds if math.isfinite(seconds) else 0.0

"""What a document asks of robots, in a meta element or an X-Robots-Tag header."""

import re

from cobnut.pipeline.parse.interfaces import Parsed

_NAMED = re.compile(r"\s*([\w.-]+)\s*:(.*)")
_WITH_VALUE = re.compile(r"(max-[\w-]+|unavailable_after)\s*:\s*[^\s,;]*")  # These are no robots' names.


def obey(rules: str, agent: str, parsed: Parsed) -> None:
    """Mark `parsed` by rules such as `noarchive, otherbot: noindex, nofollow`. A name holds to its line's end."""
    for line in rules.lower().splitlines():
        is_ours = True
        for rule in _WITH_VALUE.sub("", line).split(","):
            if named := _NAMED.match(rule):
                is_ours, rule = named[1] in (agent.lower(), "robots"), named[2]
            words = set(re.split(r"[\s;]+", rule)) if is_ours else set()
            parsed.noindex |= bool(words & {"noindex", "none"})
            parsed.nofollow |= bool(words & {"nofollow", "none"})
            parsed.noarchive |= "noarchive" in words

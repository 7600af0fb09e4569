"""Java's regular expressions and replacement strings, in which Nutch's rules are written."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

_ESCAPE = re.compile(r"\\Q(?P<quoted>.*?)(?:\\E|$)|\\k<(?P<group>\w+)>|\\.", re.DOTALL)
_REFERENCE = re.compile(r"\\(?P<escaped>.)|\$(?P<number>\d+)|\$\{(?P<name>\w+)\}|(?P<stray>[$\\])", re.DOTALL)


def java_regex(pattern: str) -> regex.Pattern[str]:
    """Raises ValueError if it is not a regular expression."""
    import regex

    def respell(escape: re.Match[str]) -> str:
        if escape["quoted"] is not None:
            return re.escape(escape["quoted"])
        return f"(?P={escape['group']})" if escape["group"] else escape[0]

    try:
        return regex.compile(_ESCAPE.sub(respell, pattern), regex.VERSION1)  # Version 1 has Java's [a-z&&[^b]].
    except (regex.error, RecursionError) as error:
        raise ValueError(f"{pattern[:200]} is not a regular expression ({error})") from None


def java_replacement(text: str, pattern: regex.Pattern[str]) -> str:
    """A replacement with `$1` and `${name}`, as `pattern.sub` takes it. Raises ValueError for a missing group."""

    def respell(reference: re.Match[str]) -> str:
        if reference["escaped"]:
            return reference["escaped"].replace("\\", r"\\")
        if reference["name"] in pattern.groupindex:
            return rf"\g<{reference['name']}>"
        digits = reference["number"] or ""
        # Java takes as many digits as name a group, so $10 may be group 1 and a zero.
        for length in range(len(digits), 0, -1):
            if int(digits[:length]) <= pattern.groups:
                return rf"\g<{digits[:length]}>{digits[length:]}"
        raise ValueError(f"{reference[0]} in {text[:200]} names no group of the pattern")

    return _REFERENCE.sub(respell, text)

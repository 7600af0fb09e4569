"""Registered domains."""

from functools import cache
from typing import Any


def domain_of(host: str) -> str:
    """`example.co.uk` for `www.example.co.uk`. An address, or a name without a registered domain, is its own."""
    is_address = host.startswith("[") or host.rpartition(".")[2].isdigit()
    return host if is_address or "." not in host else _suffixes().privatesuffix(host) or host


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()

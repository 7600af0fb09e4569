"""Reads credentials from the settings and the environment. No message here may quote a value."""

import os
import re

from ada_url import URL

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.settings.option import Table


def by_origin(table: Table) -> dict[str, str]:
    """A family of settings, keyed by origins in their normal spelling."""
    return {_normal(origin): expanded(value) for origin, value in table}


def expanded(value: str) -> str:
    return re.sub(r"\$\{(\w+)\}", lambda name: _variable(name[1]), value).strip()


def _variable(name: str) -> str:
    if not os.environ.get(name):
        raise CobnutError(f"The environment variable {name}, which a setting names, is not set.")
    return os.environ[name].strip()


def _normal(origin: str) -> str:
    try:
        return URL(origin).origin
    except ValueError:
        raise CobnutError(f"Credentials are set for {origin}, which is not a valid origin.") from None

"""Scoring by OPIC (online page importance computation)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cobnut.pipeline.hooks import hookimpl

if TYPE_CHECKING:
    from collections.abc import Iterable

    import pyarrow as pa

    from cobnut.pipeline.crawldb.interfaces import Scoring
    from cobnut.pipeline.settings import Settings


def equal_shares(pages: pa.Table) -> pa.Array:
    import pyarrow.compute as pc

    return pc.divide(pages["score"], pages["outlinks"])


@hookimpl
def scorings(settings: Settings) -> Iterable[Scoring]:
    return [equal_shares]

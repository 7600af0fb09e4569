"""Decides which linked URLs join the crawl, and decides again when the rules change."""

from collections.abc import Callable
from datetime import datetime

import pyarrow as pa

from cobnut.pipeline.crawldb import SQL
from cobnut.pipeline.reasons import OUT_OF_SCOPE
from cobnut.pipeline.registry import rules_digest
from cobnut.pipeline.settings import Settings
from cobnut.pipeline.settings.crawldb import DAY
from cobnut.pipeline.storage.database import Database
from cobnut.pipeline.storage.store import Store
from cobnut.pipeline.urls.policy import MALFORMED, NOFOLLOW, NOT_INCLUDED, TOO_LONG, url_policy

FILE_LINK = "only a folder's listing can lead to a file: URL"
TOO_DEEP = "too many links from a seed (--depth)"

LONG_STEP = 10
"""What a clear sign of a trap adds to a way's `repeats`, where a faint one adds 1. See trap_signs.sql."""

# Refusals that lie in the link and not in the rules, so that only a better link can lift them.
_FINAL = [MALFORMED, TOO_LONG, NOFOLLOW, FILE_LINK]


def url_rules(settings: Settings) -> str:
    return rules_digest((settings.urls, settings.runtime.plugin))


def admit(database: Database, settings: Settings, now: datetime) -> int:
    """Move the temporary table `candidates` into `pages` or `refused`. Returns how many became pages."""
    urls = settings.urls
    admitted: int = database.value(
        SQL / "admit.sql",
        now=now,
        interval=settings.crawldb.interval,
        day=DAY,
        scope=urls.scope,
        max_depth=urls.max_depth,
        max_repeats=urls.trap_chain * LONG_STEP,
        trap_copies=urls.trap_copies,
        final=_FINAL,
        out_of_scope=OUT_OF_SCOPE,
        too_deep=TOO_DEEP,
    )
    return admitted


def reconsider(database: Database, settings: Settings, now: datetime) -> None:
    """Judge known URLs again if the rules have changed, or refused ones if a seed or a shorter path has been added."""
    [state] = database.rows("FROM state")
    rules_changed = state["url_rules"] != url_rules(settings)
    if not (rules_changed or state["has_widened"]):
        return
    if database.value("SELECT 1 FROM refused WHERE reason = $too_deep LIMIT 1", too_deep=TOO_DEEP):
        while database.value(SQL / "shorten_depths.sql"):
            pass
    urls = database.table(SQL / "doubted.sql", all_pages=rules_changed, final=_FINAL)
    view_verdicts(database, urls, url_policy(settings).refusal)
    database.run(SQL / "reconsider.sql", not_included=NOT_INCLUDED, url_rules=url_rules(settings))
    admit(database, settings, now)


def doubt_admissions(store: Store) -> None:
    """Have every URL judged again before the next fetch list, since some came in past the filters."""
    with store.exclusive(), store.writing() as database:
        database.run("UPDATE state SET url_rules = ''")


def view_verdicts(database: Database, urls: pa.Table, judge: Callable[[str], str | None]) -> None:
    """Add the view `verdicts(url, verdict)`. Plugins are Python, so this is the one loop over crawldb rows."""
    schema = pa.schema([("url", pa.string()), ("verdict", pa.string())])
    batches = [
        pa.record_batch([batch["url"], [judge(url) for url in batch["url"].to_pylist()]], schema=schema)
        for batch in urls.to_batches(50_000)
    ]
    database.connection.register("verdicts", pa.Table.from_batches(batches, schema))

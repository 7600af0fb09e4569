"""`readdb -stats`."""

from collections.abc import Iterator
from typing import Any

from cobnut.pipeline.nutch.readers import SQL
from cobnut.pipeline.nutch.readers.listings import reading
from cobnut.pipeline.storage.store import Store

QUANTILES = [0.01, 0.05, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9, 0.95, 0.99]
_STATUSES = "SELECT status, status_code(status) AS code, count(*) AS urls FROM pages GROUP BY status ORDER BY code"
_HOSTS = "SELECT host, count(*) FROM pages WHERE status = $status GROUP BY ALL ORDER BY host"


def crawldb_stats(store: Store, *, by_host: bool) -> dict[str, Any]:
    with reading(store) as database:
        [stats] = database.rows(SQL / "stats.sql", quantiles=QUANTILES)
        statuses = {row.pop("status"): row for row in database.rows(_STATUSES)}
        for status in statuses if by_host else ():
            statuses[status]["hosts"] = dict(database.run(_HOSTS, status=status).fetchall())
    if not stats["urls"]:
        return {"urls": 0, "statuses": statuses}
    return stats | {
        "score_quantiles": dict(zip(QUANTILES, stats["score_quantiles"], strict=True)),
        "statuses": statuses,
    }


def stats_lines(stats: dict[str, Any]) -> Iterator[str]:
    yield f"TOTAL urls:\t{stats['urls']}"
    if not stats["urls"]:
        return
    yield f"shortest fetch interval:\t{_duration(stats['min_interval'])}"
    yield f"avg fetch interval:\t{_duration(stats['avg_interval'])}"
    yield f"longest fetch interval:\t{_duration(stats['max_interval'])}"
    yield f"earliest fetch time:\t{stats['earliest_fetch']}"
    yield f"avg of fetch times:\t{stats['avg_fetch']}"
    yield f"latest fetch time:\t{stats['latest_fetch']}"
    yield from (f"retry {retries}:\t{urls}" for retries, urls in stats["retries"].items())
    yield from (f"score quantile {quantile}:\t{score}" for quantile, score in stats["score_quantiles"].items())
    yield from (f"{name} score:\t{stats[f'{name}_score']}" for name in ("min", "avg", "max"))
    for status, counts in stats["statuses"].items():
        yield f"status {counts['code']} ({status}):\t{counts['urls']}"
        yield from (f"   {host} :\t{urls}" for host, urls in counts.get("hosts", {}).items())


def _duration(seconds: int) -> str:
    days, rest = divmod(seconds, 86400)
    clock = f"{rest // 3600:02}:{rest // 60 % 60:02}:{rest % 60:02}"
    return f"{days} days, {clock}" if days else clock

"""Scores Cobnut's ranking beside stock Whoosh's over the same documents. See docs/search.md."""

import csv
import html
import json
import math
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from whoosh import analysis, fields, index, query

from cobnut.pipeline import Crawl
from cobnut.pipeline.search.matching import Match
from cobnut.pipeline.search.searcher import Searcher
from cobnut.pipeline.storage.documents import view_documents
from cobnut.pipeline.storage.store import Store

DEPTH = 10
_TEXT = analysis.StemmingAnalyzer()
Rank = Callable[[str], list[str]]
"""The URLs of the best hits for a query."""

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
peer_option = click.option("--peer/--no-peer", default=True, help="Score stock Whoosh too, which takes minutes.")


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("crawl", type=FOLDER)
@click.option("--misses", is_flag=True, help="List the queries whose first hit is wrong.")
@peer_option
def sites(crawl: Path, misses: bool, peer: bool) -> None:
    """Mean reciprocal rank of the query sets in this folder, on a crawl of the eight documentation sites."""
    for system, rank in _systems(crawl, "all", peer):
        for path in sorted(Path(__file__).parent.glob("*.tsv")):
            scores = []
            for row in _table(path):
                urls, endings = rank(row["query"]), tuple(f"/{page}" for page in row["pages"].split())
                scores.append(next((1 / place for place, url in enumerate(urls, 1) if url.endswith(endings)), 0))
                if misses and scores[-1] < 1:
                    print(f"  {scores[-1]:.2f} {row['query']}: {' '.join(urls[:2])}")
            print(f"{system:<14}{path.stem:<12}MRR@{DEPTH} {statistics.mean(scores):.3f} ({len(scores)} queries)")


@main.command()
@click.argument("collection", type=FOLDER)
@click.argument("crawl", type=click.Path(file_okay=False, path_type=Path))
@click.option("--engine", default="whoosh")
@peer_option
def judged(collection: Path, crawl: Path, engine: str, peer: bool) -> None:
    """nDCG of a COLLECTION (documents.jsonl, queries.jsonl, qrels.tsv), crawled as pages into CRAWL."""
    pages = crawl.with_name(f"{crawl.name}-pages")
    if not pages.exists():
        pages.mkdir(parents=True)
        for document in _lines(collection / "documents.jsonl"):
            title, text = html.escape(document["title"]), html.escape(document["text"])
            page = f"<!doctype html><meta charset=utf-8><title>{title}</title><h1>{title}</h1><p>{text}</p>"
            (pages / f"{document['id']}.html").write_text(page, encoding="utf-8")
    with Crawl(crawl, {"index.engine": engine}) as crawler:
        crawler.run(pages)

    gains: dict[str, dict[str, int]] = {}
    for row in _table(collection / "qrels.tsv"):
        gains.setdefault(row["query_id"], {})[row["document_id"]] = int(row["relevance"])
    for system, rank in _systems(crawl, "any", peer):
        scores = []
        for asked in _lines(collection / "queries.jsonl"):
            gain = gains[asked["id"]]
            found = [gain.get(Path(url).stem, 0) for url in rank(asked["text"])]
            scores.append(_discounted(found) / _discounted(sorted(gain.values(), reverse=True)))
        print(f"{system:<14}nDCG@{DEPTH} {statistics.mean(scores):.3f} ({len(scores)} queries)")


def _systems(crawl: Path, match: Match, peer: bool) -> Iterator[tuple[str, Rank]]:
    searcher, seconds = Searcher(crawl), []

    def rank(text: str) -> list[str]:
        started = time.process_time()
        hits = searcher.search(text, DEPTH, match=match).hits
        seconds.append(time.process_time() - started)
        return [hit.url for hit in hits]

    yield "Cobnut", rank
    median, slow = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    print(
        f"{'':<14}CPU a query on {searcher.engine}: median {median * 1e3:.1f} ms, 95th percentile {slow * 1e3:.1f} ms"
    )
    if peer:
        with _stock_whoosh(crawl, match) as stock:
            yield "stock Whoosh", stock


@contextmanager
def _stock_whoosh(crawl: Path, match: Match) -> Iterator[Rank]:
    """BM25F, falling back to any word as Cobnut does."""
    with stock_index(crawl) as (stock, _), stock.searcher() as searcher:

        def rank(asked: str) -> list[str]:
            words = [query.Or([query.Term(name, token.text) for name in ("title", "text")]) for token in _TEXT(asked)]
            hits = searcher.search(query.And(words), limit=None) if match == "all" else None
            return [hit["url"] for hit in (hits or searcher.search(query.Or(words), limit=None))[:DEPTH]]

        yield rank


@contextmanager
def stock_index(crawl: Path) -> Iterator[tuple[index.Index, float]]:
    """The stemmed title and main text of a crawl's documents, and the CPU seconds that Whoosh's own writer took."""
    schema = fields.Schema(url=fields.STORED, title=fields.TEXT(_TEXT, field_boost=2.0), text=fields.TEXT(_TEXT))
    store = Store.open(crawl)
    with store.reading() as database:
        view_documents(store, database)
        documents = database.rows("SELECT url, title, coalesce(main_text, text) AS text FROM documents ORDER BY url")
    with TemporaryDirectory() as folder:
        started, stock = time.process_time(), index.create_in(folder, schema)
        with stock.writer(limitmb=512) as writer:
            for document in documents:
                writer.add_document(**document)
        yield stock, time.process_time() - started


def _discounted(gains: list[int]) -> float:
    return sum(gain / math.log2(place + 1) for place, gain in enumerate(gains[:DEPTH], 1))


def _table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t"))


def _lines(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        yield from map(json.loads, file)


if __name__ == "__main__":
    main()

"""Reads one fetched file: finds its type, parses it, and does the same for each member that a sub-crawler finds."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path

from cobnut.pipeline.parse import media_types
from cobnut.pipeline.parse.budget import Budget
from cobnut.pipeline.parse.columns import columns_of, one_line
from cobnut.pipeline.parse.content import Content
from cobnut.pipeline.parse.detection import HEAD_BYTES, type_of_head
from cobnut.pipeline.parse.interfaces import Member, Parsed, Source, SubCrawler, UnreadableError
from cobnut.pipeline.parse.journal import Journal, Row, Step
from cobnut.pipeline.parse.members import MemberUrls, member_name, member_source, path_matcher, read_up_to, spool
from cobnut.pipeline.parse.outlinks import Place
from cobnut.pipeline.parse.readers import readers
from cobnut.pipeline.parse.records import ParseStatus
from cobnut.pipeline.parse.robots import obey
from cobnut.pipeline.settings import Settings


class Walk:
    """Adds a row to the journal for each member, and last for the file itself. It runs in the sandbox."""

    def __init__(
        self, content: Content, known: Mapping[str, str], journal: Journal, settings: Settings, scratch: Path
    ) -> None:
        """`known` holds the MD5 of each member's indexed version, by URL."""
        self._content, self._journal, self._settings, self._scratch = content, journal, settings, scratch
        self._readers = readers(settings)
        self._budget = Budget(settings.parse, content.size, sum(step.entry == content.entry for step in journal.deaths))
        self._is_ignored = path_matcher(settings.parse.ignore)
        self._known = {} if self._obeying(Parsed()).noindex else known

    def run(self) -> None:
        content = self._content
        with content.open() as stream, self._row(content.url, md5=content.md5, size=content.size) as row:
            with self._attempt(content.url, "detect"):
                source = content.source(stream, self._readers.types)
            self._read(source, row, Place(content.url, content.base_url), depth=0)

    def _read(self, source: Source, row: Row, place: Place, depth: int, date: datetime | None = None) -> None:
        row |= {"content_type": source.content_type, "size": source.size}
        self._require_reader(source.content_type)
        if self._known.get(source.url) == row["md5"]:
            row["status"] = ParseStatus.UNCHANGED
        elif (row["entry"], source.url) not in self._journal.done:
            with self._attempt(source.url, "parse"):
                row |= columns_of(self._parse(source, date), source, place, self._settings)
        if self._settings.parse.open_archives and (sub_crawler := self._readers.sub_crawlers.get(source.content_type)):
            self._read_members(sub_crawler, source, row, depth + 1)

    def _parse(self, source: Source, date: datetime | None) -> Parsed:
        parser = self._readers.parsers.get(source.content_type)
        parsed = self._obeying(parser.parse(source) if parser else Parsed())
        parsed.date = parsed.date or date
        return self._readers.filtered(source, parsed)

    def _obeying(self, parsed: Parsed) -> Parsed:
        """The fetched file's header holds for its members too."""
        obey(self._content.metadata.get("x-robots-tag", ""), self._settings.fetch.agent, parsed)
        return parsed

    def _read_members(self, sub_crawler: SubCrawler, source: Source, row: Row, depth: int) -> None:
        urls, entries, unpacked_size = MemberUrls(source.url), 0, 0
        try:
            for member in self._members(sub_crawler, source):
                self._budget.admit_member(depth)
                member_row = self._read_member(member, urls.next(member.path), source.url, depth)
                entries, unpacked_size = entries + 1, unpacked_size + (member_row["size"] or 0)
                if source.content_type in media_types.COMPRESSED and "md5" not in member_row:
                    self._budget.spend(member_row["size"] or 0)  # To skip part of a stream is to unpack it.
        except UnreadableError as error:
            if source.content_type not in self._readers.parsers:
                raise
            row["reason"] = one_line(error.reason)  # An e-mail is worth having without its attachments.
        finally:
            row.setdefault("metadata", {}).update(entries=str(entries), unpacked_size=str(unpacked_size))

    def _members(self, sub_crawler: SubCrawler, source: Source) -> Iterator[Member]:
        with self._attempt(source.url, "open"):
            source.stream.seek(0)
            members = iter(sub_crawler.members(source))
        for number in count():
            with self._attempt(source.url, f"list {number}"):
                member = next(members, None)
            if member is None:
                return
            yield member

    def _read_member(self, member: Member, url: str, container: str, depth: int) -> Row:
        claimed_size = member.size if member.size is not None and 0 <= member.size < 2**53 else None
        with self._row(url, container=container, path=one_line(member.path), size=claimed_size) as row:
            if self._is_ignored(member.path):
                raise UnreadableError(ParseStatus.IGNORED, "matches a pattern (subcrawler.ignore)")
            with self._attempt(url, "unpack"):
                source = self._unpack(member, url, row)
            with source.stream:
                self._read(source, row, Place(url, None), depth, member.date)
        return row

    def _unpack(self, member: Member, url: str, row: Row) -> Source:
        """Its first bytes decide whether the rest is wanted, and how much of it is allowed."""
        self._budget.check_claim(member.size or 0)
        taken = self._readers.types
        with closing(member.open()) as stream:
            head = read_up_to(stream, HEAD_BYTES)
            row["content_type"] = found = type_of_head(head, member_name(member), member.content_type, taken)
            if found != media_types.OLE:
                self._require_reader(found)
            is_document = found not in self._readers.sub_crawlers
            size = 0

            def charge(more: int) -> None:
                nonlocal size
                size += more
                self._budget.spend(more)
                if is_document:
                    self._budget.check_document(max(size, member.size or 0))

            copy, row["md5"] = spool(head, stream, self._scratch, charge)
        return member_source(member, url, copy, taken)

    def _require_reader(self, content_type: str) -> None:
        if content_type in self._readers.types:
            return
        if content_type in self._readers.sub_crawlers:
            raise UnreadableError(ParseStatus.IGNORED, "archives are not opened (subcrawler.enabled)")
        raise UnreadableError(ParseStatus.UNSUPPORTED, f"no parser takes {content_type}")

    @contextmanager
    def _row(self, url: str, **columns: object) -> Iterator[Row]:
        """A row to fill in, which goes into the journal whether or not its file proves readable."""
        row = {"entry": self._content.entry, "url": url, "status": ParseStatus.SUCCESS, **columns}
        try:
            yield row
        except UnreadableError as error:
            row |= {"status": error.status, "reason": one_line(error.reason)}
        self._journal.add(row)

    def _attempt(self, url: str, action: str) -> AbstractContextManager[None]:
        return self._journal.attempt(Step(self._content.entry, url, action))

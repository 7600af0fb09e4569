"""Sets a segment back to before its parse."""

from cobnut.pipeline.files import aside, remove
from cobnut.pipeline.storage.segment import Segment, Sequence
from cobnut.pipeline.storage.store import Store

# `fetcher` goes first, since it is what says that the segment is parsed.
_FROM_PARSE_ON = (
    Sequence.FETCHER,
    Sequence.INDEX,
    Sequence.PARSE_DATA,
    Sequence.PARSE_TEXT,
    Sequence.PARSER_SORTED,
    Sequence.PARSER_UNSORTED,
)


def discard_parse(store: Store, segment: Segment) -> None:
    """Parse and every later stage then run anew. The index answers from the old parse until they have."""
    segment.require_fetched()
    with store.exclusive():
        with store.writing() as database:
            database.run(
                """UPDATE segments SET is_updated = false, is_linked = false, is_indexed = false, spent_since = NULL
                WHERE name = $name;
                UPDATE pages SET is_stored = false
                WHERE url IN (SELECT page_url FROM versions WHERE segment = $name)""",
                name=segment.name,
            )
        for sequence in _FROM_PARSE_ON:
            remove(segment.folder(sequence))
            remove(aside(segment.folder(sequence)))

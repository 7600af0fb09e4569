"""Tables of separated values: a line for each row, with tabs between its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO

from cobnut.pipeline.decoding import decode_text
from cobnut.pipeline.parse.interfaces import Parsed, Source

_SEPARATORS = "\t;,|"  # In a tie the rarer in prose and numbers wins.
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?\r?\n', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")  # Lines from a StringIO would cost four bytes a character.
_SAMPLE_CHARACTERS = 20_000

csv.field_size_limit(2**31 - 1)  # After a stray quote, the rest of a file is one cell.


def parse(source: Source) -> Parsed:
    table = decode_text(source.stream.read(), source.charset)
    if hint := _EXCEL_HINT.match(table):
        table, separator = table[hint.end() :], hint[1]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _regularity(table[:_SAMPLE_CHARACTERS], candidate))
    text = StringIO()
    for row in _rows(table, separator):
        if line := "\t".join(filter(None, map(str.strip, row))):
            text.write(f"{line}\n")
    return Parsed(text=text.getvalue())


def _rows(table: str, separator: str) -> Iterator[list[str]]:
    return csv.reader((line[0] for line in _LINE.finditer(table)), delimiter=separator, skipinitialspace=True)


def _regularity(sample: str, separator: str) -> int:
    """How many rows the separator splits into the same number of cells. `csv.Sniffer` fails on title lines."""
    widths = Counter(len(row) for row in _rows(sample, separator) if len(row) > 1)
    return max(widths.values(), default=0)

"""JSON and JSON Lines: the names and values, without punctuation or escapes.

Reading tokens, not a tree, takes little memory, and copes with comments, deep nesting and files that were cut short.
"""

import json
import re
from io import StringIO

from cobnut.pipeline.decoding import decode_text
from cobnut.pipeline.parse.interfaces import Parsed, Source

_TOKEN = re.compile(r'(?:"((?:[^"\\\n]++|\\.)*+)"?|([^\s"{}\[\],:]+))(\s*:)?')
_ESCAPES = re.compile(r'(?:\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})++')


def parse(source: Source) -> Parsed:
    text = StringIO()
    for token in _TOKEN.finditer(decode_text(source.stream.read(), source.charset)):
        string, bare, colon = token.groups("")
        if "\\" in string:
            string = _ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), string)
        text.write(f"{string or bare}: " if colon else f"{string or bare}\n")
    return Parsed(text=text.getvalue())

"""Rewrites the tables of docs/settings.md from the declarations of the settings. Run it as a script."""

import sys
from dataclasses import fields
from pathlib import Path
from typing import Literal, get_args, get_origin

from cobnut.pipeline.settings import Settings

PAGE = Path(__file__).parents[2] / "docs/settings.md"
COMMAND = ".venv/bin/python tests/support/settings_page.py"
_MARK = f"<!-- The rest is generated from the code: {COMMAND} -->\n"


def current_page():
    introduction, _ = PAGE.read_text(encoding="utf-8").split(_MARK)
    return introduction + _MARK + "".join(_table(group.type) for group in fields(Settings))


def _table(group):
    subject = sys.modules[group.__module__].__doc__.removeprefix("Settings ").replace("for ", "").removesuffix(".")
    rows = "".join(map(_row, fields(group)))
    return f"\n## {subject[0].upper()}{subject[1:]}\n\n| Setting | Default | Meaning |\n| --- | --- | --- |\n{rows}"


def _row(field):
    option, meaning = field.metadata["option"], field.metadata["option"].help
    if get_origin(field.type) is Literal:
        meaning += f" One of {_default(get_args(field.type))}."
    cells = (f"`{option.name}`", _default(field.default), meaning)
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"


def _default(value):
    if isinstance(value, tuple):
        return ", ".join(map(_default, value))
    if isinstance(value, bool):
        return f"`{str(value).lower()}`"
    return f"`{value}`" if value or value == 0 else ""


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")

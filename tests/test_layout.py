"""Imports point one way."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
STAGES = ("crawldb", "fetch", "parse", "index", "upkeep", "export", "reports", "search")
SHELLS = ("cobnut.pipeline.cli", "cobnut.pipeline.nutch", "cobnut.pipeline.web", "click")

FORBIDDEN = {
    "pipeline": ("cobnut.assets", "cobnut.plugins", "dagster", "requests", "whoosh", "tantivy", "trafilatura"),
    "plugins": ("cobnut.assets", "dagster", *SHELLS),
    "assets": ("cobnut.plugins",),
    **{f"pipeline/{folder}": SHELLS for folder in (*STAGES, "storage", "execution", "settings", "urls")},
}


def imports(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_imports_point_one_way(folder):
    banned = tuple(f"{name}." for name in FORBIDDEN[folder])
    found = [(file, name) for file in (ROOT / folder).rglob("*.py") for name in imports(file)]

    assert found
    assert [(file.name, name) for file, name in found if f"{name}.".startswith(banned)] == []

"""Runs the code blocks of a page under docs/ as a reader who pastes them in order would.

A block is skipped if the line before its fence is `<!-- not run -->`.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
_BLOCK = re.compile(r"^(<!-- not run -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_REMOTE_URL = re.compile(r"(?:https?|ftp)://(?!127\.)[\w-]\S*")


def blocks(page, language):
    """`page` is a path from the repository's root, such as docs/python.md."""
    found = _BLOCK.findall((ROOT / page).read_text(encoding="utf-8"))
    chosen = [code for is_skipped, fence, code in found if fence == language and not is_skipped]
    assert chosen, f"{page} has no {language} block to run"
    return chosen


def run_examples(page, language, folder, replace=None, env=None):
    """Run the page's `python` or `sh` blocks as one script in `folder`, and return what it printed.

    `replace` maps text to its stand-in, and must turn every URL into one on loopback.
    """
    script = "\n".join(blocks(page, language))
    for old, new in (replace or {}).items():
        assert old in script, f"{page} no longer has {old}"
        script = script.replace(old, str(new))
    assert not _REMOTE_URL.findall(script)
    command = {"python": [sys.executable, "-c"], "sh": ["bash", "-e", "-o", "pipefail", "-c"]}[language]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    result = subprocess.run(
        [*command, script],
        cwd=folder,
        env={**os.environ, "PATH": path, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout

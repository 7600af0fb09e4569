"""Runs the installed `cobnut` command as a user would."""

import json
import subprocess
import sys
from pathlib import Path

COBNUT = str(Path(sys.executable).with_name("cobnut"))


def cobnut(*arguments, check=True, text=True, **options):
    result = subprocess.run([COBNUT, *map(str, arguments)], capture_output=True, text=text, **options)
    assert not check or result.returncode == 0, result.stderr
    return result


def cobnut_json(*arguments):
    return json.loads(cobnut(*arguments, "--json").stdout)

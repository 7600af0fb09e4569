"""Runs a command that must fail, in this process."""

from click.testing import CliRunner

from cobnut.pipeline.cli.main import cobnut
from cobnut.pipeline.errors import explained


def error_of(*arguments):
    """The one line that the command ends with."""
    result = CliRunner().invoke(cobnut, list(map(str, arguments)))
    assert result.exception, result.output
    if not (line := explained(result.exception)):
        raise result.exception
    assert "\n" not in line
    return line

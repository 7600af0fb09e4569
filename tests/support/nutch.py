"""Runs commands in this process, which spares each a second of imports."""

from click.testing import CliRunner

from cobnut.pipeline.cli.main import cobnut


def nutch(*arguments, status=0, **options):
    result = CliRunner().invoke(cobnut, [str(argument) for argument in arguments], catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result.output

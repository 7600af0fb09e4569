"""The built-in protocols: http and https, ftp, and file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cobnut.pipeline.hooks import hookimpl

if TYPE_CHECKING:
    from cobnut.pipeline.fetch.interfaces import FetchProtocol
    from cobnut.pipeline.settings import Settings


@hookimpl
def protocols(settings: Settings) -> list[FetchProtocol]:
    from cobnut.plugins.protocols.file import FileProtocol
    from cobnut.plugins.protocols.ftp import FtpProtocol
    from cobnut.plugins.protocols.http.protocol import HttpProtocol

    return [HttpProtocol(settings), FtpProtocol(settings), FileProtocol()]

"""file: the files and folders inside a seeded folder."""

import os
import stat
from collections.abc import Iterator
from email.utils import formatdate
from pathlib import Path

from cobnut.pipeline.fetch.interfaces import FetchError, Origin, Request, Response
from cobnut.pipeline.fetch.records import FetchStatus
from cobnut.pipeline.storage.layout import CRAWL_FILES, CRAWLDB_FILE, CRAWLDB_FOLDER
from cobnut.pipeline.urls.typed import local_path
from cobnut.plugins.protocols.folders import listing
from cobnut.plugins.protocols.network import CHUNK, described


class FileProtocol:
    schemes = ("file",)
    is_local = True

    def connect(self, origin: Origin) -> "FileProtocol":
        return self

    def close(self) -> None:
        pass

    def fetch(self, request: Request) -> Response:
        root, path = local_path(request.root or ""), local_path(request.url)
        if not (root.is_absolute() and path.is_relative_to(root)) or ".." in path.parts or "\0" in str(path):
            return Response(FetchStatus.DENIED, "not inside a seeded folder")
        try:
            return _read(request, _real_path(root, path), is_root=path == root)
        except OSError as error:
            if path == root or not os.access(root, os.R_OK):  # Such as a share that is not mounted.
                return Response(FetchStatus.RETRY, f"the seeded path cannot be read: {described(error)}")
            if isinstance(error, FileNotFoundError | NotADirectoryError):
                return Response(FetchStatus.GONE, "no such file")
            is_denied = isinstance(error, PermissionError)
            return Response(FetchStatus.DENIED if is_denied else FetchStatus.RETRY, described(error))


def _real_path(root: Path, path: Path) -> Path:
    """The seed itself may be a symbolic link. One below it leads out, or in a loop, or to what is listed anyway."""
    direct = Path(os.path.realpath(root, strict=True), path.relative_to(root))
    if direct.is_symlink() or os.path.realpath(direct) != str(direct):
        raise FetchError("a symbolic link, which is not followed", FetchStatus.GONE)
    return direct


def _read(request: Request, path: Path, *, is_root: bool) -> Response:
    status = path.stat()
    is_folder = stat.S_ISDIR(status.st_mode)
    if not is_root and is_folder != request.url.endswith("/"):
        raise FileNotFoundError  # A file has taken a folder's name, or the reverse, and has a URL of its own.
    if is_folder:
        return listing(request.url, _names(path))
    if not stat.S_ISREG(status.st_mode):
        return Response(FetchStatus.GONE, "not an ordinary file")
    # The time of the last change shows an edit even if a copy or a restore put the modification time back.
    version = f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"
    if version == request.etag:
        return Response(FetchStatus.NOT_MODIFIED)
    metadata = {"last-modified": formatdate(status.st_mtime, usegmt=True)}
    return Response(FetchStatus.SUCCESS, body=_chunks(path), size=status.st_size, etag=version, metadata=metadata)


def _names(folder: Path) -> Iterator[bytes]:
    own = CRAWL_FILES if _is_crawl(folder) else ()
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name in own:
                continue
            if not entry.is_dir(follow_symlinks=False):  # Links and special files too, so that each gets its reason.
                yield os.fsencode(entry.name)
            elif not _is_crawl(Path(entry.path)):
                yield os.fsencode(entry.name) + b"/"


def _is_crawl(folder: Path) -> bool:
    return os.access(folder / CRAWLDB_FOLDER / CRAWLDB_FILE, os.F_OK)


def _chunks(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb", buffering=0) as file:
            while chunk := file.read(CHUNK):
                yield chunk
    except OSError as error:
        status = FetchStatus.DENIED if isinstance(error, PermissionError) else FetchStatus.RETRY
        raise FetchError(described(error), status) from None

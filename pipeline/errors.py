"""Errors that users are meant to read."""

import errno
import os
import re
from pathlib import Path

FREE_DISK = "Free some disk and run the command again; nothing is lost."
CHECK_PERMISSIONS = "Check the permissions, or work on a copy."

# DuckDB and Tantivy give no error numbers, so a cause is known by its words.
_REMEDIES = {
    f"{os.strerror(errno.ENOSPC)}|{os.strerror(errno.EDQUOT)}": FREE_DISK,
    f"{os.strerror(errno.EACCES)}|{os.strerror(errno.EROFS)}": CHECK_PERMISSIONS,
    "(?i)magic bytes|a parquet file|thrift|TProtocol|zstd|corrupt|CRC": "`cobnut check` names any damaged file.",
}
_DUCKDB_ERRORS = ("IOException", "InvalidInputException", "TransactionException", "FatalException", "Error")


class CobnutError(Exception):
    """Something that the user can put right. The message is one line that names the cause and, if known, the remedy."""


class DamagedFileError(CobnutError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)  # So that it can be pickled, as a worker's errors are.
        self.path, self.cause = path, cause.removesuffix(".")

    def __str__(self) -> str:
        return f"{self.path} is damaged ({self.cause}). Restore it from a backup, or run `cobnut check --repair`."


def explained(error: BaseException) -> str | None:
    """One line for an error that is the user's or the machine's, and None for a fault of our own."""
    if isinstance(error, CobnutError):
        return str(error)
    # The libraries go by name, since a quick command must not import them just to be ready for their errors.
    library, kind = type(error).__module__.partition(".")[0].lstrip("_"), type(error).__name__
    if (library, kind) == ("duckdb", "OutOfMemoryException"):
        return "DuckDB ran out of memory or of room to spill. Raise db.memory.limit.mb, or free some disk."
    is_about_files = (library == "duckdb" and kind in _DUCKDB_ERRORS) or (library, kind) == ("pyarrow", "ArrowInvalid")
    if is_about_files or isinstance(error, OSError) or "(os error " in str(error):  # The last is Rust's way.
        return with_remedy(first_paragraph(error))
    return None


def first_paragraph(error: BaseException) -> str:
    """On one line. DuckDB goes on to quote the statement."""
    return " ".join(str(error).partition("\n\n")[0].split())


def with_remedy(cause: str) -> str:
    remedy = next((remedy for words, remedy in _REMEDIES.items() if re.search(words, cause)), None)
    return f"{cause.removesuffix('.')}. {remedy}" if remedy else cause

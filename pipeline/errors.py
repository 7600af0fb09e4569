"""Errors that users are meant to read."""

import errno
import os
import re


class CobnutError(Exception):
    """Something that the user can put right. The message is one line that names the cause and, if known, the remedy."""


def explained(error: BaseException) -> str | None:
    """One line for an error that is the user's or the machine's, and None for a fault of our own."""
    # The libraries go by name, since a quick command must not import them just to be ready for their errors.
    match type(error).__module__.partition(".")[0].lstrip("_"), type(error).__name__:
        case "duckdb", "OutOfMemoryException":
            return "DuckDB ran out of memory or of room to spill. Raise db.memory.limit.mb, or free some disk."
        case (
            "duckdb",
            "IOException" | "InvalidInputException" | "TransactionException" | "FatalException" | "Error",
        ) | (
            "pyarrow",
            "ArrowInvalid",
        ):
            return _with_remedy(first_paragraph(error))
    if isinstance(error, OSError):
        return _with_remedy(str(error))
    return str(error) if isinstance(error, CobnutError) else None


def first_paragraph(error: BaseException) -> str:
    """On one line. DuckDB goes on to quote the statement."""
    return " ".join(str(error).partition("\n\n")[0].split())


def _with_remedy(cause: str) -> str:
    cause = cause.removesuffix(".")
    if any(os.strerror(code) in cause for code in (errno.ENOSPC, errno.EDQUOT)):
        return f"{cause}. Free some disk and run the command again; nothing is lost."
    if any(os.strerror(code) in cause for code in (errno.EACCES, errno.EROFS)):
        return f"{cause}. Check the permissions, or work on a copy."
    if re.search("parquet|thrift|zstd|corrupt", cause, re.IGNORECASE):
        return f"{cause}. `cobnut check` names any damaged file."
    return cause

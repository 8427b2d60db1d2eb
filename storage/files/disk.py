"""Recognises the errors of a full or read-only disk, which need a person, unlike a passing outage."""

import errno
import sqlite3

_FULL = "The disk is full, or cannot be written. Free some space, then try again: nothing is lost."
_READ_ONLY = "The data folder is read-only. Allow writing to it, then try again: nothing is lost."
_MESSAGE_BY_ERRNO = {errno.ENOSPC: _FULL, errno.EDQUOT: _FULL, errno.EFBIG: _FULL, errno.EROFS: _READ_ONLY}
# SQLite has a code only for ENOSPC. An exceeded quota shows as a failed write, or as a shared-memory file
# that cannot grow.
_MESSAGE_BY_SQLITE_CODE = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR_WRITE: _FULL,
    sqlite3.SQLITE_IOERR_SHMOPEN: _FULL,
    sqlite3.SQLITE_IOERR_SHMSIZE: _FULL,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_READONLY_DIRECTORY: _READ_ONLY,
}


def disk_fault(error: BaseException | None) -> str | None:
    """Return a message for the user if the error was caused by a full or read-only disk, or else None.

    The whole chain of exceptions is examined.
    """
    while error:
        if isinstance(error, OSError) and error.errno in _MESSAGE_BY_ERRNO:
            return _MESSAGE_BY_ERRNO[error.errno]
        if (code := getattr(error, "sqlite_errorcode", None)) in _MESSAGE_BY_SQLITE_CODE:
            return _MESSAGE_BY_SQLITE_CODE[code]
        error = error.__cause__ or error.__context__
    return None

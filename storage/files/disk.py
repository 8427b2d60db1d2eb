"""Tells a full or read-only disk, which only a person can mend, from an outage that may pass."""

import errno
import sqlite3

_FULL = "The disk is full, or cannot be written. Free some space, then try again: nothing is lost."
_READ_ONLY = "The data folder is read-only. Allow writing to it, then try again: nothing is lost."
_OF_SYSTEM = {errno.ENOSPC: _FULL, errno.EDQUOT: _FULL, errno.EFBIG: _FULL, errno.EROFS: _READ_ONLY}
# SQLite has a code for ENOSPC alone. A quota comes as a failed write, or as a shared file that cannot grow.
_OF_SQLITE = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR_WRITE: _FULL,
    sqlite3.SQLITE_IOERR_SHMOPEN: _FULL,
    sqlite3.SQLITE_IOERR_SHMSIZE: _FULL,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_READONLY_DIRECTORY: _READ_ONLY,
}


def disk_fault(error: BaseException | None) -> str | None:
    """One line for the user, if this error or one that led to it is the disk's."""
    while error:
        if isinstance(error, OSError) and error.errno in _OF_SYSTEM:
            return _OF_SYSTEM[error.errno]
        if (code := getattr(error, "sqlite_errorcode", None)) in _OF_SQLITE:
            return _OF_SQLITE[code]
        error = error.__cause__ or error.__context__
    return None

"""Makes Leadline's files accessible only to their owner, and leaves all other files as they are.

New files and folders are created private. The `protect_` functions fix the permissions of existing ones.
"""

import os
import re
import stat
from contextlib import suppress
from pathlib import Path

import structlog

from storage.database.location import upgrade_copies
from storage.files import scratch

PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700

_GROUP_AND_OTHERS = stat.S_IRWXG | stat.S_IRWXO
_CORPUS_ID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# The names that Leadline gives to what it keeps in each of its folders.
_IN_BLOBS = re.compile(rf"incoming|{_CORPUS_ID}")
_IN_INDEX = re.compile(rf"lock|{_CORPUS_ID}\.\d+\..+")
_IN_CACHE = re.compile(rf"lock|{scratch.NAME.pattern}")
_IN_DATA = re.compile(rf"leadline\.(sqlite|format_).*|blobs|index|cache|{scratch.NAME.pattern}")

log = structlog.get_logger()


def create_file(path: Path) -> None:
    """Create an empty private file, unless the path exists.

    An existing file is never opened: closing it would release the locks that SQLite holds on it in this
    process.
    """
    with suppress(FileExistsError):
        path.touch(PRIVATE_FILE, exist_ok=False)


def protect_data_folder(folder: Path) -> None:
    """Make the index and the cache private, and the data folder too if it holds only Leadline's files."""
    for name, own in (("index", _IN_INDEX), ("cache", _IN_CACHE)):
        _protect_own_entries(folder / name, own)
    if all(_IN_DATA.fullmatch(path.name) for path in folder.iterdir()):
        _protect_folder_if_owned(folder)


def protect_blob_folder(folder: Path) -> None:
    """Make the blobs private, and their folder too if it holds nothing else."""
    _protect_own_entries(folder, _IN_BLOBS)


def protect_database(path: Path) -> None:
    """Make a SQLite file private, with its logs, locks and upgrade copies. Create the file if it is missing.

    SQLite gives a new log the mode of the database file.
    """
    create_file(path)
    create_file(path.with_name(f"{path.name}.lock"))
    suffixes = ("", "-wal", "-shm", "-journal", ".lock", ".backup.lock")
    for each in (*(path.with_name(path.name + suffix) for suffix in suffixes), *upgrade_copies(path)):
        _protect_tree(each)


def _protect_own_entries(folder: Path, own: re.Pattern[str]) -> None:
    """Make the entries whose names match `own` private, and the folder too if it holds nothing else."""
    if not folder.is_dir():
        return
    entries = list(folder.iterdir())
    ours = [path for path in entries if own.fullmatch(path.name)]
    for path in ours:
        _protect_tree(path)
    if len(ours) == len(entries):
        _protect_folder_if_owned(folder)


def _protect_folder_if_owned(folder: Path) -> None:
    """Make a folder itself private, unless it belongs to another user, as a mounted volume's root may."""
    if folder.stat().st_uid == os.geteuid():
        _remove_shared_access(folder)


def _protect_tree(path: Path) -> None:
    """Make a path and everything under it private.

    A folder is changed after its content, so a folder that is already private can be skipped.
    """
    with suppress(FileNotFoundError):
        if path.stat().st_mode & _GROUP_AND_OTHERS:
            for child in path.iterdir() if path.is_dir() else ():
                if not child.is_symlink():
                    _protect_tree(child)
            _remove_shared_access(path)


def _remove_shared_access(path: Path) -> None:
    """Remove the group's and others' permissions from one path, or log a warning if that is not allowed."""
    if (mode := stat.S_IMODE(path.stat().st_mode)) & _GROUP_AND_OTHERS:
        try:
            path.chmod(mode & ~_GROUP_AND_OTHERS)
        except PermissionError as error:  # Another user owns it, or its file system has no modes.
            log.warning(
                "could not make a path private, so other users may read it",
                path=str(path),
                cause=error.strerror,
            )

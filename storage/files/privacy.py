"""Keeps all that is stored private to its user, and leaves the user's other files as they are.

New files and folders are made private. The functions here tighten those that were there before.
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

_OTHERS = stat.S_IRWXG | stat.S_IRWXO
_CORPUS = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# The names that Leadline gives to what it keeps in each of its folders.
_IN_BLOBS = re.compile(rf"incoming|{_CORPUS}")
_IN_INDEX = re.compile(rf"lock|{_CORPUS}\.\d+\..+")
_IN_CACHE = re.compile(rf"lock|{scratch.NAME.pattern}")
_IN_DATA = re.compile(rf"leadline\.(sqlite|format_).*|blobs|index|cache|{scratch.NAME.pattern}")

log = structlog.get_logger()


def create_file(path: Path) -> None:
    """Make an empty private file, unless there is one.

    One that exists is never opened: closing it would free the locks that SQLite holds on it in this process.
    """
    with suppress(FileExistsError):
        path.touch(PRIVATE_FILE, exist_ok=False)


def protect_data_folder(folder: Path) -> None:
    for name, own in (("index", _IN_INDEX), ("cache", _IN_CACHE)):
        _tighten_own(folder / name, own)
    if all(_IN_DATA.fullmatch(path.name) for path in folder.iterdir()):
        _tighten_folder(folder)


def protect_blob_folder(folder: Path) -> None:
    _tighten_own(folder, _IN_BLOBS)


def protect_database(path: Path) -> None:
    """For a SQLite file, with its log, its locks and its upgrade copies. The log takes the file's mode."""
    create_file(path)
    create_file(path.with_name(f"{path.name}.lock"))
    suffixes = ("", "-wal", "-shm", "-journal", ".lock", ".backup.lock")
    for each in (*(path.with_name(path.name + suffix) for suffix in suffixes), *upgrade_copies(path)):
        _tighten(each)


def _tighten_own(folder: Path, own: re.Pattern[str]) -> None:
    """Tighten Leadline's entries in a folder, and the folder too if it holds nothing else."""
    if not folder.is_dir():
        return
    entries = list(folder.iterdir())
    ours = [path for path in entries if own.fullmatch(path.name)]
    for path in ours:
        _tighten(path)
    if len(ours) == len(entries):
        _tighten_folder(folder)


def _tighten_folder(folder: Path) -> None:
    """One that belongs to another user, as a mounted volume's root may, is theirs to set."""
    if folder.stat().st_uid == os.geteuid():
        _close_to_others(folder)


def _tighten(path: Path) -> None:
    """A folder goes after its content, so one that is private need not be looked through again."""
    with suppress(FileNotFoundError):
        if path.stat().st_mode & _OTHERS:
            for child in path.iterdir() if path.is_dir() else ():
                if not child.is_symlink():
                    _tighten(child)
            _close_to_others(path)


def _close_to_others(path: Path) -> None:
    if (mode := stat.S_IMODE(path.stat().st_mode)) & _OTHERS:
        try:
            path.chmod(mode & ~_OTHERS)
        except PermissionError as error:  # It is another user's, or its file system has no modes.
            log.warning("other users may read this", path=str(path), cause=error.strerror)

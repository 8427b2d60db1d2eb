"""Temporary folders that do not outlast a killed process for long.

Each holds a lock for as long as it is in use. The system frees the lock when its process dies, so
`sweep` can tell an abandoned folder from a busy one at once, whatever its age.
"""

import fcntl
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

_PREFIX = ".leadline-"
NAME = re.compile(rf"{re.escape(_PREFIX)}\w{{8}}")
_LOCK = "leadline.lock"
# All that the folder of a backup or a restore held in format 1, when it had no lock.
_UNLOCKED_CONTENT = re.compile(r"backup|rows\.sqlite.*|tmp\w{8}")


@contextmanager
def folder_in(parent: Path) -> Iterator[Path]:
    """Make a private folder, and remove it after the block."""
    while True:
        folder = Path(tempfile.mkdtemp(dir=parent, prefix=_PREFIX))
        with _locked(folder) as is_held:
            if not is_held:  # A sweep took it for abandoned, in the moment before it was locked.
                continue
            try:
                yield folder
            finally:
                _remove(folder)
            return


def tie(folder: Path, other: Path) -> None:
    """Have the sweep that removes `folder` also remove `other`, a temporary folder somewhere else."""
    (folder / uuid4().hex).symlink_to(other.absolute())


def sweep(parent: Path) -> None:
    """Remove the temporary folders that killed processes left in `parent`, and nothing else."""
    for folder in parent.glob(f"{_PREFIX}*"):
        if NAME.fullmatch(folder.name):
            _remove_if_abandoned(folder)


def _remove_if_abandoned(folder: Path) -> None:
    with suppress(FileNotFoundError):  # Its process or another sweep has just removed it.
        if _is_temporary(folder):
            with _locked(folder) as is_held:
                if is_held:
                    _remove(folder)


def _is_temporary(folder: Path) -> bool:
    """The name alone is not enough, since users may give a folder of theirs one like it."""
    if folder.is_symlink() or not folder.is_dir() or not os.access(folder, os.R_OK | os.W_OK):
        return False
    names = [path.name for path in folder.iterdir()]
    return _LOCK in names or all(map(_UNLOCKED_CONTENT.fullmatch, names))


@contextmanager
def _locked(folder: Path) -> Iterator[bool]:
    """Yield False if the folder is in use or gone."""
    try:
        descriptor = os.open(folder / _LOCK, os.O_RDWR | os.O_CREAT, 0o600)
    except FileNotFoundError:
        yield False
        return
    try:
        is_held = False
        with suppress(BlockingIOError, FileNotFoundError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_held = os.path.samestat(os.fstat(descriptor), (folder / _LOCK).stat())
        yield is_held
    finally:
        os.close(descriptor)


def _remove(folder: Path) -> None:
    """The lock goes last, so that a removal which is cut off leaves a folder that a sweep still knows."""
    for path in sorted(folder.iterdir(), key=lambda path: path.name == _LOCK):
        if path.is_symlink():
            _remove_if_abandoned(path.readlink())
        elif path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
    with suppress(OSError):  # NFS keeps a file that is still open, and a later sweep takes the empty folder.
        folder.rmdir()

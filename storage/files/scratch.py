"""Temporary folders that are cleaned up even after their process is killed.

Each folder is locked while it is in use. The system releases the lock when the process dies, so `sweep` can
tell an abandoned folder from a busy one at once, whatever its age.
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
"""The pattern of a temporary folder's name."""
_LOCK_FILE = "leadline.lock"
# In store format 1, the folder of a backup or a restore had no lock file, and held only these names.
_FORMAT_1_CONTENT = re.compile(r"backup|rows\.sqlite.*|tmp\w{8}")


@contextmanager
def temporary_folder(parent: Path) -> Iterator[Path]:
    """Create a private temporary folder in `parent`, and remove it after the block."""
    while True:
        folder = Path(tempfile.mkdtemp(dir=parent, prefix=_PREFIX))
        with _try_lock(folder) as is_held:
            if not is_held:  # A sweep mistook it for abandoned just before it could be locked.
                continue
            try:
                yield folder
            finally:
                _remove(folder)
            return


def tie(folder: Path, other: Path) -> None:
    """Put a symlink to the temporary folder `other` in `folder`, so that a sweep of `folder` removes both."""
    (folder / uuid4().hex).symlink_to(other.absolute())


def sweep(parent: Path) -> None:
    """Remove the temporary folders that killed processes left in `parent`, and nothing else."""
    for folder in parent.glob(f"{_PREFIX}*"):
        if NAME.fullmatch(folder.name):
            _remove_if_abandoned(folder)


def _remove_if_abandoned(folder: Path) -> None:
    with suppress(FileNotFoundError):  # Its process or another sweep has just removed it.
        if _is_temporary(folder):
            with _try_lock(folder) as is_held:
                if is_held:
                    _remove(folder)


def _is_temporary(folder: Path) -> bool:
    """Return whether a folder's content shows that it is one of Leadline's temporary folders.

    The name alone is not enough, since a user's own folder could match the pattern.
    """
    if folder.is_symlink() or not folder.is_dir() or not os.access(folder, os.R_OK | os.W_OK):
        return False
    names = [path.name for path in folder.iterdir()]
    return _LOCK_FILE in names or all(map(_FORMAT_1_CONTENT.fullmatch, names))


@contextmanager
def _try_lock(folder: Path) -> Iterator[bool]:
    """Try to lock a folder for the block. Yield whether that succeeded: False if it is in use or gone."""
    try:
        descriptor = os.open(folder / _LOCK_FILE, os.O_RDWR | os.O_CREAT, 0o600)
    except FileNotFoundError:
        yield False
        return
    try:
        is_held = False
        with suppress(BlockingIOError, FileNotFoundError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_held = os.path.samestat(os.fstat(descriptor), (folder / _LOCK_FILE).stat())
        yield is_held
    finally:
        os.close(descriptor)


def _remove(folder: Path) -> None:
    """Delete a temporary folder, and any abandoned folder that is tied to it.

    The lock file is deleted last, so that a sweep still recognises the folder if this is interrupted.
    """
    for path in sorted(folder.iterdir(), key=lambda path: path.name == _LOCK_FILE):
        if path.is_symlink():
            _remove_if_abandoned(path.readlink())
        elif path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
    with suppress(OSError):  # NFS keeps a file that is still open. A later sweep removes the folder.
        folder.rmdir()

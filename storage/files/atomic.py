"""Writes an output file, such as a backup or an export, so that it appears whole or not at all."""

import errno
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from storage.files import scratch

_OPEN_FILES = Path("/proc/self/fd")


@dataclass(frozen=True)
class PendingFile:
    """An open file that appears at `target` only when it is published."""

    file: IO[bytes]
    target: Path
    folder: Path | None = None
    """The temporary folder that holds the file, or None if the file is unnamed (`O_TMPFILE`)."""

    def sync(self) -> None:
        self.file.flush()
        os.fsync(self.file.fileno())

    def publish(self) -> None:
        """Flush the file to disk and move it to the target path, replacing any file that is there."""
        self.sync()
        if self.folder:
            (self.folder / self.target.name).replace(self.target)
        elif not os.path.lexists(self.target):
            self._link(self.target)
        else:
            with scratch.temporary_folder(self.target.parent) as folder:
                self._link(folder / self.target.name)
                (folder / self.target.name).replace(self.target)

    def _link(self, path: Path) -> None:
        """Give the unnamed file a path, by a hard link."""
        # `src_dir_fd` is ignored for an absolute path, but without it Python would not follow the symlink.
        descriptor = self.file.fileno()
        os.link(_OPEN_FILES / str(descriptor), path, src_dir_fd=descriptor)


@contextmanager
def pending_file(target: Path, mode: int) -> Iterator[PendingFile]:
    """Open a file that is discarded unless it is published.

    On Linux's own file systems it is unnamed until then, so a kill leaves nothing behind. Elsewhere it is
    kept in a temporary folder beside the target.
    """
    scratch.sweep(target.parent)
    with ExitStack() as stack:
        folder = None
        if (descriptor := _open_unnamed(target.parent, mode)) is None:
            folder = stack.enter_context(scratch.temporary_folder(target.parent))
            descriptor = os.open(folder / target.name, os.O_RDWR | os.O_CREAT, mode)
        yield PendingFile(stack.enter_context(os.fdopen(descriptor, "w+b")), target, folder)


def _open_unnamed(folder: Path, mode: int) -> int | None:
    """Open an unnamed file in a folder and return its descriptor, or None if the system has no such files."""
    if not (hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir()):
        return None
    try:
        return os.open(folder, os.O_TMPFILE | os.O_RDWR, mode)
    except OSError as error:
        if error.errno in (errno.EOPNOTSUPP, errno.EISDIR):
            return None
        raise

"""Writes a file of the user's, such as a backup or an export, so that it appears whole or not at all."""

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
    """`folder` is where it waits, unless it has no name at all."""

    file: IO[bytes]
    target: Path
    folder: Path | None = None

    def sync(self) -> None:
        self.file.flush()
        os.fsync(self.file.fileno())

    def publish(self) -> None:
        """Give it the target's name, in place of any file that has it."""
        self.sync()
        if self.folder:
            (self.folder / self.target.name).replace(self.target)
        elif not os.path.lexists(self.target):
            self._link(self.target)
        else:
            with scratch.folder_in(self.target.parent) as folder:
                self._link(folder / self.target.name)
                (folder / self.target.name).replace(self.target)

    def _link(self, path: Path) -> None:
        # The descriptor is unused with an absolute path, but only with one does Python follow the link.
        descriptor = self.file.fileno()
        os.link(_OPEN_FILES / str(descriptor), path, src_dir_fd=descriptor)


@contextmanager
def pending_file(target: Path, mode: int) -> Iterator[PendingFile]:
    """Open a file that is discarded unless it is published.

    On Linux's own file systems it has no name meanwhile, so a kill leaves nothing. Elsewhere it waits in a
    temporary folder beside the target.
    """
    scratch.sweep(target.parent)
    with ExitStack() as stack:
        folder = None
        if (descriptor := _open_unnamed(target.parent, mode)) is None:
            folder = stack.enter_context(scratch.folder_in(target.parent))
            descriptor = os.open(folder / target.name, os.O_RDWR | os.O_CREAT, mode)
        yield PendingFile(stack.enter_context(os.fdopen(descriptor, "w+b")), target, folder)


def _open_unnamed(folder: Path, mode: int) -> int | None:
    if not (hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir()):
        return None
    try:
        return os.open(folder, os.O_TMPFILE | os.O_RDWR, mode)
    except OSError as error:
        if error.errno in (errno.EOPNOTSUPP, errno.EISDIR):
            return None
        raise

"""Caches the slow engines' results across tests, most of which share a few files and pictures."""

import hashlib
import os
import pickle
from dataclasses import replace
from pathlib import Path

from engines import figures, pdf
from engines.figures import extraction, ornaments

_CACHEABLE = {
    figures.read_text,
    figures.fingerprint,
    figures.compare,
    ornaments.detect_ornament,
    pdf.read_pages,
    extraction.extract_from_page,
}


class CachingPool:
    """A CPU pool that runs each slow, pure function only once for the same file and arguments.

    The results are kept in `folder`, which the processes of one test run share.
    """

    def __init__(self, pool, folder):
        self.slots, self._pool, self._folder = pool.slots, pool, folder

    async def run(self, function, *arguments):
        if function not in _CACHEABLE:
            return await self._pool.run(function, *arguments)
        key = hashlib.sha256(repr((function.__name__, *map(_content_key, arguments))).encode()).hexdigest()
        if not (saved := self._folder / key).exists():
            result, draft = await self._pool.run(function, *arguments), saved.with_suffix(f".{os.getpid()}")
            draft.write_bytes(pickle.dumps(result))
            draft.replace(saved)
        return pickle.loads(saved.read_bytes())


def _content_key(argument):
    """Return an argument as a cache key, with any file's path replaced by a hash of its content."""
    if isinstance(argument, figures.Specimen):
        return replace(argument, path=_content_key(argument.path))
    return hashlib.sha256(argument.read_bytes()).digest() if isinstance(argument, Path) else argument

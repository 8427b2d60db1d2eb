"""Caches the figure engines' results across tests, most of which share a few pictures."""

import hashlib
from dataclasses import replace
from pathlib import Path

from engines import figures
from engines.figures import ornaments

_CACHEABLE = {figures.read_text, figures.fingerprint, figures.compare, ornaments.detect_ornament}


class CachingPool:
    """A CPU pool that runs each pure figure function only once for the same picture and arguments."""

    def __init__(self, pool):
        self.slots, self._pool, self._results = pool.slots, pool, {}

    async def run(self, function, *arguments):
        if function not in _CACHEABLE:
            return await self._pool.run(function, *arguments)
        key = (function, *map(_content_key, arguments))
        if key not in self._results:
            self._results[key] = await self._pool.run(function, *arguments)
        return self._results[key]


def _content_key(argument):
    """Return an argument as a cache key, with any file's path replaced by a hash of its content."""
    if isinstance(argument, figures.Specimen):
        return replace(argument, path=_content_key(argument.path))
    return hashlib.sha256(argument.read_bytes()).digest() if isinstance(argument, Path) else argument

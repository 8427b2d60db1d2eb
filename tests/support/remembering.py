"""The real engines, asked only once about any one picture. Most tests share a handful."""

import hashlib
from dataclasses import replace
from pathlib import Path

from engines import figures
from engines.figures import ornaments

_PURE = {figures.read_text, figures.fingerprint, figures.compare, ornaments.detect_ornament}


class Remembering:
    def __init__(self, pool):
        self.slots, self._pool, self._answers = pool.slots, pool, {}

    async def run(self, function, *arguments):
        if function not in _PURE:
            return await self._pool.run(function, *arguments)
        key = (function, *map(_by_content, arguments))
        if key not in self._answers:
            self._answers[key] = await self._pool.run(function, *arguments)
        return self._answers[key]


def _by_content(argument):
    if isinstance(argument, figures.Specimen):
        return replace(argument, path=_by_content(argument.path))
    return hashlib.sha256(argument.read_bytes()).digest() if isinstance(argument, Path) else argument

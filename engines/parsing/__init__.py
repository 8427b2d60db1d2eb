"""Events and their roles, by rules over a spaCy dependency parse. Nothing leaves the machine."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from domain.errors import Unavailable

if TYPE_CHECKING:
    from spacy.language import Language

RULES_VERSION = 1
"""Raise it whenever the rules change, so that earlier results are not reused."""
_BEST_FIRST = ("en_core_web_lg", "en_core_web_md", "en_core_web_sm")
HOW_TO_GET = "install the extra `parser` and an English spaCy model, as docs/graph.md says"

Replies = dict[str, dict[str, Any]]
"""By phase, in the shape in which a language model would give them."""


@dataclass(frozen=True, slots=True)
class Parser:
    model: str | None = None
    """A package or a folder. By default, the best English one that is installed."""

    def name(self) -> str:
        """Raises `Unavailable` if it cannot run here. It loads nothing."""
        meta = json.loads((self._folder() / "meta.json").read_bytes())
        return f"{meta['lang']}_{meta['name']} {meta['version']}, rules {RULES_VERSION}"

    def parse(self, sentences: Sequence[str]) -> list[Replies]:
        from engines.parsing.replies import read

        return read(_load(self._folder()), sentences)

    def _folder(self) -> Path:
        if not find_spec("spacy"):
            raise Unavailable(f"spaCy is not installed: {HOW_TO_GET}.")
        for name in [self.model] if self.model else _BEST_FIRST:
            package = find_spec(name) if name.isidentifier() else None
            folder = Path(package.origin).parent if package and package.origin else Path(name).expanduser()
            # A package keeps the model one folder down.
            if config := next(folder.glob("config.cfg"), None) or next(folder.glob("*/config.cfg"), None):
                return config.parent
        raise Unavailable(f"The spaCy model {self.model or _BEST_FIRST[1]} was not found: {HOW_TO_GET}.")


@cache
def _load(folder: Path) -> Language:
    import spacy

    return spacy.load(folder, exclude=["ner"])

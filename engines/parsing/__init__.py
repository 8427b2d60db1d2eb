"""Extracts events and their roles from sentences, by rules over a spaCy dependency parse. It runs locally.

The terms are from Sanskrit grammar: a kriyā is an event's verb, and a kāraka is a semantic role in the event.

Start at `Parser`, and then read:

- `replies`: parses the sentences, and builds the results.
- `masking`: hides reference numerals and parentheses from the parser.
- `verbs`: decides which verbs are events.
- `roles`: finds the participants of an event, and the role of each.
"""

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
"""The version of the rules. Increase it whenever they change, so that earlier results are not reused."""
_PREFERRED_MODELS = ("en_core_web_lg", "en_core_web_md", "en_core_web_sm")
INSTALL_ADVICE = "install the extra `parser` and an English spaCy model, as docs/graph.md says"

Replies = dict[str, dict[str, Any]]
"""One sentence's results, keyed by phase: "entities", "kriya" (events) and "karaka" (roles).

Each value has the shape of an LLM's reply for that phase.
"""


@dataclass(frozen=True, slots=True)
class Parser:
    """A rule-based extractor of events and roles, which can stand in for an LLM."""

    model: str | None = None
    """A spaCy model's package name or folder. By default, the largest English model that is installed."""

    def name(self) -> str:
        """Return the names and versions of the spaCy model and the rules, without loading the model.

        Raise `Unavailable` if spaCy or the model is missing.
        """
        meta = json.loads((self._find_model_folder() / "meta.json").read_bytes())
        return f"{meta['lang']}_{meta['name']} {meta['version']}, rules {RULES_VERSION}"

    def parse(self, sentences: Sequence[str]) -> list[Replies]:
        """Return the entities, events and roles of each sentence.

        Raise `Unavailable` if spaCy or the model is missing.
        """
        from engines.parsing.replies import parse_sentences

        return parse_sentences(_load_model(self._find_model_folder()), sentences)

    def _find_model_folder(self) -> Path:
        if not find_spec("spacy"):
            raise Unavailable(f"spaCy is not installed: {INSTALL_ADVICE}.")
        for name in [self.model] if self.model else _PREFERRED_MODELS:
            package = find_spec(name) if name.isidentifier() else None
            folder = Path(package.origin).parent if package and package.origin else Path(name).expanduser()
            # A package keeps the model one folder down.
            if config := next(folder.glob("config.cfg"), None) or next(folder.glob("*/config.cfg"), None):
                return config.parent
        raise Unavailable(
            f"The spaCy model {self.model or _PREFERRED_MODELS[1]} was not found: {INSTALL_ADVICE}."
        )


@cache
def _load_model(folder: Path) -> Language:
    import spacy

    return spacy.load(folder, exclude=["ner"])

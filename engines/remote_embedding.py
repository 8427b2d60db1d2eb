"""Vectors from a provider, through LiteLLM."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from domain.errors import Unavailable
from engines import providers
from engines.language import LanguageModel

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

PREFIX = "litellm:"

_USUAL_TOKENS = 512
# The provider's tokenizer is unknown, so windows are measured in bytes, with room to spare.
_BYTES_IN_TOKEN = 2.5
_OVERLAP = 0.2
_WINDOWS_AT_ONCE = 96


@dataclass(frozen=True, slots=True)
class RemoteEmbedder:
    model: LanguageModel
    is_set_up: bool = True
    """False if the address and the key that are set are another model's."""

    @property
    def name(self) -> str:
        return PREFIX + self.model.name

    @property
    def is_local(self) -> bool:
        return self.model.is_local

    def is_present(self) -> bool:
        return self.is_set_up

    def download(self) -> None:
        if not self.is_set_up:
            raise Unavailable(f"The embedding settings of this process are not those of {self.name}.")

    def embed(self, texts: Sequence[str], as_query: bool = False) -> list[NDArray[np.float32]]:
        import numpy as np

        self.download()
        width = self._tokens() * _BYTES_IN_TOKEN
        cut = [_windows(text, width) for text in texts]
        flat = [window for windows in cut for window in windows]
        batches = (flat[start : start + _WINDOWS_AT_ONCE] for start in range(0, len(flat), _WINDOWS_AT_ONCE))
        rows = np.array([row for batch in batches for row in self._ask(batch, as_query)], np.float32)
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
        return [rows[start:end] for start, end in pairwise(accumulate(map(len, cut), initial=0))]

    def _tokens(self) -> int:
        # Cohere's models read 512 tokens, though the list gives some of them more.
        if "cohere" in self.model.name:
            return _USUAL_TOKENS
        return int(providers.listing(self.model.name).get("max_input_tokens") or _USUAL_TOKENS)

    def _ask(self, windows: list[str], as_query: bool) -> list[list[float]]:
        model = self.model
        purpose = (
            {"input_type": "search_query" if as_query else "search_document"}
            if "cohere" in model.name
            else {}
        )
        try:
            reply = providers.prepare(model.name).embedding(
                model.name,
                windows,
                api_base=model.url,
                api_key=model.key,
                timeout=model.seconds,
                max_retries=0,
                **purpose,
            )
        except Exception as error:  # Its errors have no common base.
            trouble = providers.classify(error, model.key, model.seconds)
            raise Unavailable(f"The embedding model {model.name} {trouble.cause}.") from None
        if len(reply.data) != len(windows):
            raise Unavailable(
                f"The embedding model {model.name} gave {len(reply.data)} vectors for {len(windows)} texts."
            )
        return [each["embedding"] for each in sorted(reply.data, key=lambda each: each["index"])]


def _windows(text: str, most_bytes: float) -> list[str]:
    size = max(int(len(text) * most_bytes / max(len(text.encode()), 1)), 1)
    if (excess := len(text) - size) <= 0:
        return [text]
    steps = math.ceil(excess / (size * (1 - _OVERLAP)))
    return [text[start : start + size] for start in (excess * step // steps for step in range(steps + 1))]

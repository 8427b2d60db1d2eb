"""An embedder that gets its vectors from a provider, through LiteLLM."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from domain.errors import Unavailable
from engines import providers
from engines.llm import LanguageModel

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

PREFIX = "litellm:"

_DEFAULT_MAX_TOKENS = 512
# The provider's tokenizer is unknown, so windows are measured in bytes, with room to spare.
_BYTES_PER_TOKEN = 2.5
_OVERLAP_SHARE = 0.2
_MAX_WINDOWS_PER_REQUEST = 96


@dataclass(frozen=True, slots=True)
class RemoteEmbedder:
    """An `Embedder` that calls a provider. `model` holds the embedder's name, URL, key and time limit."""

    model: LanguageModel
    is_set_up: bool = True
    """False if the configured URL and key are for another remote model, so this one must not be called."""

    @property
    def name(self) -> str:
        return PREFIX + self.model.name

    @property
    def is_local(self) -> bool:
        return self.model.is_local

    def is_present(self) -> bool:
        return self.is_set_up

    def download(self) -> None:
        """Raise `Unavailable` if the embedder is not set up. There is nothing to download."""
        if not self.is_set_up:
            raise Unavailable(f"The embedding settings of this process are not those of {self.name}.")

    def embed(self, texts: Sequence[str], as_query: bool = False) -> list[NDArray[np.float32]]:
        import numpy as np

        self.download()
        window_bytes = self._max_input_tokens() * _BYTES_PER_TOKEN
        windows_by_text = [_split_into_windows(text, window_bytes) for text in texts]
        flat = [window for windows in windows_by_text for window in windows]
        batches = (
            flat[start : start + _MAX_WINDOWS_PER_REQUEST]
            for start in range(0, len(flat), _MAX_WINDOWS_PER_REQUEST)
        )
        rows = np.array(
            [row for batch in batches for row in self._request_vectors(batch, as_query)], np.float32
        )
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
        return [rows[start:end] for start, end in pairwise(accumulate(map(len, windows_by_text), initial=0))]

    def _max_input_tokens(self) -> int:
        """Return the most tokens that the embedder reads from one input."""
        # Cohere's models read 512 tokens, though LiteLLM's list gives some of them more.
        if "cohere" in self.model.name:
            return _DEFAULT_MAX_TOKENS
        return int(providers.model_info(self.model.name).get("max_input_tokens") or _DEFAULT_MAX_TOKENS)

    def _request_vectors(self, windows: list[str], as_query: bool) -> list[list[float]]:
        """Return the provider's vector for each window. Raise `Unavailable` if the request fails."""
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
        except Exception as error:  # LiteLLM's errors have no common base.
            trouble = providers.classify(error, model.key, model.seconds)
            raise Unavailable(f"The embedding model {model.name} {trouble.cause}.") from None
        if len(reply.data) != len(windows):
            raise Unavailable(
                f"The embedding model {model.name} gave {len(reply.data)} vectors for {len(windows)} texts."
            )
        return [each["embedding"] for each in sorted(reply.data, key=lambda each: each["index"])]


def _split_into_windows(text: str, max_bytes: float) -> list[str]:
    """Split a text into evenly spaced, overlapping windows, each of at most about `max_bytes` in UTF-8."""
    size = max(int(len(text) * max_bytes / max(len(text.encode()), 1)), 1)
    if (excess := len(text) - size) <= 0:
        return [text]
    steps = math.ceil(excess / (size * (1 - _OVERLAP_SHARE)))
    return [text[start : start + size] for start in (excess * step // steps for step in range(steps + 1))]

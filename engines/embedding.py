"""Text in, unit vectors out."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from domain.errors import Unavailable
from domain.search.matches import DEFAULT_EMBEDDING_MODEL
from engines.runtime import Session, open_model

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from tokenizers import Tokenizer

# The model accepts 512 tokens, but is meant for 256, two of which mark the start and the end.
WINDOW_TOKENS = 254
OVERLAP_TOKENS = 48

_TOKENIZER = "tokenizer.json"
_WEIGHTS = "onnx/model.onnx"
_PROBE_SECONDS = 5
# Vectors are compared by the model's name, so a name must always mean the same weights.
_PINNED = {DEFAULT_EMBEDDING_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9"}


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Vectors can be compared only with others made under the same name."""

    @property
    def is_local(self) -> bool:
        """Whether the text stays on the user's own machines."""

    def is_present(self) -> bool:
        """Whether `embed` can run now. Cheap, and never uses the network."""

    def download(self) -> None:
        """Fetch whatever is missing, or raise `Unavailable`."""

    def embed(self, texts: Sequence[str], as_query: bool = False) -> list[NDArray[np.float32]]:
        """For each text, an array of unit vectors with one row per window."""


@dataclass(frozen=True, slots=True)
class LocalEmbedder:
    """A mean-pooled sentence model from the Hugging Face cache, run on onnxruntime."""

    model: str = DEFAULT_EMBEDDING_MODEL
    may_download: bool = True
    is_local = True

    @property
    def name(self) -> str:
        return self.model

    def is_present(self) -> bool:
        return _snapshot(self.model) is not None

    def download(self) -> None:
        if self.is_present():
            return
        if not self.may_download:
            raise self._absent("downloads are turned off")
        try:
            _fetch(self.model)
        except Exception as error:  # The hub's errors and its HTTP client's have no narrower base.
            reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            raise self._absent(f"it could not be downloaded ({reason})") from None
        if not self.is_present():
            raise self._absent("its download was incomplete")

    def embed(self, texts: Sequence[str], as_query: bool = False) -> list[NDArray[np.float32]]:
        folder = _snapshot(self.model)
        if folder is None:
            raise self._absent("it has not been downloaded yet")
        model = _load(folder)
        return [model.embed(text) for text in texts]

    def _absent(self, reason: str) -> Unavailable:
        return Unavailable(
            f"The embedding model {self.model} is not on this machine, and {reason}. "
            f"Allow a connection to huggingface.co once, or copy {cache_folder(self.model)} "
            "from a machine that has it."
        )


def windows(tokens: Sequence[int]) -> list[Sequence[int]]:
    """The fewest overlapping windows that cover the tokens, evenly spaced so that none is a scrap."""
    excess = len(tokens) - WINDOW_TOKENS
    if excess <= 0:
        return [tokens]
    steps = math.ceil(excess / (WINDOW_TOKENS - OVERLAP_TOKENS))
    starts = (excess * step // steps for step in range(steps + 1))
    return [tokens[start : start + WINDOW_TOKENS] for start in starts]


@dataclass(frozen=True, slots=True)
class _Model:
    tokenizer: Tokenizer
    session: Session

    def embed(self, text: str) -> NDArray[np.float32]:
        import numpy as np

        start, *tokens, end = self.tokenizer.encode(text).ids
        return np.stack([self._vector([start, *window, end]) for window in windows(tokens)])

    def _vector(self, tokens: list[int]) -> NDArray[np.float32]:
        # One window a run: on one thread a batch gains little, and its padding would perturb the result.
        import numpy as np

        ids = np.array([tokens], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self.session.run(None, {it.name: inputs[it.name] for it in self.session.get_inputs()})[0]
        mean = states[0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


@cache
def _load(folder: Path) -> _Model:
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        session = open_model(folder / _WEIGHTS)
    except Exception as error:  # onnxruntime's errors derive directly from Exception.
        raise Unavailable(
            f"The embedding model in {folder.parent.parent} could not be loaded ({error}). "
            "Delete that folder, so that the model is downloaded again."
        ) from None
    # The published settings pad and cut every text to 128 tokens.
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return _Model(tokenizer, session)


def _quieten_hub() -> None:
    """The hub reads these once, when it is first imported."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    os.environ["HF_HUB_DISABLE_SYMLINKS_WARNING"] = "1"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")


def _source(model: str) -> tuple[str, str]:
    """Return a model's repository and revision. A name may give its own, as in `owner/model@commit`."""
    repository, _, revision = model.partition("@")
    return repository, revision or _PINNED.get(repository, "main")


def cache_folder(model: str) -> Path:
    _quieten_hub()
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE) / f"models--{_source(model)[0].replace('/', '--')}"


def _snapshot(model: str) -> Path | None:
    """The cached revision, if it holds both files. The hub's own look-up would import an HTTP client."""
    root, (_, revision) = cache_folder(model), _source(model)
    try:
        branch = root / "refs" / revision
        folder = root / "snapshots" / (branch.read_text().strip() if branch.exists() else revision)
        complete = all((folder / name).stat().st_size for name in (_TOKENIZER, _WEIGHTS))
    except OSError:
        return None
    return folder if complete else None


def _fetch(model: str) -> None:
    _quieten_hub()
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    repository, revision = _source(model)
    # Without a network, a download backs off and retries for a long time. This request is made once.
    get_hf_file_metadata(hf_hub_url(repository, _TOKENIZER, revision=revision), timeout=_PROBE_SECONDS)
    for name in (_TOKENIZER, _WEIGHTS):
        if Path(hf_hub_download(repository, name, revision=revision)).stat().st_size == 0:
            hf_hub_download(repository, name, revision=revision, force_download=True)

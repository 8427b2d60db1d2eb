"""The embedder interface, and the local embedder. An embedder converts text to unit vectors."""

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

_TOKENIZER_FILE = "tokenizer.json"
_WEIGHTS_FILE = "onnx/model.onnx"
_PROBE_TIMEOUT_SECONDS = 5
# Vectors are compared by the model's name, so a name must always mean the same weights.
_PINNED_REVISIONS = {DEFAULT_EMBEDDING_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9"}


class Embedder(Protocol):
    """An embedding model, local or remote."""

    @property
    def name(self) -> str:
        """The embedder's name. Only vectors that were made under the same name can be compared."""

    @property
    def is_local(self) -> bool:
        """Whether the text stays on the user's own machines."""

    def is_present(self) -> bool:
        """Return whether the model is ready for `embed`, with nothing to download or configure.

        This check is cheap, and never uses the network.
        """

    def download(self) -> None:
        """Download any of the model's files that are missing. Raise `Unavailable` if it still cannot run."""

    def embed(self, texts: Sequence[str], as_query: bool = False) -> list[NDArray[np.float32]]:
        """Return an array of unit vectors for each text. Raise `Unavailable` if the model cannot run.

        A long text is cut into overlapping windows, and its array has one row for each window. `as_query`
        says that the texts are search queries, which some embedders treat differently.
        """


@dataclass(frozen=True, slots=True)
class LocalEmbedder:
    """A mean-pooled sentence embedder from the Hugging Face cache, run on onnxruntime."""

    model: str = DEFAULT_EMBEDDING_MODEL
    may_download: bool = True
    is_local = True

    @property
    def name(self) -> str:
        return self.model

    def is_present(self) -> bool:
        return _find_snapshot(self.model) is not None

    def download(self) -> None:
        if self.is_present():
            return
        if not self.may_download:
            raise self._missing_error("downloads are turned off")
        try:
            _download(self.model)
        except Exception as error:  # The hub's errors and its HTTP client's have no narrower base.
            reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            raise self._missing_error(f"it could not be downloaded ({reason})") from None
        if not self.is_present():
            raise self._missing_error("its download was incomplete")

    def embed(self, texts: Sequence[str], as_query: bool = False) -> list[NDArray[np.float32]]:
        folder = _find_snapshot(self.model)
        if folder is None:
            raise self._missing_error("it has not been downloaded yet")
        model = _load_model(folder)
        return [model.embed(text) for text in texts]

    def _missing_error(self, reason: str) -> Unavailable:
        """Return the error that says why the model is missing, and how to get it."""
        return Unavailable(
            f"The embedding model {self.model} is not on this machine, and {reason}. "
            f"Allow a connection to huggingface.co once, or copy {cache_folder(self.model)} "
            "from a machine that has it."
        )


def split_into_windows(tokens: Sequence[int]) -> list[Sequence[int]]:
    """Split tokens into as few overlapping windows of `WINDOW_TOKENS` as will cover them.

    The windows are evenly spaced and of equal length, so that the last is not a short remainder.
    """
    excess = len(tokens) - WINDOW_TOKENS
    if excess <= 0:
        return [tokens]
    steps = math.ceil(excess / (WINDOW_TOKENS - OVERLAP_TOKENS))
    starts = (excess * step // steps for step in range(steps + 1))
    return [tokens[start : start + WINDOW_TOKENS] for start in starts]


@dataclass(frozen=True, slots=True)
class _LoadedModel:
    tokenizer: Tokenizer
    session: Session

    def embed(self, text: str) -> NDArray[np.float32]:
        import numpy as np

        start, *tokens, end = self.tokenizer.encode(text).ids
        return np.stack([self._embed_window([start, *window, end]) for window in split_into_windows(tokens)])

    def _embed_window(self, tokens: list[int]) -> NDArray[np.float32]:
        # Windows are not batched: on one thread that gains little, and padding would change the vectors.
        import numpy as np

        ids = np.array([tokens], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self.session.run(None, {it.name: inputs[it.name] for it in self.session.get_inputs()})[0]
        mean = states[0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


@cache
def _load_model(folder: Path) -> _LoadedModel:
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER_FILE))
        session = open_model(folder / _WEIGHTS_FILE)
    except Exception as error:  # onnxruntime's errors derive directly from Exception.
        raise Unavailable(
            f"The embedding model in {folder.parent.parent} could not be loaded ({error}). "
            "Delete that folder, so that the model is downloaded again."
        ) from None
    # The published settings pad and cut every text to 128 tokens.
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return _LoadedModel(tokenizer, session)


def _silence_hub() -> None:
    """Turn off the Hugging Face hub's telemetry and output, through environment variables.

    Call this before importing `huggingface_hub`, which reads the variables only once.
    """
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    os.environ["HF_HUB_DISABLE_SYMLINKS_WARNING"] = "1"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")


def _repository_and_revision(model: str) -> tuple[str, str]:
    """Return the Hugging Face repository and Git revision that a model's name refers to.

    The name may include a revision, as in `owner/model@commit`. Otherwise the revision is the one pinned for
    that repository, or "main".
    """
    repository, _, revision = model.partition("@")
    return repository, revision or _PINNED_REVISIONS.get(repository, "main")


def cache_folder(model: str) -> Path:
    """Return the model's folder in the Hugging Face cache, whether or not it exists."""
    _silence_hub()
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE) / f"models--{_repository_and_revision(model)[0].replace('/', '--')}"


def _find_snapshot(model: str) -> Path | None:
    """Return the folder of the model's cached revision, if it holds both the tokenizer and the weights.

    The hub's own look-up is not used, because it would import an HTTP client.
    """
    root, (_, revision) = cache_folder(model), _repository_and_revision(model)
    try:
        branch = root / "refs" / revision
        folder = root / "snapshots" / (branch.read_text().strip() if branch.exists() else revision)
        complete = all((folder / name).stat().st_size for name in (_TOKENIZER_FILE, _WEIGHTS_FILE))
    except OSError:
        return None
    return folder if complete else None


def _download(model: str) -> None:
    """Download the tokenizer and the weights. A file that is cached but empty is downloaded again."""
    _silence_hub()
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    repository, revision = _repository_and_revision(model)
    # Without a network, a download backs off and retries for a long time. This probe fails at once.
    get_hf_file_metadata(
        hf_hub_url(repository, _TOKENIZER_FILE, revision=revision), timeout=_PROBE_TIMEOUT_SECONDS
    )
    for name in (_TOKENIZER_FILE, _WEIGHTS_FILE):
        if Path(hf_hub_download(repository, name, revision=revision)).stat().st_size == 0:
            hf_hub_download(repository, name, revision=revision, force_download=True)

"""Downloads local models for `leadline models download`, and reports which are missing."""

import asyncio
from collections.abc import Iterator

from api.cli.core.output import notice, say
from api.cli.core.runner import DONE
from api.settings import Settings
from api.wiring import build_embedder
from domain.documents.content import OcrName
from domain.errors import Unavailable
from engines.embedding import LocalEmbedder, cache_folder
from engines.ocr import load_engine
from engines.parsing import Parser


async def download(settings: Settings) -> int:
    """Download the embedding model if it is local, check that it loads, and warn of any missing model."""
    embedder = build_embedder(settings.model_copy(update={"download_models": True}), settings.embedding_model)
    if isinstance(embedder, LocalEmbedder):
        await asyncio.to_thread(embedder.download)
        await asyncio.to_thread(embedder.embed, ["Does it load?"])
        say(f"The embedding model {embedder.name} is in {cache_folder(embedder.name)}.")
        say("For a machine with no network, copy that folder into $HF_HOME/hub there.")
    for warning in missing_model_warnings(settings):
        notice(warning)
    return DONE


def missing_model_warnings(settings: Settings) -> Iterator[str]:
    """Yield a warning for each model that the settings need and this machine lacks.

    RapidOCR is not checked, since its models are part of its package.
    """
    if not build_embedder(settings, settings.embedding_model).is_present():
        yield (
            f"Missing: the embedding model {settings.embedding_model}. Search runs on keywords only until "
            "a worker or `leadline models download` has fetched it."
        )
    if settings.ocr_engine is not OcrName.RAPIDOCR:
        try:
            load_engine(settings.ocr_engine)
        except Unavailable as error:
            yield f"Missing: the models for OCR. {error}"
    if not settings.graph_model:
        try:
            Parser(settings.parser_model).name()
        except Unavailable as error:
            yield f"Missing, for knowledge graphs only: {error}"

"""The words in doubt in a figure's caption, and in the text by which it is found."""

from __future__ import annotations

from actors.documents.citations import cite_map_of
from domain.documents.citations.doubts import DOUBT_MARK, insert_marks
from domain.figures.captions import doubts_in_figure_text
from domain.text.spans import Span
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.views import resolver
from graphql_schema.figures.types import Image
from storage import models


@extend(Image, after="caption")
class ImageCaption(Image):
    @resolver(f"`caption` with {DOUBT_MARK} after each word that may have been misread.")
    async def marked_caption(self, info: Info) -> str | None:
        if not self.caption:
            return None
        return insert_marks(
            self.caption, [it.end for it in await doubted_spans(info, self.row, self.caption)]
        )


async def doubted_spans(info: Info, image: models.Image, written: str) -> list[Span]:
    """Return the spans of the words in doubt in a text that repeats an image's caption or passages."""
    load = info.context.load
    doubts = (await load.compute_once(cite_map_of, image)).doubts
    text = await load.of_generation(models.Text, image.document_id, image.generation) if doubts else None
    return doubts_in_figure_text(written, image.discussion, text.text, doubts) if text else []

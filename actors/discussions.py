"""Finds every passage that speaks of a figure. An image's row keeps only the first few, to describe it by."""

from typing import Any

from actors.computing import compute
from actors.services import Services
from domain.content import BlockKind, Picture
from domain.discussion import MOST_PASSAGES, Span, discuss
from storage.models import Image, Sentence, Text


def may_have_more(image: Image) -> bool:
    """Says whether the stored passages may be cut. One that repeated the caption was dropped."""
    return len(image.passages) >= MOST_PASSAGES - 1


async def every_passage(services: Services, image: Image) -> list[tuple[int, int]]:
    """Returns the spans of the text that name the figure, those that name it alone first."""
    reading: dict[str, Any] = {"document_id": image.document_id, "generation": image.generation}
    text = (await Text.filter(**reading).only("id", "text").get()).text
    rows = Sentence.filter(**reading).order_by("position")
    sentences = [
        Span(start, end, block, kind is BlockKind.HEADING)
        for start, end, block, kind in await rows.values_list(
            "start", "end", "block__position", "block__kind"
        )
    ]
    picture = Picture(None, caption=image.caption, label=image.label)
    (found,) = await compute(services, image.corpus_id, len(text), discuss, text, sentences, [picture], None)
    return [(each.start, each.end) for each in found.passages]

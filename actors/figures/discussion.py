"""Finds every passage that speaks of a figure. An image's row keeps only the first few, to describe it by."""

from uuid import UUID

from actors.runtime.compute import compute
from actors.runtime.services import Services
from domain.documents.content import BlockKind, Picture
from domain.figures.discussion import MOST_PASSAGES, Span, discuss
from storage.models import Image, Sentence, Text

_SENTENCES_AT_ONCE = 1000


async def sentence_spans(document_id: UUID, generation: int) -> list[Span]:
    """Returns a reading's sentences, read in batches so that a long one does not hold the event loop."""
    reading = Sentence.filter(document_id=document_id, generation=generation)
    rows = reading.order_by("position").limit(_SENTENCES_AT_ONCE)
    spans: list[Span] = []
    columns = ("start", "end", "block__position", "block__kind")
    while batch := await rows.filter(position__gte=len(spans)).values_list(*columns):
        spans += [Span(start, end, block, kind is BlockKind.HEADING) for start, end, block, kind in batch]
    return spans


def may_have_more(image: Image) -> bool:
    """Says whether the stored passages may be cut. One that repeated the caption was dropped."""
    return len(image.passages) >= MOST_PASSAGES - 1


async def every_passage(services: Services, image: Image) -> list[tuple[int, int]]:
    """Returns the spans of the text that name the figure, those that name it alone first."""
    reading = Text.filter(document_id=image.document_id, generation=image.generation)
    text = (await reading.only("id", "text").get()).text
    sentences = await sentence_spans(image.document_id, image.generation)
    picture = Picture(None, caption=image.caption, label=image.label)
    (found,) = await compute(services, image.corpus_id, len(text), discuss, text, sentences, [picture], None)
    return [(each.start, each.end) for each in found.passages]

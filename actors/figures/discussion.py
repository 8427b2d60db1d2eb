"""Finds all the passages that discuss a figure. An image's row stores only the first few."""

from uuid import UUID

from actors.runtime.compute import compute
from actors.runtime.services import Services
from domain.documents.content import BlockKind, Picture
from domain.figures.discussion import MAX_DISCUSSION_PASSAGES, SentenceSpan, find_discussions
from storage.models import Image, Sentence, Text

_SENTENCE_BATCH_SIZE = 1000


async def sentence_spans(document_id: UUID, generation: int) -> list[SentenceSpan]:
    """Return the spans of a generation's sentences, loaded in batches so as not to block the event loop."""
    sentences = Sentence.filter(document_id=document_id, generation=generation)
    rows = sentences.order_by("position").limit(_SENTENCE_BATCH_SIZE)
    spans: list[SentenceSpan] = []
    columns = ("start", "end", "block__position", "block__kind")
    while batch := await rows.filter(position__gte=len(spans)).values_list(*columns):
        spans += [
            SentenceSpan(start, end, block, kind is BlockKind.HEADING) for start, end, block, kind in batch
        ]
    return spans


def may_have_more_passages(image: Image) -> bool:
    """Return whether the list of passages that discuss an image may have been cut short.

    An image's row stores at most `MAX_DISCUSSION_PASSAGES`. A passage that repeats the caption is dropped
    after that limit is applied, so a list that is one shorter may have been cut too.
    """
    return len(image.passages) >= MAX_DISCUSSION_PASSAGES - 1


async def find_all_passages(services: Services, image: Image) -> list[tuple[int, int]]:
    """Return the spans of all the passages that mention a figure.

    Passages that mention only this figure come before those that mention others too.
    """
    texts = Text.filter(document_id=image.document_id, generation=image.generation)
    text = (await texts.only("id", "text").get()).text
    sentences = await sentence_spans(image.document_id, image.generation)
    picture = Picture(None, caption=image.caption, label=image.label)
    (found,) = await compute(
        services, image.corpus_id, len(text), find_discussions, text, sentences, [picture], None
    )
    return [(each.start, each.end) for each in found.passages]

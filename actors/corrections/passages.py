"""Moves the rows that are spans of a document's text, so that they fit the text after a correction."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from uuid import UUID

from tortoise.expressions import Case, F, Q, When

from actors.figures.discussion import sentence_spans
from domain.corrections.figures import changes_mentions, corrected_discussions
from domain.corrections.layout import page_extents, placement_columns
from domain.documents.citations import CiteMap, overlapping_spans
from domain.documents.content import BlockKind
from domain.figures.images import title_of
from domain.text.edits import Edits
from domain.text.spans import Span, trimmed
from storage import database
from storage.ledger.change import Change
from storage.models import (
    Chart,
    Chunk,
    Derived,
    Document,
    Evidence,
    Image,
    Placement,
    Sentence,
    Text,
    TextBlock,
)
from storage.models.graph import Occurrence
from storage.queries.generations import of_document

UPDATE_BATCH_SIZE = 200

_PAGE_COLUMNS = ("start", "end", "shift", "edits")


async def move_pages(document: Document, as_read: CiteMap, edits: Edits) -> None:
    """Give each page its span in the corrected text, and the edits of its lines."""
    extents = page_extents(as_read.pages)
    for row in await of_document(Placement, document).values("id", "number", *_PAGE_COLUMNS):
        columns = placement_columns(extents.get(row["number"]), edits)
        if any(row[name] != value for name, value in columns.items()):
            await Placement.filter(id=row["id"]).update(**columns)


async def move_passages(change: Change, document: Document, text: Text, step: Edits) -> list[Sentence]:
    """Fit every row that has a span and its words to the new `text`, to which `step` leads.

    Such tables are found by their columns, as `verify` finds them. Return the sentences whose words changed.
    """
    near = Q(*(Q(start__lte=end, end__gte=start) for start, end in _reach(text, step)), join_type=Q.OR)
    changed: list[Any] = []
    for model in database.tables(Derived):
        if not model._meta.fields_map.keys() >= {"start", "end", "text"}:
            continue
        rows = of_document(model, document)
        touched: list[Any] = await rows.filter(near)
        if any(each.growth for each in step):
            later = rows.filter(start__gt=step.edits[0].end)
            await later.update(start=_shifted("start", step), end=_shifted("end", step))
        for row in touched:
            columns = _fitted_columns(row, text, step)
            await model.filter(id=row.id).update(**columns)
            if columns["text"] != row.text:
                changed.append(row.update_from_dict(columns))
    chart_ids: set[UUID] = {each.chart_id for each in changed if isinstance(each, Evidence)}
    for chart in await Chart.filter(Q(id__in=chart_ids) | Q(**document.as_owner())):
        await change.update(chart)  # A new version tells its subscribers.
    return [each for each in changed if isinstance(each, Sentence)]


async def move_discussions(change: Change, document: Document, old: str, new: str, step: Edits) -> None:
    """Fit the document's title, and its figures' captions and passages, to the new text.

    Call this after `move_passages`.
    """
    headings = of_document(TextBlock, document).filter(kind=BlockKind.HEADING)
    heading = await headings.order_by("position").first()
    if (title := title_of(new, heading.text if heading else None)) != document.title:
        await change.update(document, title=title)
    images = await of_document(Image, document).only("id", "label", "caption", "passages", "passages_nearby")
    if not images:
        return
    is_relinked = changes_mentions(old, new, step)
    sentences = await sentence_spans(document.id, document.generation) if is_relinked else None
    figures = [(each.label, each.discussion) for each in images]
    # In a thread, since the corpus is locked and so cannot wait for a subprocess to be free.
    found = await asyncio.to_thread(corrected_discussions, old, new, step, figures, sentences)
    for image, now in zip(images, found, strict=True):
        if now != image.discussion:
            # The version stays, so that a step which is working on the image is not started again.
            await Image.filter(id=image.id).update(
                caption=now.caption, passages=list(map(list, now.passages)), passages_nearby=now.nearby
            )


def _reach(text: Text, step: Edits) -> Iterator[Span]:
    """Yield the spans of the old text that the edits affect. One in a table may change its headings."""
    undoing = step.inverse()
    for edit, made in zip(step, undoing, strict=True):
        tables = overlapping_spans(text.cite_map.tables, made.start, made.end)
        start, end = undoing.span(tables[0].start, tables[-1].end) if tables else edit.span
        yield Span(min(start, edit.start), max(end, edit.end))


def _shifted(column: str, step: Edits) -> Case:
    """Return the expression for the new `start` or `end` of a row that no edit touches."""
    cases = (When(start__gt=it.end, then=F(column) + step.shift_at(it.end)) for it in reversed(step.edits))
    return Case(*cases, default=F(column))


def _fitted_columns(row: Any, text: Text, step: Edits) -> dict[str, Any]:
    """Return a row's span, words and cite in the new text. The cite keeps its label, which may be in use."""
    span = step.span(row.start, row.end)
    # Chunks and blocks keep any white space, so that deleted words are in them again when they are restored.
    if not isinstance(row, Chunk | TextBlock) and text.text[span.start : span.end].strip():
        span = trimmed(text.text, span)
    columns: dict[str, Any] = {**span._asdict(), "text": text.text[span.start : span.end]}
    if not isinstance(row, Occurrence):
        now = text.cite_map.place(*span)
        place = replace(row.place, row_heading=now.row_heading, column_headings=now.column_headings)
        columns["cite"] = place.stated()
    return columns

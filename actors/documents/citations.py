"""Locates quotations in a document, looks up the text at a cite, and renders pages and formulas."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from cachetools import LRUCache

from actors.documents import files, portfolios
from actors.runtime.compute import compute, limit_picture_work
from actors.runtime.services import Services
from domain.corrections.marks import CertificateNote, TextMarks
from domain.corrections.states import CorrectionStatus
from domain.documents.citations import CiteMap, Place
from domain.documents.cite_lookup import resolve_cite
from domain.documents.content import BlockKind, Box
from domain.documents.highlights import bounding_box
from domain.documents.markdown import MarkdownBlock, markdown
from domain.errors import BadInput, ErrorCode, Refusal
from domain.packed import Packed
from domain.text.normalisation import normalise
from engines import quotations
from engines.pdf.rendering import render_page
from storage.ledger import corrections
from storage.models import Document, Page, PageContent, Placement, Text, TextBlock
from storage.queries.batches import in_batches
from storage.queries.generations import of_document

MAX_QUOTE_LENGTH = 5000

_ALL = slice(None)


def _weight(cite_map: CiteMap) -> int:
    """Return a cite map's size in memory, in units of about one line's entry."""
    in_tables = sum(len(table.text) for table in cite_map.tables) // 10
    spans = (cite_map.lines, cite_map.page_lines, cite_map.paragraphs, cite_map.pages, cite_map.printed)
    return 100 + sum(map(len, spans)) + len(cite_map.margin_lines) + 2 * len(cite_map.doubts) + in_tables


_cite_map_cache: LRUCache[tuple[UUID, int, int], CiteMap] = LRUCache(200_000, _weight)


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A span of a document's text, with its wording and its place in the document."""

    text: str
    start: int
    end: int
    place: Place
    find: quotations.QuotationMatch | None = None
    """How well the excerpt matches the quotation that was searched for, if there was one."""


async def cite_map_of(document_id: UUID, generation: int) -> CiteMap:
    """Return the `CiteMap`, which turns text offsets into cites, for one generation of a document.

    Recent ones are cached, since only a correction changes a map and every search needs several.
    """
    # Read the version first, so that an old map is never cached under a new version.
    (version,) = await Document.filter(id=document_id).get().values_list("correction_version")
    if found := _cite_map_cache.get((document_id, generation, version)):
        return found
    text = await Text.filter(document_id=document_id, generation=generation).only("id", "layout").get()
    with suppress(ValueError):  # The cache rejects a map that is larger than its whole capacity.
        _cite_map_cache[document_id, generation, version] = text.cite_map
    return text.cite_map


async def marks_of(document_id: UUID, generation: int) -> TextMarks:
    """Return what must be shown beside a generation's words: its doubts, and its certificates' changes."""
    notes = [
        CertificateNote(it.start, it.end, it.before, it.after, it.status is CorrectionStatus.ACCEPTED)
        for it in await corrections.certified_changes(document_id, generation)
        if it.start is not None and it.end is not None
    ]
    return TextMarks((await cite_map_of(document_id, generation)).doubts, notes)


async def locate_quotation(
    services: Services, text: Text, quote: str, window: slice = _ALL
) -> tuple[list[Excerpt], int]:
    """Find a quotation in a text. Return a slice of the matches, best first, and the total number of matches.

    `window` selects the slice, for pagination.
    """
    if len(quote) > MAX_QUOTE_LENGTH:
        raise Refusal(ErrorCode.INVALID, f"A quotation has at most {MAX_QUOTE_LENGTH:,} characters.")
    doubts = await asyncio.to_thread(lambda: text.cite_map.doubts)
    search = (text.text, normalise(quote), window, doubts)
    matches, total = await compute(services, text.corpus_id, len(text.text), quotations.locate_slice, *search)
    excerpts = (excerpt_at(text, match.start, match.end, match) for match in matches)
    return await asyncio.to_thread(list, excerpts), total


async def as_markdown(services: Services, document: Document) -> str:
    """Return a document's text as Markdown, headed by its confidentiality legends.

    A portfolio's is followed by that of each of its files, under the file's name.
    """
    parts = [await _own_markdown(services, document)]
    for file in await portfolios.files_of(document):
        name = markdown([MarkdownBlock(BlockKind.HEADING, 1, file.filename)])
        parts += [name, await _own_markdown(services, file)]
    return "\n".join(parts)


async def _own_markdown(services: Services, document: Document) -> str:
    cite_map = await cite_map_of(document.id, document.generation)
    shapes = {table.start: table.shape for table in cite_map.tables}
    marks = await marks_of(document.id, document.generation)
    blocks, size = Packed[MarkdownBlock](), 0
    async for rows in in_batches(of_document(TextBlock, document).order_by("position")):
        blocks.extend(
            MarkdownBlock(row.kind, row.level, marks.apply(row.text, row.start), shapes.get(row.start))
            for row in rows
        )
        size += sum(len(row.text) for row in rows)
    notes = [*document.legends, *cite_map.doubt_notes]
    return await compute(services, document.corpus_id, size, markdown, blocks, notes)


def excerpt_at_cite(text: Text, cite: str) -> Excerpt | None:
    """Return the excerpt at a cite such as `4:12-18`, or None if the document has no such place."""
    span = resolve_cite(cite, text.cite_map, len(text.text))
    return excerpt_at(text, *span) if span else None


async def render_page_picture(services: Services, page: Page, crop: Box | None = None) -> bytes:
    """Render a page as it is displayed, or a part of it upright."""
    return await _render(services, page.document_id, page.number, crop, page.turned if crop else 0)


async def render_formula_picture(services: Services, block: TextBlock) -> bytes:
    """Render the part of a page that holds a formula block."""
    on_page: dict[str, Any] = {
        "document_id": block.document_id,
        "generation": block.generation,
        "number": block.place.page,
    }
    placement, content = await Placement.get(**on_page), await PageContent.get(**on_page)
    boxes = [each.box for each in placement.highlights(block.start, block.end, content.lines)]
    page = await Page.get(**on_page)
    return await _render(services, block.document_id, content.number, bounding_box(boxes), page.turned)


async def _render(
    services: Services, document_id: UUID, page: int, crop: Box | None = None, turn: int = 0
) -> bytes:
    """Render a page, or a part of it, on demand. Nothing is stored, since most pages are never viewed."""
    document = await Document.get(id=document_id)
    async with limit_picture_work(document.corpus_id), files.readable_path(services, document) as path:
        try:
            return await services.interactive_cpu.run(render_page, path, page, crop, turn)
        except BadInput as fault:
            raise Refusal(ErrorCode.NOT_FOUND, fault.about(document.filename)) from fault


def excerpt_at(text: Text, start: int, end: int, find: quotations.QuotationMatch | None = None) -> Excerpt:
    """Return the excerpt between two offsets of a text."""
    return Excerpt(text.text[start:end], start, end, text.cite_map.place(start, end), find)

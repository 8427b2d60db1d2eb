"""Searches a corpus and prints the hits with their cites, for `leadline search`."""

from dataclasses import replace

from rich.text import Text
from tortoise.expressions import Q

from actors.documents import citations
from actors.runtime.services import automatic_cause
from actors.search import reindex
from actors.search.queries import SearchFilters, degradation_notice, results
from actors.search.ranking import Hit
from api.cli.core.lookup import find_document
from api.cli.core.output import cite_line, notice, say
from api.cli.core.runner import DONE, Store
from domain.documents.citations.doubts import DOUBT_MARK, DOUBT_NOTE
from domain.figures.captions import doubts_in_figure_text
from domain.text.spans import Span
from storage import models
from storage.index import DamagedIndex
from storage.models import Chunk, Image
from storage.queries import corpora

_CONTEXT_LENGTH = 120
_MAX_EXCERPT_LENGTH = 700


async def search(
    store: Store, text: str, corpus_name: str, first: int, limits: SearchFilters, within: list[str]
) -> int:
    """Print the best hits for a query, up to `first` of them.

    If the index is damaged, rebuild it and search again.
    """
    corpus = await corpora.named(corpus_name)
    await store.services.embedders.check_setting()
    if within:
        ids = frozenset([(await find_document(name, corpus_name)).id for name in within])
        limits = replace(limits, scope=replace(limits.scope, document_ids=ids))
    try:
        found = await results(store.services, corpus, text, first, limits)
    except DamagedIndex:  # Repair it here, since there may be no worker running.
        notice("The search index is damaged. Rebuilding it from the database.")
        await reindex.rebuild(store.services, corpus.id, automatic_cause())
        corpus = await corpora.named(corpus_name)
        found = await results(store.services, corpus, text, first, limits)
    if reason := await degradation_notice(store.services, corpus):
        notice(reason)
    if not found.hits:
        say(f"Nothing was found in the corpus {corpus.name!r}.")
    for rank, hit in enumerate(found.hits, 1):
        await print_hit(rank, hit)
    if found.truncated:
        notice(
            f"The list stops at {len(found.hits)}; there may be more. Raise --first, or narrow the search."
        )
    return DONE


async def print_hit(rank: int, hit: Hit) -> None:
    """Print a hit's cite, its excerpt, and the other places that have the same text or figure."""
    subject, document = hit.found.subject, hit.found.document
    what = "passage" if isinstance(subject, Chunk) else "figure's description, not a quotation"
    about = f"  {document.filename}, {document.kind} {what}, score {hit.match.score:.2f}"
    say(Text.assemble((f"{rank}. {await _excerpt_cite(hit)}", "bold"), (about, "dim")))
    marks = await _marks_in(hit)
    say(_highlighted_excerpt(hit, marks))
    if any(mark == DOUBT_MARK for _, mark in marks):
        say(DOUBT_NOTE, "dim")
    others = [await _excerpt_cite(each) for each in hit.others]
    if isinstance(subject, Image):
        withdrawn = Q(id=subject.id) | Q(state="REPROCESSING") | Q(document__state="REPROCESSING")
        images = Image.filter(diagram_id=subject.diagram_id).exclude(withdrawn).order_by("seq")
        others = [cite_line(each.document, each.place) for each in await images.select_related("document")]
    if others:
        say(f"Also at: {'; '.join(others)}", "dim")
    say()


def _excerpt_span(hit: Hit) -> Span:
    """Return the part of a hit's text to print. A short match is widened with the words around it."""
    text, (start, end) = hit.found.text, hit.pin
    if end - start < _CONTEXT_LENGTH:
        start = (
            text.rfind(" ", 0, max(start - _CONTEXT_LENGTH, 0)) + 1
            if " " in text[:start]
            else max(start - _CONTEXT_LENGTH, 0)
        )
        end += _CONTEXT_LENGTH
    end = min(end, start + _MAX_EXCERPT_LENGTH, len(text))
    return Span(start, next((at for at in range(end, min(end + 20, len(text))) if text[at].isspace()), end))


async def _excerpt_cite(hit: Hit) -> str:
    """Return the cite of the excerpt that is printed, rather than of the whole passage."""
    row, (start, end) = hit.found.subject, _excerpt_span(hit)
    if not isinstance(row, Chunk):
        return cite_line(hit.found.document, row.place)
    cite_map = await citations.cite_map_of(row.document_id, row.generation)
    return cite_line(hit.found.document, cite_map.place(row.start + start, row.start + end))


async def _marks_in(hit: Hit) -> list[tuple[int, str]]:
    """Return the marks of a hit's printed excerpt, each with its offset there."""
    row, (start, end) = hit.found.subject, _excerpt_span(hit)
    marks = await citations.marks_of(row.document_id, row.generation)
    if isinstance(row, Chunk):
        return marks.insertions(row.text[start:end], row.start + start)
    if not marks.doubts:
        return []
    stored = await models.Text.get(document_id=row.document_id, generation=row.generation)
    doubted = doubts_in_figure_text(hit.found.text, row.discussion, stored.text, marks.doubts)
    return [(each.end - start, DOUBT_MARK) for each in doubted if start < each.end <= end]


def _highlighted_excerpt(hit: Hit, marks: list[tuple[int, str]]) -> Text:
    whole, (start, end) = Text(hit.found.text.replace("\n", " ").replace("\t", " ")), _excerpt_span(hit)
    for span in hit.marks.words:
        whole.stylize("bold yellow", *span)
    excerpt, *pieces = whole[start:end].divide([at for at, _ in marks])
    for (_, mark), piece in zip(marks, pieces, strict=True):
        excerpt += Text(mark) + piece
    return Text.assemble("… " * bool(start), excerpt, " …" * (end < len(whole)))

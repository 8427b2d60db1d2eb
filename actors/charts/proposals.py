"""Searches a chart's references for evidence of each limitation, and stores what it finds as proposals."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from tortoise.expressions import Q, Subquery

from actors.llm import designations
from actors.patents import record
from actors.patents.support import Specification
from actors.runtime.services import Services
from actors.runtime.steps import StepRun
from actors.search import queries
from domain.audit.events import Relation
from domain.charts.sheet import cite_with_numerals
from domain.charts.states import ChartStatus, EvidenceStatus
from domain.documents.states import DocumentState
from domain.errors import BadInput
from domain.patents.limitations import only_names_a_claim
from domain.search.matches import HitKind, Scope
from domain.text.edits import Edits
from domain.text.spans import Span
from domain.text.words import content_stems, words
from domain.work import Step
from engines.embedding import Embedder
from storage.ledger.change import Change, Stale
from storage.models import (
    Chart,
    Chunk,
    Claim,
    Corpus,
    Document,
    Evidence,
    Image,
    Limitation,
    LineageRecord,
    Work,
)

_CHUNKS_PER_SEARCH = 3
_MAX_QUERY_WORDS = 200
_RECHECK_DELAY = timedelta(seconds=3)


def only_refers_back(limitation: Limitation, claim: Claim) -> bool:
    """Return whether a limitation is a dependent claim's preamble that only names its parent claim.

    Such a limitation, as in "The valve of claim 1", needs no evidence of its own.
    """
    is_preamble = limitation.position == 0 and limitation.end < claim.end
    return is_preamble and bool(claim.depends_on) and only_names_a_claim(limitation.text)


async def limitations_of(chart: Chart) -> list[Limitation]:
    """Return a chart's rows: the current limitations of its claims, in claim order."""
    rows = Limitation.filter(claim_id__in=chart.claim_ids, current=True).select_related("claim")
    return await rows.order_by("claim_number", "position")


async def references_of(chart: Chart) -> list[Document]:
    """Return the documents that a chart is made against, in the order given, except purged ones."""
    found = {str(each.id): each for each in await Document.filter(id__in=chart.reference_ids)}
    return [found[id_] for id_ in chart.reference_ids if id_ in found]


async def propose(run: StepRun) -> None:
    """Run the step PROPOSE: search a chart's references for evidence, and then mark the chart READY.

    The step waits while any reference is still being processed, and skips the limitations that it has already
    searched. Each limitation is committed separately, so that people can review the first while the rest are
    searched.
    """
    chart = await Chart.get(id=run.row.entity_id).select_related("corpus")
    references = await references_of(chart)
    if busy := [each for each in references if each.state is DocumentState.REPROCESSING or not each.settled]:
        # Text that has not been read yet would look like a gap in the evidence.
        async with run.commit():
            await run.park(_RECHECK_DELAY, f"{busy[0].filename} to be processed", holds=False)
        return
    sources = [(each, await Specification.of(each.id, each.generation)) for each in references]
    for limitation in await limitations_of(chart):
        if str(limitation.id) in chart.searched_ids:
            continue
        to_search = [] if only_refers_back(limitation, limitation.claim) else sources
        found = [
            (each, await _find_evidence(run.services, chart.corpus, limitation, each, specification))
            for each, specification in to_search
        ]
        async with run.checkpoint() as change:
            await chart.refresh_from_db()
            if not await Limitation.exists(id=limitation.id, text=limitation.text):
                raise Stale(f"limitation {limitation.id} has other words")
            in_row = Evidence.filter(chart_id=chart.id, limitation_id=limitation.id)
            for document, proposals in found:
                await change.reload_in_same_generation(document)
                known = await in_row.filter(document_id=document.id)
                for values in proposals:
                    if not any(_is_same(each, values) for each in known):
                        await create_evidence(change, chart, limitation, document, **values)
            await change.update(chart, searched_ids=[*chart.searched_ids, str(limitation.id)])
    async with run.commit() as change:
        await chart.refresh_from_db()
        is_done = all(str(each.id) in chart.searched_ids for each in await limitations_of(chart))
        if is_done and chart.state is ChartStatus.PROPOSING:
            await change.move(chart, ChartStatus.READY)


def figure_columns(image: Image, numerals: list[str]) -> dict[str, Any]:
    """Return the column values of evidence that cites these numerals in a figure."""
    place = replace(image.place, label=cite_with_numerals(image.place.label, numerals))
    return {"image_id": image.id, "numerals": numerals, "cite": place.stated()}


async def create_evidence(
    change: Change, chart: Chart, limitation: Limitation, document: Document, **values: Any
) -> Evidence:
    """Create proposed evidence for a limitation of a chart, and record its lineage."""
    owner: dict[str, Any] = {"document_id": document.id, "generation": document.generation, "position": 0}
    evidence = await change.create(
        Evidence, **owner, chart_id=chart.id, limitation_id=limitation.id, **values
    )
    change.link(chart, Relation.CHARTED, evidence)
    change.link(limitation, Relation.CHARTED, evidence)
    change.link(Image(id=evidence.image_id) if evidence.image_id else document, Relation.CITED, evidence)
    return evidence


async def queue_proposals(change: Change, chart: Chart, reason: str, *, automatic: bool = False) -> None:
    """Put a chart into the state PROPOSING, and queue the search of its unsearched limitations."""
    if chart.state is not ChartStatus.PROPOSING:
        await change.move(chart, ChartStatus.PROPOSING, reason, automatic=automatic, error_message=None)
    await change.enqueue(Step.PROPOSE, chart)


async def propose_after_split(change: Change, claim: Claim) -> None:
    """Queue a search for the new limitation in every chart of a claim that was split."""
    for chart in await _charts_of(claim):
        await queue_proposals(change, chart, "A limitation was split.", automatic=True)


async def search_gaps_again(change: Change, document: Document, step: Edits) -> None:
    """Queue a search for each chart's row that has a gap, and whose words a correction of a document affects.

    The gap may have come from a misread word, in the limitation or in a reference.
    """
    links = LineageRecord.filter(source_id=document.id, relation=Relation.CHARTED)
    is_affected = Q(id__in=Subquery(links.values("target_id"))) | Q(**document.as_owner())
    edited = step.inverse()
    new_stems = {stem for edit in step for stem in content_stems(edit.after)}
    for chart in await Chart.filter(is_affected):
        kept = Evidence.filter(chart_id=chart.id).exclude(state=EvidenceStatus.REJECTED)
        filled = {
            (row, str(source)) for row, source in await kept.values_list("limitation_id", "document_id")
        }
        again = set()
        for row in await limitations_of(chart):
            gaps = {each for each in chart.reference_ids if (row.id, each) not in filled}
            is_own = (row.document_id, row.generation) == (document.id, document.generation)
            if (gaps and is_own and edited.around(row.start, row.end)) or (
                str(document.id) in gaps and new_stems & content_stems(row.text)
            ):
                again.add(str(row.id))
        if again.intersection(chart.searched_ids):
            await change.update(
                chart, searched_ids=[each for each in chart.searched_ids if each not in again]
            )
            await queue_proposals(change, chart, "Words were corrected.", automatic=True)


async def merge_notes(change: Change, claim: Claim, merged: Limitation, into: Limitation) -> None:
    """Append the note on a merged limitation to the note on `into`, in every chart of the claim."""
    for chart in await _charts_of(claim):
        notes = dict(chart.notes)
        if joined := "\n\n".join(filter(None, (notes.pop(str(each.id), None) for each in (into, merged)))):
            notes[str(into.id)] = joined
        await change.update(chart, notes=notes)


async def give_up(change: Change, row: Work, fault: BadInput) -> None:
    """Mark a chart as FAILED once its PROPOSE step has failed for good."""
    chart, message = await Chart.get(id=row.entity_id), fault.about("The chart")
    await change.move(chart, ChartStatus.FAILED, message, error_message=message)


async def _find_evidence(
    services: Services, corpus: Corpus, limitation: Limitation, document: Document, source: Specification
) -> list[dict[str, Any]]:
    """Search one reference for evidence of a limitation, and return the column values of each piece.

    The pieces are the best passages and at most one figure. If either document is withheld from the embedding
    model, they are matched by keywords alone.
    """
    text = source.text
    query = " ".join(words(limitation.text)[:_MAX_QUERY_WORDS])[: queries.MAX_QUERY_LENGTH]
    scope = Scope(frozenset({document.id}), only=HitKind.PASSAGE)
    embedder = services.embedders.of(corpus)
    by_meaning = not await designations.check(services, embedder, limitation.document_id)
    hits = await queries.search(
        services, corpus, query, _CHUNKS_PER_SEARCH, queries.SearchFilters(scope), by_meaning=by_meaning
    )
    chunks = (hit.found.subject for hit in hits if hit.found.document.id == document.id)
    chunk_spans = [Span(each.start, each.end) for each in chunks if isinstance(each, Chunk)]
    spans = await asyncio.to_thread(source.concordance.candidates, limitation.text, chunk_spans)
    passages = [text.text[start:end] for start, end in spans]
    by_meaning = by_meaning and not await designations.check(services, embedder, document.id)
    similarities = await _similarities(services, embedder, limitation.text, passages) if by_meaning else []
    by_span = dict(zip(spans, similarities, strict=True)) if similarities else None
    chosen = await asyncio.to_thread(source.concordance.choose, limitation.text, by_span)
    found = [
        record.span_columns(text.text, text.cite_map, each.span)
        | {"reason": each.reason, "score": each.score}
        for each in chosen
    ]
    if chosen and (showings := source.drawings.showing(limitation.text, [each.span for each in chosen])):
        showing = showings[0]
        numerals = list(dict.fromkeys(each.numeral for each in showing.numerals))
        found.append(
            figure_columns(source.drawings.images[showing.figure], numerals) | {"reason": showing.reason}
        )
    return found


async def _similarities(
    services: Services, embedder: Embedder, limitation: str, passages: Sequence[str]
) -> list[float]:
    """Return each passage's cosine similarity to a limitation, or [] if the embedding model is absent."""
    if not (passages and embedder.is_present()):
        return []
    target, *others = await services.cpu.run(embedder.embed, [limitation, *passages])
    return [float((each @ target.T).max()) for each in others]


def _is_same(evidence: Evidence, values: dict[str, Any]) -> bool:
    """Return whether a proposal with these column values repeats a piece of evidence from its document."""
    return (evidence.image_id, evidence.text) == (values.get("image_id"), values.get("text"))


async def _charts_of(claim: Claim) -> list[Chart]:
    charts = await Chart.filter(document_id=claim.document_id)
    return [each for each in charts if str(claim.id) in each.claim_ids]

"""The step that proposes evidence for a chart's limitations."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from actors.llm import designations
from actors.patents import record
from actors.patents.support import Specification
from actors.runtime.services import Services
from actors.runtime.steps import StepRun
from actors.search import queries
from domain.audit.events import Relation
from domain.charts.sheet import with_items
from domain.charts.states import ChartStatus
from domain.documents.states import DocumentState
from domain.errors import BadInput
from domain.patents.limitations import only_names_a_claim
from domain.search.matches import HitKind, Scope
from domain.text.spans import Span
from domain.text.words import words
from domain.work import Step
from engines.embedding import Embedder
from storage.ledger.change import Change
from storage.models import Chart, Chunk, Claim, Corpus, Document, Evidence, Image, Limitation, Work

_CHUNKS = 3
_LONGEST_QUERY = 200
_LOOK_AGAIN = timedelta(seconds=3)


def only_refers_back(limitation: Limitation, claim: Claim) -> bool:
    """Such a limitation needs no evidence of its own."""
    is_preamble = limitation.position == 0 and limitation.end < claim.end
    return is_preamble and bool(claim.depends_on) and only_names_a_claim(limitation.text)


async def limitations_of(chart: Chart) -> list[Limitation]:
    rows = Limitation.filter(claim_id__in=chart.claim_ids, current=True).select_related("claim")
    return await rows.order_by("claim_number", "position")


async def references_of(chart: Chart) -> list[Document]:
    """In the order given, without any that has been purged."""
    found = {str(each.id): each for each in await Document.filter(id__in=chart.reference_ids)}
    return [found[id_] for id_ in chart.reference_ids if id_ in found]


async def propose(run: StepRun) -> None:
    """A limitation at a time, so that people can start on the first while the rest are searched."""
    chart = await Chart.get(id=run.row.entity_id).select_related("corpus")
    references = await references_of(chart)
    if busy := [each for each in references if each.state is DocumentState.REPROCESSING or not each.settled]:
        async with run.commit():  # What has not been read yet would pass for a gap.
            await run.park(_LOOK_AGAIN, f"{busy[0].filename} to be processed", holds=False)
        return
    sources = [(each, await Specification.of(each.id, each.generation)) for each in references]
    for limitation in await limitations_of(chart):
        if str(limitation.id) in chart.searched_ids:
            continue
        wanted = [] if only_refers_back(limitation, limitation.claim) else sources
        found = [
            (each, await _found(run.services, chart.corpus, limitation, each, own)) for each, own in wanted
        ]
        async with run.checkpoint() as change:
            await chart.refresh_from_db()
            for document, proposals in found:
                await change.same_generation(document)
                for values in proposals:
                    await add(change, chart, limitation, document, **values)
            await change.update(chart, searched_ids=[*chart.searched_ids, str(limitation.id)])
    async with run.commit() as change:
        await chart.refresh_from_db()
        is_done = all(str(each.id) in chart.searched_ids for each in await limitations_of(chart))
        if is_done and chart.state is ChartStatus.PROPOSING:
            await change.move(chart, ChartStatus.READY)


async def _found(
    services: Services, corpus: Corpus, limitation: Limitation, document: Document, source: Specification
) -> list[dict[str, Any]]:
    text = source.text
    query = " ".join(words(limitation.text)[:_LONGEST_QUERY])[: queries.LONGEST_QUERY]
    scope = Scope(frozenset({document.id}), only=HitKind.PASSAGE)
    embedder = services.model.of(corpus)
    by_meaning = not await designations.check(services, embedder, limitation.document_id)
    hits = await queries.search(
        services, corpus, query, _CHUNKS, queries.Limits(scope), by_meaning=by_meaning
    )
    chunks = (hit.found.subject for hit in hits)
    stretches = [Span(each.start, each.end) for each in chunks if isinstance(each, Chunk)]
    spans = await asyncio.to_thread(source.concordance.candidates, limitation.text, stretches)
    passages = [text.text[start:end] for start, end in spans]
    by_meaning = by_meaning and not await designations.check(services, embedder, document.id)
    meanings = await _meanings(services, embedder, limitation.text, passages) if by_meaning else []
    by_span = dict(zip(spans, meanings, strict=True)) if meanings else None
    chosen = await asyncio.to_thread(source.concordance.choose, limitation.text, by_span)
    found = [
        record.span_columns(text.text, text.cite_map, each.span)
        | {"reason": each.reason, "score": each.score}
        for each in chosen
    ]
    if chosen and (showings := source.drawings.showing(limitation.text, [each.span for each in chosen])):
        showing = showings[0]
        numerals = list(dict.fromkeys(each.numeral for each in showing.numerals))
        found.append(figure(source.drawings.images[showing.figure], numerals) | {"reason": showing.reason})
    return found


def figure(image: Image, numerals: list[str]) -> dict[str, Any]:
    place = replace(image.place, label=with_items(image.place.label, numerals))
    return {"image_id": image.id, "numerals": numerals, "cite": place.stated()}


async def _meanings(
    services: Services, embedder: Embedder, limitation: str, passages: Sequence[str]
) -> list[float]:
    """Empty if there is no model to ask."""
    if not (passages and embedder.is_present()):
        return []
    wanted, *others = await services.cpu.run(embedder.embed, [limitation, *passages])
    return [float((each @ wanted.T).max()) for each in others]


async def add(
    change: Change, chart: Chart, limitation: Limitation, document: Document, **values: Any
) -> Evidence:
    owner: dict[str, Any] = {"document_id": document.id, "generation": document.generation, "position": 0}
    evidence = await change.create(
        Evidence, **owner, chart_id=chart.id, limitation_id=limitation.id, **values
    )
    change.link(chart, Relation.CHARTED, evidence)
    change.link(limitation, Relation.CHARTED, evidence)
    change.link(Image(id=evidence.image_id) if evidence.image_id else document, Relation.CITED, evidence)
    return evidence


async def start(change: Change, chart: Chart, reason: str, *, automatic: bool = False) -> None:
    if chart.state is not ChartStatus.PROPOSING:
        await change.move(chart, ChartStatus.PROPOSING, reason, automatic=automatic, error_message=None)
    await change.enqueue(Step.PROPOSE, chart)


async def _charts_of(claim: Claim) -> list[Chart]:
    charts = await Chart.filter(document_id=claim.document_id)
    return [each for each in charts if str(claim.id) in each.claim_ids]


async def follow_claim(change: Change, claim: Claim) -> None:
    for chart in await _charts_of(claim):
        await start(change, chart, "A limitation was split.", automatic=True)


async def pass_notes(change: Change, claim: Claim, merged: Limitation, into: Limitation) -> None:
    for chart in await _charts_of(claim):
        notes = dict(chart.notes)
        if joined := "\n\n".join(filter(None, (notes.pop(str(each.id), None) for each in (into, merged)))):
            notes[str(into.id)] = joined
        await change.update(chart, notes=notes)


async def give_up(change: Change, row: Work, fault: BadInput) -> None:
    chart, message = await Chart.get(id=row.entity_id), fault.about("The chart")
    await change.move(chart, ChartStatus.FAILED, message, error_message=message)

"""Commands on a claim chart: create it, and accept, reject, add and annotate its evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from actors.charts import proposals
from actors.documents import portfolios
from actors.documents.editing import check_text_hash, load_current_text, require_current_text
from actors.patents import record
from actors.patents.corrections import patent_of
from actors.runtime.commands import Idempotency, authorise
from actors.runtime.services import Services
from domain.access.roles import Principal, Role
from domain.audit.events import Relation, digest
from domain.charts.states import EvidenceStatus
from domain.documents.states import DocumentState
from domain.errors import ErrorCode, Refusal
from domain.figures.states import ImageState
from domain.patents.claims import ClaimStatus
from domain.patents.numerals import find_numerals
from domain.patents.parts import numeral_key
from domain.review.actions import MAX_REASON_LENGTH
from domain.text.normalisation import check_name, join_first_few, normalise
from domain.text.spans import Span, trimmed
from domain.work import Step
from storage.ledger.change import Change
from storage.models import Chart, Claim, Document, Evidence, Glossary, Image, Limitation
from storage.queries.generations import of_document

MAX_REFERENCES = 20
MAX_QUOTATION_LENGTH = 5000


@dataclass(frozen=True)
class ChartRequest:
    """The claims to chart and the documents to chart them against.

    `claims` holds claim numbers. If it is empty or None, the independent claims are charted.
    """

    reference_ids: Sequence[UUID | None]
    claims: Sequence[int] | None = None
    name: str | None = None

    def digest_for(self, patent_id: UUID) -> str:
        """Return this request's idempotency hash. It is stored, so the hashed text must never change."""
        asked = f"Wish(reference_ids={self.reference_ids!r}, claims={self.claims!r}, name={self.name!r})"
        return digest("chart", patent_id, asked)


async def create(
    services: Services,
    principal: Principal,
    patent_id: UUID | None,
    request: ChartRequest,
    idempotency_key: str | None = None,
) -> Chart:
    """Create a claim chart for a patent, and queue the search for its evidence."""
    command = await authorise(services, principal, Role.REVIEWER, Document, patent_id)
    idempotency = Idempotency(idempotency_key, request.digest_for(command.target.id), Chart)

    async def apply(change: Change, patent: Document) -> Chart:
        claims, references = (
            await _chosen_claims(patent, request.claims),
            await _chosen_references(patent, request.reference_ids),
        )
        chart = await change.create(
            Chart,
            document_id=patent.id,
            generation=patent.generation,
            name=None if request.name is None else check_name("A chart's name", request.name),
            created_by=change.cause.actor,
            claim_ids=[str(each.id) for each in claims],
            reference_ids=[str(each.id) for each in references],
        )
        for source in (*claims, *references):
            change.link(source, Relation.CHARTED, chart)
        await change.enqueue(Step.PROPOSE, chart)
        return chart

    return await command.run(apply, idempotency=idempotency)


async def decide(
    services: Services,
    principal: Principal,
    evidence_id: UUID | None,
    status: EvidenceStatus,
    version: int | None = None,
) -> Evidence:
    """Accept or reject a piece of evidence."""
    command = await authorise(services, principal, Role.REVIEWER, Evidence, evidence_id)
    return await command.run(partial(_decide, status=status), version=version)


async def add_passage(
    services: Services,
    principal: Principal,
    chart_id: UUID | None,
    limitation_id: UUID | None,
    document_id: UUID | None,
    span: Span,
    text_hash: str | None = None,
) -> Evidence:
    """Add a span of a reference's text as accepted evidence for a limitation.

    The caller gives only offsets, so the quotation is always the document's own words. `text_hash` is the
    hash of the text that they count in.
    """
    command = await authorise(services, principal, Role.REVIEWER, Chart, chart_id)
    loaded = await load_current_text(document_id)

    async def apply(change: Change, chart: Chart) -> Evidence:
        document = await _citable_document(chart.corpus_id, document_id)
        check_text_hash(document, text_hash)
        text = require_current_text(loaded, document)
        if not 0 <= span.start < span.end <= min(len(text.text), span.start + MAX_QUOTATION_LENGTH):
            raise Refusal(
                ErrorCode.INVALID, f"Give a span of the text, of up to {MAX_QUOTATION_LENGTH:,} characters."
            )
        if not text.text[span.start : span.end].strip():
            raise Refusal(ErrorCode.INVALID, "That span is blank.")
        quotation = record.span_columns(text.text, text.cite_map, trimmed(text.text, span))
        return await _add_accepted(change, chart, limitation_id, document, quotation)

    return await command.run(apply)


async def add_figure(
    services: Services,
    principal: Principal,
    chart_id: UUID | None,
    limitation_id: UUID | None,
    image_id: UUID | None,
    numerals: list[str],
) -> Evidence:
    """Add a reference's figure as accepted evidence for a limitation, citing the given numerals."""
    command = await authorise(services, principal, Role.REVIEWER, Chart, chart_id)

    async def apply(change: Change, chart: Chart) -> Evidence:
        image = await Image.with_corpus(image_id)
        document = await _citable_document(chart.corpus_id, image.document_id)
        if image.archived or not image.blob or image.state in (ImageState.IGNORED, ImageState.REPROCESSING):
            raise Refusal(
                ErrorCode.CONFLICT, "That image is ignored, unreadable, archived or being reprocessed."
            )
        names = glossary.names if (glossary := await of_document(Glossary, document).first()) else {}
        known = {
            *names,
            *(each.key for each in find_numerals(image.read or (), names, image.discussion.wording)),
        }
        if unknown := [each for each in numerals if numeral_key(each) not in known]:
            raise Refusal(
                ErrorCode.INVALID, f"Neither the figure nor its text has the numeral {unknown[0][:20]!r}."
            )
        figure = proposals.figure_columns(image, list(dict.fromkeys(numerals)))
        return await _add_accepted(change, chart, limitation_id, document, figure)

    return await command.run(apply)


async def annotate(
    services: Services, principal: Principal, evidence_id: UUID | None, note: str, version: int | None = None
) -> Evidence:
    """Set the note on a piece of evidence. An empty note removes it."""
    command = await authorise(services, principal, Role.REVIEWER, Evidence, evidence_id)

    async def apply(change: Change, evidence: Evidence) -> Evidence:
        await change.update(evidence, note=_clean_note(note))
        change.note(evidence, "ANNOTATED", evidence.note)
        await _bump_version(change, evidence.chart_id)
        return evidence

    return await command.run(apply, version=version)


async def annotate_row(
    services: Services, principal: Principal, chart_id: UUID | None, limitation_id: UUID | None, note: str
) -> Chart:
    """Set a chart's note on one limitation. An empty note removes it."""
    command = await authorise(services, principal, Role.REVIEWER, Chart, chart_id)

    async def apply(change: Change, chart: Chart) -> Chart:
        limitation = await _limitation_in(chart, limitation_id)
        notes = chart.notes | {str(limitation.id): _clean_note(note)}
        await change.update(chart, notes={id_: each for id_, each in notes.items() if each})
        change.note(chart, "ANNOTATED", _clean_note(note), limitation=limitation.label)
        return chart

    return await command.run(apply)


async def _chosen_claims(patent: Document, numbers: Sequence[int] | None) -> list[Claim]:
    """Return the patent's claims with these numbers. Refuse a number that is missing or canceled.

    With no numbers, return the independent claims, or all the claims if none is independent.
    """
    await patent_of(patent)
    claims = await of_document(Claim, patent).order_by("position")
    live = {each.number: each for each in claims if each.status is not ClaimStatus.CANCELED}
    if not live:
        raise Refusal(ErrorCode.INVALID, f"No claims were found in {patent.filename}.")
    independent = [number for number, each in live.items() if not each.depends_on]
    chosen = sorted(set(numbers or independent or live))
    if absent := [str(number) for number in chosen if number not in live]:
        problem = f"has no claim {join_first_few(absent, 20)}, or it is canceled"
        raise Refusal(ErrorCode.INVALID, f"{patent.filename} {problem}. Its last is {max(live)}.")
    return [live[number] for number in chosen]


async def _chosen_references(patent: Document, ids: Sequence[UUID | None]) -> list[Document]:
    """Return the documents to chart against, in the order given and without repeats."""
    if not 0 < len(ids) <= MAX_REFERENCES:
        raise Refusal(ErrorCode.INVALID, f"Give from 1 to {MAX_REFERENCES} documents to chart against.")
    references = [await _citable_document(patent.corpus_id, id_) for id_ in dict.fromkeys(ids)]
    for each in references:
        # Its cover would be searched alone, and every limitation would look like a gap.
        if names := [file.filename for file in await portfolios.files_of(each)]:
            raise Refusal(
                ErrorCode.INVALID,
                f"{each.filename} is a portfolio. Chart against its files: {join_first_few(names, 5)}.",
            )
    return references


async def _citable_document(corpus_id: UUID, id_: UUID | None) -> Document:
    """Return a document of the corpus. Refuse if it has no text yet, or is being reprocessed."""
    if not (id_ and (document := await Document.get_or_none(id=id_, corpus_id=corpus_id))):
        raise Refusal(ErrorCode.NOT_FOUND, "There is no such document in the patent's corpus.")
    if document.content_hash is None or document.state is DocumentState.REPROCESSING:
        raise Refusal(
            ErrorCode.CONFLICT, f"{document.filename} is {document.state}, and has no text to cite now."
        )
    return document


async def _decide(change: Change, evidence: Evidence, status: EvidenceStatus) -> Evidence:
    if evidence.state is not status:
        await change.move(evidence, status, decided_by=change.cause.actor)
        await _bump_version(change, evidence.chart_id)
    return evidence


async def _add_accepted(
    change: Change, chart: Chart, limitation_id: UUID | None, document: Document, values: dict[str, object]
) -> Evidence:
    """Add evidence to a chart as accepted, or accept the existing row if the chart already has that evidence.

    Refuse if the document is not one of the chart's references.
    """
    limitation = await _limitation_in(chart, limitation_id)
    if str(document.id) not in chart.reference_ids:
        raise Refusal(ErrorCode.INVALID, f"{document.filename} is not one of the chart's references.")
    location = {name: values[name] for name in ("start", "end", "image_id") if name in values}
    existing = await of_document(Evidence, document).filter(
        chart_id=chart.id, limitation_id=limitation.id, **location
    )
    evidence = next((each for each in existing if each.cite == values["cite"]), None)
    evidence = evidence or await proposals.create_evidence(change, chart, limitation, document, **values)
    return await _decide(change, evidence, EvidenceStatus.ACCEPTED)


async def _limitation_in(chart: Chart, id_: UUID | None) -> Limitation:
    """Return the limitation with this id. Refuse unless it is a current row of the chart."""
    if id_ and (found := await Limitation.get_or_none(id=id_, claim_id__in=chart.claim_ids, current=True)):
        return found
    raise Refusal(ErrorCode.NOT_FOUND, "The chart has no such limitation.")


def _clean_note(text: str) -> str | None:
    """Return a note's normalised text, or None if it is empty. Refuse one that is too long."""
    if len(text) > MAX_REASON_LENGTH:
        raise Refusal(ErrorCode.INVALID, f"A note has at most {MAX_REASON_LENGTH:,} characters.")
    return normalise(text) or None


async def _bump_version(change: Change, chart_id: UUID) -> None:
    """Increment a chart's version, so that its subscribers are notified."""
    await change.update(await Chart.get(id=chart_id))

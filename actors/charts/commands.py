"""What people do to a chart: start it, and accept, reject, add and annotate its evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from actors.charts import proposals
from actors.documents.editing import current_text, still_current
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
from domain.patents.numerals import numerals_in
from domain.patents.parts import key_of
from domain.review.actions import LONGEST_REASON
from domain.text.normalisation import check_name, first_few, normalise
from domain.text.spans import Span, trimmed
from domain.work import Step
from storage.ledger.change import Change
from storage.models import Chart, Claim, Document, Evidence, Glossary, Image, Limitation
from storage.queries.generations import of_document

MOST_REFERENCES = 20
LONGEST_QUOTATION = 5000


@dataclass(frozen=True)
class ChartRequest:
    """With no `claims`, the independent ones."""

    reference_ids: Sequence[UUID | None]
    claims: Sequence[int] | None = None
    name: str | None = None

    def digest_for(self, patent_id: UUID) -> str:
        """Return the hash that tells this request from any other. Stored receipts fix its exact form."""
        asked = f"Wish(reference_ids={self.reference_ids!r}, claims={self.claims!r}, name={self.name!r})"
        return digest("chart", patent_id, asked)


async def create(
    services: Services,
    principal: Principal,
    patent_id: UUID | None,
    request: ChartRequest,
    idempotency_key: str | None = None,
) -> Chart:
    command = await authorise(services, principal, Role.REVIEWER, Document, patent_id)
    idempotency = Idempotency(idempotency_key, request.digest_for(command.target.id), Chart)

    async def apply(change: Change, patent: Document) -> Chart:
        claims, references = (
            await _claims(patent, request.claims),
            await _references(patent, request.reference_ids),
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


async def _claims(patent: Document, numbers: Sequence[int] | None) -> list[Claim]:
    await patent_of(patent)
    every = await of_document(Claim, patent).order_by("position")
    standing = {each.number: each for each in every if each.status is not ClaimStatus.CANCELED}
    if not standing:
        raise Refusal(ErrorCode.INVALID, f"No claims were found in {patent.filename}.")
    independent = [number for number, each in standing.items() if not each.depends_on]
    chosen = sorted(set(numbers or independent or standing))
    if absent := [str(number) for number in chosen if number not in standing]:
        lacks = f"has no claim {first_few(absent, 20)}, or it is canceled"
        raise Refusal(ErrorCode.INVALID, f"{patent.filename} {lacks}. Its last is {max(standing)}.")
    return [standing[number] for number in chosen]


async def _references(patent: Document, ids: Sequence[UUID | None]) -> list[Document]:
    if not 0 < len(ids) <= MOST_REFERENCES:
        raise Refusal(ErrorCode.INVALID, f"Give from 1 to {MOST_REFERENCES} documents to chart against.")
    return [await _source(patent.corpus_id, id_) for id_ in dict.fromkeys(ids)]


async def _source(corpus_id: UUID, id_: UUID | None) -> Document:
    if not (id_ and (document := await Document.get_or_none(id=id_, corpus_id=corpus_id))):
        raise Refusal(ErrorCode.NOT_FOUND, "There is no such document in the patent's corpus.")
    if document.content_hash is None or document.state is DocumentState.REPROCESSING:
        raise Refusal(
            ErrorCode.CONFLICT, f"{document.filename} is {document.state}, and has no text to cite now."
        )
    return document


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


async def _decide(change: Change, evidence: Evidence, status: EvidenceStatus) -> Evidence:
    if evidence.state is not status:
        await change.move(evidence, status, decided_by=change.cause.actor)
        await _touch(change, evidence.chart_id)
    return evidence


async def add_passage(
    services: Services,
    principal: Principal,
    chart_id: UUID | None,
    limitation_id: UUID | None,
    document_id: UUID | None,
    span: Span,
) -> Evidence:
    """The words are taken from the document, so they cannot be other than its own."""
    command = await authorise(services, principal, Role.REVIEWER, Chart, chart_id)
    loaded = await current_text(document_id)

    async def apply(change: Change, chart: Chart) -> Evidence:
        document = await _source(chart.corpus_id, document_id)
        text = still_current(loaded, document)
        if not 0 <= span.start < span.end <= min(len(text.text), span.start + LONGEST_QUOTATION):
            raise Refusal(
                ErrorCode.INVALID, f"Give a span of the text, of up to {LONGEST_QUOTATION:,} characters."
            )
        if not text.text[span.start : span.end].strip():
            raise Refusal(ErrorCode.INVALID, "That span is blank.")
        quotation = record.span_columns(text.text, text.cite_map, trimmed(text.text, span))
        return await _add(change, chart, limitation_id, document, quotation)

    return await command.run(apply)


async def add_figure(
    services: Services,
    principal: Principal,
    chart_id: UUID | None,
    limitation_id: UUID | None,
    image_id: UUID | None,
    numerals: list[str],
) -> Evidence:
    command = await authorise(services, principal, Role.REVIEWER, Chart, chart_id)

    async def apply(change: Change, chart: Chart) -> Evidence:
        image = await Image.with_corpus(image_id)
        document = await _source(chart.corpus_id, image.document_id)
        if image.archived or not image.blob or image.state in (ImageState.IGNORED, ImageState.REPROCESSING):
            raise Refusal(
                ErrorCode.CONFLICT, "That image is ignored, unreadable, archived or being reprocessed."
            )
        names = glossary.names if (glossary := await of_document(Glossary, document).first()) else {}
        known = {*names, *(each.key for each in numerals_in(image.read or (), names))}
        if unknown := [each for each in numerals if key_of(each) not in known]:
            raise Refusal(
                ErrorCode.INVALID, f"Neither the figure nor its text has the numeral {unknown[0][:20]!r}."
            )
        figure = proposals.figure(image, list(dict.fromkeys(numerals)))
        return await _add(change, chart, limitation_id, document, figure)

    return await command.run(apply)


async def _add(
    change: Change, chart: Chart, limitation_id: UUID | None, document: Document, values: dict[str, object]
) -> Evidence:
    """What is there already is accepted, and not added again."""
    limitation = await _row_of(chart, limitation_id)
    if str(document.id) not in chart.reference_ids:
        raise Refusal(ErrorCode.INVALID, f"The chart is not made against {document.filename}.")
    same = {name: values[name] for name in ("start", "end", "image_id") if name in values}
    alike = await of_document(Evidence, document).filter(
        chart_id=chart.id, limitation_id=limitation.id, **same
    )
    evidence = next((each for each in alike if each.cite == values["cite"]), None)
    evidence = evidence or await proposals.add(change, chart, limitation, document, **values)
    return await _decide(change, evidence, EvidenceStatus.ACCEPTED)


async def annotate(
    services: Services, principal: Principal, evidence_id: UUID | None, note: str, version: int | None = None
) -> Evidence:
    command = await authorise(services, principal, Role.REVIEWER, Evidence, evidence_id)

    async def apply(change: Change, evidence: Evidence) -> Evidence:
        await change.update(evidence, note=_note(note))
        change.note(evidence, "ANNOTATED", evidence.note)
        await _touch(change, evidence.chart_id)
        return evidence

    return await command.run(apply, version=version)


async def annotate_row(
    services: Services, principal: Principal, chart_id: UUID | None, limitation_id: UUID | None, note: str
) -> Chart:
    command = await authorise(services, principal, Role.REVIEWER, Chart, chart_id)

    async def apply(change: Change, chart: Chart) -> Chart:
        limitation = await _row_of(chart, limitation_id)
        notes = chart.notes | {str(limitation.id): _note(note)}
        await change.update(chart, notes={id_: each for id_, each in notes.items() if each})
        change.note(chart, "ANNOTATED", _note(note), limitation=limitation.label)
        return chart

    return await command.run(apply)


async def _row_of(chart: Chart, id_: UUID | None) -> Limitation:
    if id_ and (found := await Limitation.get_or_none(id=id_, claim_id__in=chart.claim_ids, current=True)):
        return found
    raise Refusal(ErrorCode.NOT_FOUND, "The chart has no such limitation.")


def _note(text: str) -> str | None:
    if len(text) > LONGEST_REASON:
        raise Refusal(ErrorCode.INVALID, f"A note has at most {LONGEST_REASON:,} characters.")
    return normalise(text) or None


async def _touch(change: Change, chart_id: UUID) -> None:
    """Raises its version, which tells its subscribers."""
    await change.update(await Chart.get(id=chart_id))

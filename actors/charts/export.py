"""Gathers a chart as it now stands, and has it written."""

from collections.abc import Sequence
from contextlib import suppress

from tortoise.expressions import Q, Subquery

from actors.charts.proposals import limitations_of, only_refers_back, references_of
from actors.figures import images
from actors.runtime.compute import compute, report_turn
from actors.runtime.services import Services
from domain.charts.sheet import CORRECTED, ChartFormat, Entry, Flag, Row, Sheet, Source
from domain.charts.states import ChartStatus, EvidenceStatus
from domain.errors import BadInput
from domain.figures.states import ImageState
from domain.reprocessing.states import ReprocessingStatus
from domain.text.dates import as_cited
from engines.figures.converting import scale_down
from storage.models import (
    Chart,
    Claim,
    Document,
    Evidence,
    Image,
    Page,
    Patent,
    Record,
    Reprocessing,
    Revision,
)
from storage.models.documents import RecordSummary
from storage.queries.generations import of_document

_FIGURE_SIDE = 1400
_CHARACTERS_IN_CELL = 5000
_UNDONE = (ReprocessingStatus.ABORTED, ReprocessingStatus.FAILED)


def flag_of(
    evidence: Evidence, document: Document, image: Image | None, runs: Sequence[Reprocessing]
) -> Flag | None:
    """`runs` are the image's own reprocessings."""
    if document.generation != evidence.generation:
        return Flag.SOURCE_REPROCESSED
    if image and image.state is ImageState.IGNORED:
        return Flag.SOURCE_IGNORED
    is_redone = any(each.seq > evidence.seq and each.state not in _UNDONE for each in runs)
    return Flag.SOURCE_REPROCESSED if is_redone else None


async def name_of(chart: Chart) -> str:
    claims, patent = await Claim.filter(id__in=chart.claim_ids), await Document.get(id=chart.document_id)
    return chart.name or usual_name(patent, claims, await references_of(chart))


def usual_name(patent: Document, claims: Sequence[Claim], references: Sequence[Document]) -> str:
    numbers = ", ".join(map(str, sorted(each.number for each in claims)))
    against = ", ".join(each.source.short_name for each in references)
    charted = f"{patent.source.short_name}, claim{'s' * (len(claims) > 1)} {numbers}"
    return f"{charted}, against {against}" if against else charted


async def warnings_of(chart: Chart) -> list[str]:
    patent, references = await Document.get(id=chart.document_id), await references_of(chart)
    found = []
    if chart.state is not ChartStatus.READY:
        found.append("Not every limitation has been searched yet.")
    if patent.generation != chart.generation:
        found.append(
            f"{patent.source.short_name} has been reprocessed. The claims here are as they were read before."
        )
    if len(references) < len(chart.reference_ids):
        found.append("A reference has been purged, and its evidence with it.")
    for document in dict.fromkeys((patent, *references)):
        record = await of_document(Patent, document).get_or_none()
        if record and record.certificate:
            found.append(f"{document.source.short_name} {CORRECTED}")
        if unread := await _count_unsearched_pages(chart, document):
            found.append(
                f"Pages of {document.source.short_name} that could not be read or searched: {unread}."
            )
    return found


async def _count_unsearched_pages(chart: Chart, document: Document) -> int:
    """Count the pages that are unread now, or were when the chart was made: it is not searched again."""
    in_use_then = Revision.filter(
        Q(archived_at=None) | Q(archived_at__gt=chart.created_at),
        subject_id=document.id,
        created_at__lte=chart.created_at,
    )
    readings = Q(generation=document.generation) | Q(generation__in=Subquery(in_use_then.values("number")))
    unread = Page.filter(readings, document_id=document.id, problem__isnull=False)
    return len(await unread.distinct().values_list("number"))


async def export(services: Services, chart: Chart, form: ChartFormat) -> bytes:
    """Returns the chart as a Word or an Excel file."""
    async with report_turn(chart.corpus_id):
        sheet = await _sheet(services, chart)
        size = _CHARACTERS_IN_CELL * len(sheet.rows) * len(sheet.references)
        return await compute(services, chart.corpus_id, size, _write, sheet, form)


def _write(sheet: Sheet, form: ChartFormat) -> bytes:
    from engines.reports import charts  # Its libraries take a while to load.

    return charts.write(sheet, form)


async def _sheet(services: Services, chart: Chart) -> Sheet:
    patent, references = await Document.get(id=chart.document_id), await references_of(chart)
    kept = await Evidence.filter(chart_id=chart.id).exclude(state=EvidenceStatus.REJECTED).order_by("seq")
    rows = []
    for limitation in await limitations_of(chart):
        own = [each for each in kept if each.limitation_id == limitation.id]
        own.sort(key=lambda each: not each.text)  # Quotations before figures.
        cells = [
            [await _entry(services, each, document) for each in own if each.document_id == document.id]
            for document in references
        ]
        needs_none = only_refers_back(limitation, limitation.claim) and not own
        row = Row(
            label=limitation.label,
            language=limitation.text,
            cite=limitation.place.label,
            note=chart.notes.get(str(limitation.id)),
            cells=None if needs_none else cells,
            refers_to=tuple(limitation.claim.depends_on),
            is_searched=str(limitation.id) in chart.searched_ids,
        )
        rows.append(row)
    return Sheet(
        await name_of(chart),
        services.ledger.clock().date(),
        await _source(patent),
        [await _source(each) for each in references],
        list(dict.fromkeys(legend for each in (patent, *references) for legend in each.legends)),
        await warnings_of(chart),
        rows,
    )


async def _source(document: Document) -> Source:
    summary = record.summary(document) if (record := await Record.of(document)) else RecordSummary()
    kind = str(document.kind).replace("_", " ").capitalize()
    day = as_cited(document.dated) if document.dated else None
    particulars = (summary.number or document.filename, day, kind, summary.title)
    return Source(document.source.named(), " · ".join(filter(None, particulars)))


async def _entry(services: Services, evidence: Evidence, document: Document) -> Entry:
    image = await Image.get(id=evidence.image_id) if evidence.image_id else None
    png = None
    if image:
        with suppress(BadInput):  # The cite is still good.
            async with images.specimen(services, image) as taken:
                png = await services.prompt_cpu.run(scale_down, taken.path, _FIGURE_SIDE)
    flag = flag_of(evidence, document, image, await Reprocessing.filter(subject_id=image.id) if image else ())
    is_proposal = evidence.state is EvidenceStatus.PROPOSED
    place = evidence.place
    return Entry(
        document.source.cite(place), evidence.text, png, place.legends, is_proposal, evidence.note, flag
    )

"""Exports a claim chart as a Word or Excel file, and works out its title, warnings and flags."""

from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

from tortoise.expressions import Q, Subquery

from actors.charts.proposals import limitations_of, only_refers_back, references_of
from actors.documents.citations import marks_of
from actors.figures import images
from actors.patents.warnings import certificate_warning, doubted_fields
from actors.runtime.compute import compute, report_lock
from actors.runtime.services import Services
from domain.charts.sheet import (
    ChartEntry,
    ChartFormat,
    ChartSheet,
    ChartSource,
    Flag,
    LimitationRow,
)
from domain.charts.states import ChartStatus, EvidenceStatus
from domain.documents.citations.doubts import DOUBT_MARK, DOUBT_NOTE
from domain.documents.notices import OLDER_READER_WARNING, NoticeKind
from domain.errors import BadInput
from domain.figures.states import ImageState
from domain.patents.record import Field
from domain.reprocessing.states import ReprocessingStatus
from domain.text.dates import format_cite_date
from engines.figures.converting import scale_down
from storage import database
from storage.models import (
    Chart,
    Claim,
    Document,
    Evidence,
    Image,
    Limitation,
    Notice,
    Page,
    Patent,
    Record,
    Reprocessing,
    Revision,
)
from storage.queries.generations import of_document

_FIGURE_SIDE_PIXELS = 1400
# An estimate, from which `compute` chooses between a thread and a subprocess.
_CHARACTERS_PER_CELL = 5000
# The facts that an export shows, in its heading and in its cites.
_SHOWN_FIELDS = (Field.NUMBER, Field.TITLE, Field.INVENTOR, Field.PUBLICATION_DATE)
_ROLLED_BACK = (ReprocessingStatus.ABORTED, ReprocessingStatus.FAILED)


def flag_of(
    evidence: Evidence, document: Document, image: Image | None, runs: Sequence[Reprocessing]
) -> Flag | None:
    """Return a warning flag if the cited document or figure has since been reprocessed or ignored, or None.

    `image` is the cited figure, if any, and `runs` are that image's reprocessings.
    """
    if document.generation != evidence.generation:
        return Flag.SOURCE_REPROCESSED
    if image and image.state is ImageState.IGNORED:
        return Flag.SOURCE_IGNORED
    is_reprocessed = any(each.seq > evidence.seq and each.state not in _ROLLED_BACK for each in runs)
    return Flag.SOURCE_REPROCESSED if is_reprocessed else None


async def name_of(chart: Chart) -> str:
    """Return the name that a person gave a chart, or else its default name."""
    claims, patent = await Claim.filter(id__in=chart.claim_ids), await Document.get(id=chart.document_id)
    return chart.name or default_name(patent, claims, await references_of(chart))


def default_name(patent: Document, claims: Sequence[Claim], references: Sequence[Document]) -> str:
    """Return a chart's default name, in the form "PATENT, claims 1, 5, against REFERENCES"."""
    numbers = ", ".join(map(str, sorted(each.number for each in claims)))
    against = ", ".join(each.source.short_name for each in references)
    charted = f"{patent.source.short_name}, claim{'s' * (len(claims) > 1)} {numbers}"
    return f"{charted}, against {against}" if against else charted


async def warnings_of(chart: Chart) -> list[str]:
    """Return the warnings that a chart's reader needs, such as unsearched pages or a purged reference."""
    patent, references = await Document.get(id=chart.document_id), await references_of(chart)
    warnings = []
    if chart.state is not ChartStatus.READY:
        warnings.append("Not every limitation has been searched yet.")
    if patent.generation != chart.generation:
        warnings.append(
            f"{patent.source.short_name} has been reprocessed. The claims here are as they were read before."
        )
    if len(references) < len(chart.reference_ids):
        warnings.append("A reference has been purged, and its evidence with it.")
    for document in dict.fromkeys((patent, *references)):
        if record := await of_document(Patent, document).get_or_none():
            warnings += await _record_warnings(chart, document, record)
        if unread := await _count_unsearched_pages(chart, document):
            warnings.append(
                f"Pages of {document.source.short_name} that could not be read or searched: {unread}."
            )
        warnings += await _reading_warnings(document, is_reference=document in references)
    return warnings


async def _record_warnings(chart: Chart, document: Document, record: Patent) -> list[str]:
    """Return the warnings that a patent has been corrected, or that its facts or claims may be misread."""
    name, is_charted = document.source.short_name, document.id == chart.document_id
    earlier = Evidence.filter(chart_id=chart.id, document_id=document.id).exclude(
        generation=record.generation
    )
    is_current = not (is_charted and chart.generation != record.generation) and not await earlier.exists()
    warnings = list(filter(None, [await certificate_warning(document, record, is_current=is_current)]))
    if doubted := await doubted_fields(document, record, _SHOWN_FIELDS):
        listed = ", ".join(doubted).replace("_", " ").lower()
        warnings.append(f"Facts of {name} that may have been misread: {listed}.")
    return warnings + [f"{name}: {each}" for each in record.discrepancies or () if is_charted]


async def marked_texts(rows: Sequence[Limitation | Evidence]) -> dict[UUID, str]:
    """Return the words of each limitation or quotation by its id, with their doubts and certified changes."""
    marks = {
        source: await marks_of(*source) for source in {(each.document_id, each.generation) for each in rows}
    }
    return {
        each.id: marks[each.document_id, each.generation].apply(each.text, each.start)
        for each in rows
        if each.text is not None and each.start is not None
    }


async def _reading_warnings(document: Document, *, is_reference: bool) -> list[str]:
    """Return the warnings that a document's text may have more or less than a reader of the file sees."""
    name, warnings = document.source.short_name, []
    if document.is_outdated:
        warnings.append(f"{name}: {OLDER_READER_WARNING}")
    if parts := await of_document(Notice, document).filter(kind=NoticeKind.UNREAD).count():
        warnings.append(f"Other parts of {name} that could not be read or searched: {parts}.")
    if is_reference and document.attachment_count:
        warnings.append(f"The files that are embedded in {name} were not searched as a part of it.")
    return warnings


async def export(services: Services, chart: Chart, form: ChartFormat) -> bytes:
    """Return a chart as the bytes of a Word or Excel file."""
    async with report_lock(chart.corpus_id):
        # In a snapshot, so that a correction cannot move the marks away from their words meanwhile.
        async with database.snapshot():
            sheet = await _load_sheet(services, chart)
        size = _CHARACTERS_PER_CELL * len(sheet.rows) * len(sheet.references)
        return await compute(services, chart.corpus_id, size, _write, sheet, form)


def _write(sheet: ChartSheet, form: ChartFormat) -> bytes:
    from engines.reports import charts  # Imported late, since its libraries are slow to load.

    return charts.write(sheet, form)


async def _load_sheet(services: Services, chart: Chart) -> ChartSheet:
    """Load everything that an exported chart shows. Rejected evidence is left out."""
    patent, references = await Document.get(id=chart.document_id), await references_of(chart)
    kept = await Evidence.filter(chart_id=chart.id).exclude(state=EvidenceStatus.REJECTED).order_by("seq")
    limitations, rows = await limitations_of(chart), []
    marked = await marked_texts([*limitations, *kept])
    for limitation in limitations:
        evidence = [each for each in kept if each.limitation_id == limitation.id]
        evidence.sort(key=lambda each: not each.text)  # Quotations before figures.
        cells = [
            [
                await _cell_entry(services, each, document, marked.get(each.id))
                for each in evidence
                if each.document_id == document.id
            ]
            for document in references
        ]
        needs_no_evidence = only_refers_back(limitation, limitation.claim) and not evidence
        row = LimitationRow(
            label=limitation.label,
            language=marked[limitation.id],
            cite=limitation.place.label,
            note=chart.notes.get(str(limitation.id)),
            cells=None if needs_no_evidence else cells,
            refers_to=tuple(limitation.claim.depends_on),
            is_searched=str(limitation.id) in chart.searched_ids,
        )
        rows.append(row)
    return ChartSheet(
        await name_of(chart),
        services.ledger.clock().date(),
        await _describe_source(patent),
        [await _describe_source(each) for each in references],
        list(dict.fromkeys(legend for each in (patent, *references) for legend in each.legends)),
        [*await warnings_of(chart), *[DOUBT_NOTE] * any(map(_has_marks, rows))],
        rows,
    )


def _has_marks(row: LimitationRow) -> bool:
    quotations = (entry.quotation or "" for entries in row.cells or () for entry in entries)
    return any(DOUBT_MARK in each for each in (row.language, *quotations))


async def _describe_source(document: Document) -> ChartSource:
    """Return a document's name and particulars, for the exported chart's list of sources."""
    summary = await Record.summary_of(document)
    kind = str(document.kind).replace("_", " ").capitalize()
    day = format_cite_date(document.dated) if document.dated else None
    particulars = (summary.number or document.filename, day, kind, summary.title)
    return ChartSource(document.source.named(), " · ".join(filter(None, particulars)))


async def _cell_entry(
    services: Services, evidence: Evidence, document: Document, quotation: str | None
) -> ChartEntry:
    """Return one piece of evidence as a chart's cell shows it, with the picture if it cites a figure."""
    image = await Image.get(id=evidence.image_id) if evidence.image_id else None
    png = None
    if image:
        with suppress(BadInput):  # Without its picture, the figure can still be cited.
            async with images.open_specimen(services, image) as specimen:
                png = await services.interactive_cpu.run(scale_down, specimen.path, _FIGURE_SIDE_PIXELS)
    flag = flag_of(evidence, document, image, await Reprocessing.filter(subject_id=image.id) if image else ())
    is_proposal = evidence.state is EvidenceStatus.PROPOSED
    place = evidence.place
    return ChartEntry(
        document.source.cite(place), quotation, png, place.legends, is_proposal, evidence.note, flag
    )


async def _count_unsearched_pages(chart: Chart, document: Document) -> int:
    """Count a document's pages that are unreadable, or were unreadable when the chart was created.

    A page that has been read since still counts, because a chart is not searched again.
    """
    in_use_then = Revision.filter(
        Q(archived_at=None) | Q(archived_at__gt=chart.created_at),
        subject_id=document.id,
        created_at__lte=chart.created_at,
    )
    generations = Q(generation=document.generation) | Q(generation__in=Subquery(in_use_then.values("number")))
    unread = Page.filter(generations, document_id=document.id, problem__isnull=False)
    return len(await unread.distinct().values_list("number"))

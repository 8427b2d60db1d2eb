"""Creates, prints and exports a claim chart, for `leadline chart`."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from actors.charts import commands, export, proposals
from api.cli.core.lookup import find_document
from api.cli.core.output import notice, save, say, table
from api.cli.core.runner import DONE, FAILED, Store
from api.wiring import foreground_worker
from domain.charts.sheet import ChartFormat
from domain.charts.states import ChartStatus, EvidenceStatus
from domain.corrections.marks import CERTIFICATE
from domain.documents.citations.doubts import DOUBT_MARK
from domain.errors import ErrorCode, Refusal
from storage.models import Chart, Document, Evidence, Work

_REFRESH_SECONDS = 0.2
_REMARKS = {DOUBT_MARK: " (words in doubt)", f"[{CERTIFICATE}": " (changed by a certificate)"}


@dataclass(frozen=True)
class ChartOptions:
    """The arguments of `leadline chart`.

    To create a chart, `subject` names the patent and `against` the documents to search for evidence. If
    `against` is empty, `subject` is the id of an existing chart.
    """

    subject: str
    against: list[str]
    claims: list[int]
    name: str | None
    corpus: str | None


async def chart(store: Store, options: ChartOptions, output: Path | None) -> int:
    """Create or find a claim chart, wait until evidence has been proposed for it, and print it.

    If `output` is given, also export the chart to that .docx or .xlsx file.
    """
    file_format = output.suffix[1:].upper() if output else ChartFormat.DOCX
    if file_format not in ChartFormat.__members__:
        raise Refusal(ErrorCode.INVALID, "--output takes a file that ends in .docx or .xlsx.")
    found = await _create_chart(store, options) if options.against else await _find_chart(options.subject)
    if found.state is ChartStatus.PROPOSING:
        async with foreground_worker(store.services, store.settings):
            await _wait_for_proposals(found)
    await _print_chart(found)
    if output:
        await save(output, await export.export(store.services, found, ChartFormat(file_format)))
        say(f"Written to {output}.")
    return FAILED if found.state is ChartStatus.FAILED else DONE


async def _create_chart(store: Store, options: ChartOptions) -> Chart:
    patent = await find_document(options.subject, options.corpus)
    ids = [(await find_document(name, patent.corpus.name)).id for name in options.against]
    request = commands.ChartRequest(ids, options.claims, options.name)
    return await commands.create(store.services, store.principal, patent.id, request)


async def _find_chart(id_: str) -> Chart:
    with suppress(ValueError):
        if found := await Chart.get_or_none(id=UUID(id_)):
            return found
    raise Refusal(ErrorCode.INVALID, "Give a chart's id, or a patent and at least one --against.")


async def _wait_for_proposals(chart: Chart) -> None:
    """Wait until the search for evidence ends, printing what it is waiting for whenever that changes."""
    last_reported = None
    while chart.state is ChartStatus.PROPOSING:
        await asyncio.sleep(_REFRESH_SECONDS)
        await chart.refresh_from_db()
        row = await Work.filter(entity_id=chart.id).first()
        if row and row.waiting_for not in (None, last_reported):
            notice(f"It waits for: {(last_reported := row.waiting_for)}")


async def _print_chart(chart: Chart) -> None:
    """Print a chart as a table of cites, with a row for each limitation and a column for each reference."""
    references = await proposals.references_of(chart)
    kept = await Evidence.filter(chart_id=chart.id).exclude(state=EvidenceStatus.REJECTED).order_by("seq")
    limitations = await proposals.limitations_of(chart)
    marked = await export.marked_texts([*limitations, *kept])

    def remarks(id_: UUID) -> str:
        return "".join(remark for mark, remark in _REMARKS.items() if mark in marked.get(id_, ""))

    def cites(limitation_id: UUID, document: Document) -> str:
        own = (
            each for each in kept if (each.limitation_id, each.document_id) == (limitation_id, document.id)
        )
        return "; ".join(
            each.place.pinpoint + "?" * (each.state is EvidenceStatus.PROPOSED) + remarks(each.id)
            for each in own
        ) or ("gap" if str(limitation_id) in chart.searched_ids else "not searched")

    say(await export.name_of(chart), "bold")
    with_evidence = {each.limitation_id for each in kept}
    rows = [
        each
        for each in limitations
        if not proposals.only_refers_back(each, each.claim) or each.id in with_evidence
    ]
    table(
        ("", *(each.source.named() for each in references)),
        (
            (each.label + remarks(each.id), *(cites(each.id, document) for document in references))
            for each in rows
        ),
    )
    for warning in (*await export.warnings_of(chart), *filter(None, [chart.error_message])):
        notice(warning)
    say(f"A ? marks a proposal that nobody has accepted. The chart's id is {chart.id}.", "dim")

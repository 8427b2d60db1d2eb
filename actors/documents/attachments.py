"""Makes a document of each file that is embedded in a PDF, such as the exhibits in a portfolio."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from actors.documents import files
from actors.documents.ingest import IncomingFile, create_job
from actors.runtime.steps import StepRun
from domain.audit.events import Relation
from domain.documents.jobs import (
    MAX_ATTACHED_BYTES,
    MAX_ATTACHED_FILES,
    MAX_ATTACHMENT_DEPTH,
    MAX_BATCH_FILES,
)
from domain.documents.notices import Notice, NoticeKind
from engines import embedded_files, pdf
from storage.blobs import stream_path
from storage.files import scratch
from storage.ledger.change import Change
from storage.models import Attachment, Document, JobFile
from storage.queries.attachments import origin_of


class Unpacked(NamedTuple):
    """The result of unpacking a PDF. `notices` report the embedded files that cannot be read."""

    is_portfolio: bool = False
    notices: Sequence[Notice] = ()


@dataclass(frozen=True)
class _Family:
    """What the files of one PDF share: the outermost document, their depth in it, and its legends."""

    root_id: UUID
    depth: int
    legends: Sequence[str]


async def unpack(run: StepRun, parent: Document, legends: Sequence[str]) -> Unpacked:
    """Make documents of a PDF's embedded files, which inherit these confidentiality legends.

    A file that an earlier attempt or revision has handled is skipped, so a purged one does not come back.
    """
    origin = await origin_of(parent.id)
    family = _Family(origin.root_id if origin else parent.id, origin.depth + 1 if origin else 1, legends)
    if family.depth > MAX_ATTACHMENT_DEPTH:
        message = f"Its embedded files were not read: they are nested more than {MAX_ATTACHMENT_DEPTH} deep."
        return Unpacked(notices=[Notice(NoticeKind.UNREAD, message)])
    handled = {
        position for (position,) in await Attachment.filter(parent_id=parent.id).values_list("position")
    }
    with scratch.temporary_folder(run.services.data_dir) as folder:
        found, notices = await _extract(run, parent, family, folder)
        written = [(position, file) for position, file in enumerate(found.files) if file.path]
        new = [each for each in written if each[0] not in handled]
        for start in range(0, len(new), MAX_BATCH_FILES):
            await _add_batch(run, parent, family, new[start : start + MAX_BATCH_FILES])
    return Unpacked(found.is_portfolio, notices)


async def _extract(
    run: StepRun, parent: Document, family: _Family, folder: Path
) -> tuple[pdf.Attachments, list[Notice]]:
    """Write a PDF's files to a folder, within what the rest of its family has left of the limits."""
    services = run.services
    others = Attachment.filter(root_id=family.root_id).exclude(parent_id=parent.id)
    sizes = [size for (size,) in await others.values_list("size")]
    limits = embedded_files.Limits(
        files=max(MAX_ATTACHED_FILES - len(sizes), 0),
        total_bytes=max(MAX_ATTACHED_BYTES - sum(sizes), 0),
        file_bytes=services.largest_file,
    )
    async with files.readable_path(services, parent) as path:
        return await services.cpu.run(embedded_files.extract, path, folder, limits)


async def _add_batch(
    run: StepRun, parent: Document, family: _Family, batch: Sequence[tuple[int, pdf.Attachment]]
) -> None:
    """Store some of a PDF's files, each given with its position, and submit them as a job of their own."""
    incoming = [
        IncomingFile(file.name, file.size, await run.store(stream_path(file.path)))
        for _, file in batch
        if file.path
    ]
    async with run.checkpoint(each.blob for each in incoming) as change:
        parent = await change.reload_in_same_generation(parent)
        job = await create_job(change, incoming, kind=None)
        submitted = await JobFile.filter(job_id=job.id).select_related("document").order_by("position")
        for (position, file), job_file in zip(batch, submitted, strict=True):
            await Attachment.create(
                corpus_id=parent.corpus_id,
                parent_id=parent.id,
                document_id=job_file.document_id,
                position=position,
                filename=file.name,
                page=file.page,
                size=file.size,
                duplicate=job_file.duplicate,
                root_id=family.root_id,
                depth=family.depth,
                legends=list(family.legends),
            )
            change.link(parent, Relation.ATTACHED, job_file.document)
            if not job_file.duplicate:
                await _inherit_designation(change, job_file.document, parent, family.legends)
        # Count them at once, so that a purge of the parent finds them even if this step never ends.
        await change.update(parent, attachment_count=await Attachment.filter(parent_id=parent.id).count())


async def _inherit_designation(
    change: Change, document: Document, parent: Document, legends: Sequence[str]
) -> None:
    """Make a new document confidential if the document that it was embedded in is."""
    legend = next(iter(legends), parent.found_legend)
    if parent.designated or legend:
        designated = True if parent.designated else None
        await change.update(document, designated=designated, found_legend=legend)

"""The command that accepts a batch of files or URLs. It stores and records them, and steps do the rest."""

from collections.abc import AsyncIterable, AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from tortoise.expressions import Q

from actors.documents import states
from actors.runtime.commands import Idempotency, authorise_in_corpus, check_key
from actors.runtime.pending_files import PendingFiles
from actors.runtime.services import Services
from domain.access.roles import Principal, Role
from domain.audit.events import Relation, Trigger, digest
from domain.documents.jobs import MAX_BATCH_FILES, file_size_error
from domain.documents.kinds import DocumentKind
from domain.documents.urls import name_from_url
from domain.errors import BadInput, ErrorCode, Refusal
from domain.text.normalisation import clean_filename
from domain.work import Step
from engines.fetching import check_url
from storage.ledger.change import Change
from storage.models import Document, Job, JobFile
from storage.queries import corpora


@dataclass(frozen=True)
class Upload:
    """An uploaded file, whose `content` may raise `BadInput` while it is read.

    If `size` is given, a file over the size limit is rejected without being read.
    """

    filename: str
    content: AsyncIterable[bytes]
    size: int | None = None


@dataclass
class IncomingFile:
    """One file or URL of a batch. `fault` says why it was rejected, if it was."""

    filename: str
    size: int
    blob: str | None = None
    url: str | None = None
    fault: BadInput | None = None

    @property
    def identity(self) -> str:
        """The key that detects a repeated file: the hash of its content, if that was stored.

        Otherwise it is a digest of the URL, or of the name and size. A rejected file thus gets one failed
        document, however often it is sent.
        """
        return self.blob or digest(self.url or self.filename, self.size)


async def ingest(
    services: Services,
    principal: Principal,
    corpus_name: str,
    sources: Sequence[Upload | str],
    *,
    kind: DocumentKind | None = None,
    idempotency_key: str | None = None,
) -> Job:
    """Store a batch of files, queue their processing, and return the job that tracks the batch.

    Each file that the corpus does not have yet gets a document, which is FAILED if the file was rejected.

    A string in `sources` is a URL. A corpus that does not exist is created, which only an ADMIN can do, since
    nobody else has a role in it.
    """
    check = partial(_check_batch, sources, idempotency_key)
    command = await authorise_in_corpus(
        services,
        principal,
        Role.MANAGER,
        corpus_name,
        Trigger.EXTERNAL,
        check=check,
        find=corpora.get_or_create,
    )
    async with PendingFiles(services, command.corpus.id) as files:
        batch = [
            _from_url(each)
            if isinstance(each, str)
            else await _store_upload(files, each, services.largest_file)
            for each in sources
        ]
        request_digest = digest("ingest", kind, [(each.filename, each.identity) for each in batch])
        job = await command.run(
            lambda change, _: create_job(change, batch, kind),
            idempotency=Idempotency(idempotency_key, request_digest, Job),
            files=files,
        )
    # Reload the job, since its counts were computed as the transaction closed.
    return await Job.get(id=job.id)


def _check_batch(sources: Sequence[Upload | str], idempotency_key: str | None) -> None:
    if not 1 <= len(sources) <= MAX_BATCH_FILES:
        raise Refusal(
            ErrorCode.INVALID, f"A batch holds 1 to {MAX_BATCH_FILES} files, and this one has {len(sources)}."
        )
    check_key(idempotency_key)


def _from_url(url: str) -> IncomingFile:
    """Return the batch entry for a URL, with a fault if the URL is not acceptable."""
    url = url.strip()
    incoming = IncomingFile(clean_filename(name_from_url(url)), 0)
    try:
        check_url(url)
        incoming.url = url
    except BadInput as fault:
        incoming.fault = fault
    return incoming


async def _store_upload(files: PendingFiles, upload: Upload, limit: int) -> IncomingFile:
    """Store an upload and return its batch entry, with a fault if it is empty, too large or unreadable."""
    incoming = IncomingFile(clean_filename(upload.filename), upload.size or 0)

    async def measured() -> AsyncIterator[bytes]:
        if incoming.size <= limit:
            incoming.size = 0
            async for piece in upload.content:
                incoming.size += len(piece)
                # Past the limit, keep reading without storing, so that the sender gets a response.
                if incoming.size <= limit:
                    yield piece
        if fault := file_size_error(incoming.size, limit):
            raise fault

    try:
        incoming.blob = await files.put(measured())
    except BadInput as fault:
        incoming.fault = fault
    return incoming


async def create_job(change: Change, batch: Sequence[IncomingFile], kind: DocumentKind | None) -> Job:
    """Create the job for a batch, and a document for each file that the corpus does not have yet.

    If the batch repeats a URL whose download failed, that download is tried again.
    """
    job = await change.create(Job, submitted_by=change.cause.actor)
    submitted: dict[UUID, Document] = {}
    files = []
    for position, incoming in enumerate(batch):
        same = Q(source_url=incoming.url) if incoming.url else Q(identity=incoming.identity)
        existing = await Document.filter(same, corpus_id=job.corpus_id).first()
        if existing and existing.failed_step is Step.FETCH:
            await states.restart_ingestion(change, existing, Step.FETCH, "Its URL was sent again.")
        document = existing or await _create_document(change, job, incoming, kind)
        submitted[document.id] = document
        files.append(
            JobFile(
                corpus_id=job.corpus_id,
                job_id=job.id,
                document_id=document.id,
                position=position,
                filename=incoming.filename,
                duplicate=existing is not None,
            )
        )
    await JobFile.bulk_create(files)
    for document in submitted.values():
        change.link(job, Relation.SUBMITTED, document)
    return job


async def _create_document(
    change: Change, job: Job, incoming: IncomingFile, kind: DocumentKind | None
) -> Document:
    """Create a document and queue its first step, or fail it at once if its file was rejected."""
    document = await change.create(
        Document,
        job_id=job.id,
        **Document.named(incoming.filename),
        identity=incoming.identity,
        blob=incoming.blob,
        file_size_bytes=incoming.size,
        source_url=incoming.url,
        kind=kind,
        kind_given=kind is not None,
        busy_since=change.now,
    )
    if incoming.fault:
        await states.fail(change, document, incoming.fault)
    else:
        await change.enqueue(Step.FETCH if incoming.url else Step.INSPECT, document)
    return document

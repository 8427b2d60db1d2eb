"""Takes a batch of files or URLs in. It only stores and records them; the actors do the rest."""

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
from domain.documents.jobs import LARGEST_BATCH, size_fault
from domain.documents.kinds import DocumentKind
from domain.documents.urls import name_in
from domain.errors import BadInput, ErrorCode, Refusal
from domain.text.normalisation import clean_filename
from domain.work import Step
from engines.fetching import check_url
from storage.ledger.change import Change
from storage.models import Document, Job, JobFile
from storage.queries import corpora


@dataclass(frozen=True)
class Upload:
    """Where `size` is known, a file over the limit is refused unread. `content` may raise BadInput."""

    filename: str
    content: AsyncIterable[bytes]
    size: int | None = None


@dataclass
class _Arrival:
    filename: str
    size: int
    blob: str | None = None
    url: str | None = None
    fault: BadInput | None = None

    @property
    def identity(self) -> str:
        """Files that were not kept go by name, so that each has its own message, and has it once."""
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
    """A string is a URL. Only an ADMIN has a role in a corpus that is new, so only an ADMIN makes one."""
    check = partial(_check_batch, sources, idempotency_key)
    command = await authorise_in_corpus(
        services, principal, Role.MANAGER, corpus_name, Trigger.EXTERNAL, check=check, find=corpora.ensure
    )
    async with PendingFiles(services, command.corpus.id) as files:
        arrivals = [
            _from_url(each) if isinstance(each, str) else await _store(files, each, services.largest_file)
            for each in sources
        ]
        asked = digest("ingest", kind, [(each.filename, each.identity) for each in arrivals])
        job = await command.run(
            lambda change, _: _record(change, arrivals, kind),
            idempotency=Idempotency(idempotency_key, asked, Job),
            files=files,
        )
    return await Job.get(id=job.id)  # Its counts were made as the change closed.


def _check_batch(sources: Sequence[Upload | str], idempotency_key: str | None) -> None:
    if not 1 <= len(sources) <= LARGEST_BATCH:
        raise Refusal(
            ErrorCode.INVALID, f"A batch holds 1 to {LARGEST_BATCH} files, and this one has {len(sources)}."
        )
    check_key(idempotency_key)


def _from_url(url: str) -> _Arrival:
    url = url.strip()
    arrival = _Arrival(clean_filename(name_in(url)), 0)
    try:
        check_url(url)
        arrival.url = url
    except BadInput as fault:
        arrival.fault = fault
    return arrival


async def _store(files: PendingFiles, upload: Upload, limit: int) -> _Arrival:
    arrival = _Arrival(clean_filename(upload.filename), upload.size or 0)

    async def measured() -> AsyncIterator[bytes]:
        if arrival.size <= limit:
            arrival.size = 0
            async for piece in upload.content:
                arrival.size += len(piece)
                if arrival.size <= limit:  # The rest is still read, so that the sender gets its answer.
                    yield piece
        if fault := size_fault(arrival.size, limit):
            raise fault

    try:
        arrival.blob = await files.put(measured())
    except BadInput as fault:
        arrival.fault = fault
    return arrival


async def _record(change: Change, arrivals: Sequence[_Arrival], kind: DocumentKind | None) -> Job:
    job = await change.create(Job, submitted_by=change.cause.actor)
    submitted: dict[UUID, Document] = {}
    files = []
    for position, arrival in enumerate(arrivals):
        same = Q(source_url=arrival.url) if arrival.url else Q(identity=arrival.identity)
        known = await Document.filter(same, corpus_id=job.corpus_id).first()
        if known and known.failed_step is Step.FETCH:
            await states.start_again(change, known, Step.FETCH, "Its URL was sent again.")
        document = known or await _register(change, job, arrival, kind)
        submitted[document.id] = document
        files.append(
            JobFile(
                corpus_id=job.corpus_id,
                job_id=job.id,
                document_id=document.id,
                position=position,
                filename=arrival.filename,
                duplicate=known is not None,
            )
        )
    await JobFile.bulk_create(files)
    for document in submitted.values():
        change.link(job, Relation.SUBMITTED, document)
    return job


async def _register(change: Change, job: Job, arrival: _Arrival, kind: DocumentKind | None) -> Document:
    document = await change.create(
        Document,
        job_id=job.id,
        **Document.named(arrival.filename),
        identity=arrival.identity,
        blob=arrival.blob,
        file_size_bytes=arrival.size,
        source_url=arrival.url,
        kind=kind,
        busy_since=change.now,
    )
    if arrival.fault:
        await states.fail(change, document, arrival.fault)
    else:
        await change.enqueue(Step.FETCH if arrival.url else Step.INSPECT, document)
    return document

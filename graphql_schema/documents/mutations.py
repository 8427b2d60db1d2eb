"""The mutations that ingest, unlock, edit and designate documents."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterable
from typing import Annotated, Any

import strawberry
from starlette.datastructures import UploadFile
from strawberry.file_uploads import Upload

from actors.access import model_rules
from actors.documents import editing, ingest
from actors.documents.files import unlock
from domain.access.roles import DEFAULT_CORPUS
from domain.documents.jobs import MEGABYTE
from domain.documents.kinds import DocumentKind
from domain.errors import ErrorCode, Refusal
from graphql_schema.core.context import Info
from graphql_schema.core.errors import UserError
from graphql_schema.core.views import CorpusName, Day, ExpectedVersion, Id, IdempotencyKey, parse_id, resolver
from graphql_schema.documents.jobs import IngestionJob
from graphql_schema.documents.types import DocumentPayload, document_payload

Kind = Annotated[DocumentKind | None, strawberry.argument("The documents' kind. Detected if not given.")]


@strawberry.type(description="The result of a mutation that starts a job.")
class JobPayload:
    job: IngestionJob | None = strawberry.field(description="The job. Null if there are errors.")
    errors: list[UserError] = strawberry.field(
        description="Empty on success. A bad file is not an error here: it becomes a FAILED document."
    )


@strawberry.type
class IngestMutations:
    @resolver(
        "Stores files and returns at once; follow the job to see them processed. "
        "Needs MANAGER, or ADMIN if the corpus is new."
    )
    async def ingest_files(
        self,
        info: Info,
        files: Annotated[list[Upload], strawberry.argument("From 1 to 100 files, in a multipart request.")],
        corpus: CorpusName = DEFAULT_CORPUS,
        kind: Kind = None,
        idempotency_key: IdempotencyKey = None,
    ) -> JobPayload:
        return await _ingest(info, map(_upload, files), corpus, kind, idempotency_key)

    @resolver(
        "Records URLs and returns at once; workers fetch them. A URL that the corpus already has returns its "
        "document, and is fetched again only if that failed. Needs MANAGER, or ADMIN if the corpus is new."
    )
    async def ingest_urls(
        self,
        info: Info,
        urls: Annotated[list[str], strawberry.argument("From 1 to 100 http or https URLs.")],
        corpus: CorpusName = DEFAULT_CORPUS,
        kind: Kind = None,
        idempotency_key: IdempotencyKey = None,
    ) -> JobPayload:
        return await _ingest(info, urls, corpus, kind, idempotency_key)


@strawberry.type
class UnlockMutations:
    @resolver(
        "Retries a locked PDF with its password. An unlocked copy is stored, and the password is not. Needs "
        "MANAGER."
    )
    async def unlock_document(
        self,
        info: Info,
        id: Id,
        password: Annotated[str, strawberry.argument("The password that opens the PDF.")],
        idempotency_key: IdempotencyKey = None,
    ) -> DocumentPayload:
        return await document_payload(unlock(*info.context.caller, parse_id(id), password, idempotency_key))


def _omittable(description: str) -> Any:
    """Declare an input field that is `UNSET` when omitted, so that omitting it differs from sending null."""
    return strawberry.field(description=description, default=strawberry.UNSET)


@strawberry.input(
    description="Changes to a document. An omitted field stays unchanged. Null resets a field to the value "
    "from the patent record, if any."
)
class DocumentChanges:
    short_name: str | None = _omittable("The name that cites use for the document.")
    exhibit: str | None = _omittable("The exhibit number, such as 1003.")
    date: Day | None = _omittable("The publication date.")
    kind: DocumentKind | None = _omittable(
        "The document's kind, which cannot be null. Making it PATENT reads its record and claims."
    )


@strawberry.type
class EditMutations:
    @resolver("Sets a document's short name, exhibit number, date or kind. Needs REVIEWER.")
    async def edit_document(
        self,
        info: Info,
        id: Id,
        changes: Annotated[DocumentChanges, strawberry.argument("The fields to change.")],
        expected_version: ExpectedVersion = None,
    ) -> DocumentPayload:
        given = {name: value for name, value in vars(changes).items() if value is not strawberry.UNSET}
        named = {"dated" if name == "date" else name: value for name, value in given.items()}
        return await document_payload(
            editing.edit_document(*info.context.caller, parse_id(id), named, expected_version)
        )


@strawberry.type
class DesignationMutations:
    @resolver(
        "Marks a document as designated (confidential) or not, overriding its legends. A designated document "
        "goes to no outside model unless its corpus has `designatedToOutsideModels`. Needs MANAGER."
    )
    async def designate_document(
        self,
        info: Info,
        id: Id,
        reason: Annotated[str, strawberry.argument("The reason, which the audit trail records.")],
        designated: Annotated[
            bool | None,
            strawberry.argument("Whether the document is designated. Null lets its legends decide again."),
        ] = True,
    ) -> DocumentPayload:
        return await document_payload(
            model_rules.designate(*info.context.caller, parse_id(id), designated, reason)
        )


async def _ingest(
    info: Info,
    sources: Iterable[ingest.Upload | str],
    corpus: str,
    kind: DocumentKind | None,
    key: str | None,
) -> JobPayload:
    """Start an ingestion job for uploads or URLs, and return the mutation's payload.

    A `Refusal` goes into the payload's errors, even one that is raised while `sources` is iterated.
    """
    services, principal = info.context.services, info.context.principal
    try:
        job = await ingest.ingest(services, principal, corpus, list(sources), kind=kind, idempotency_key=key)
    except Refusal as refusal:
        return JobPayload(job=None, errors=[UserError.of(refusal)])
    return JobPayload(job=IngestionJob.of(job), errors=[])


def _upload(file: object) -> ingest.Upload:
    """Wrap a file part of a multipart request for `ingest`. Refuse any other value."""
    if not isinstance(file, UploadFile):
        raise Refusal(
            ErrorCode.INVALID, "Each of `files` must be a file part of a GraphQL multipart request."
        )

    async def content() -> AsyncIterator[bytes]:
        # One part may be mapped to several places in the list, and so be read more than once.
        await file.seek(0)
        while piece := await file.read(MEGABYTE):
            yield piece

    return ingest.Upload(file.filename or "", content(), file.size)

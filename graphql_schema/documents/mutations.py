"""The mutations for documents and jobs."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterable
from typing import Annotated, Any

import strawberry
from starlette.datastructures import UploadFile
from strawberry.file_uploads import Upload

from actors.access import model_rules
from actors.documents import editing, ingest
from actors.documents import files as document_files
from domain.access.roles import DEFAULT_CORPUS
from domain.documents.jobs import MEGABYTE
from domain.documents.kinds import DocumentKind
from domain.errors import ErrorCode, Refusal
from graphql_schema.core.context import Info
from graphql_schema.core.errors import UserError
from graphql_schema.core.views import CorpusName, Day, Id, IdempotencyKey, Version, parse_id, resolver
from graphql_schema.documents.jobs import IngestionJob
from graphql_schema.documents.types import DocumentPayload, document_payload


@strawberry.type
class UnlockMutations:
    @resolver(
        "Tries a locked PDF again. Its unlocked copy is stored, and the password is not. Needs MANAGER."
    )
    async def unlock_document(
        self,
        info: Info,
        id: Id,
        password: Annotated[str, strawberry.argument("The password that opens it.")],
        idempotency_key: IdempotencyKey = None,
    ) -> DocumentPayload:
        return await document_payload(
            document_files.unlock(*info.context.caller, parse_id(id), password, idempotency_key)
        )


def _unless_left_out(description: str) -> Any:
    return strawberry.field(description=description, default=strawberry.UNSET)


@strawberry.input(description="What is left out stays as it is. Null gives back what the patent record says.")
class DocumentChanges:
    short_name: str | None = _unless_left_out("What its cites call it.")
    exhibit: str | None = _unless_left_out("Such as 1003.")
    date: Day | None = _unless_left_out("When it was published.")
    kind: DocumentKind | None = _unless_left_out("One that becomes a PATENT is given its record.")


@strawberry.type
class EditMutations:
    @resolver("Sets what a document's cites use, or its kind. Needs REVIEWER.")
    async def edit_document(
        self,
        info: Info,
        id: Id,
        changes: Annotated[DocumentChanges, strawberry.argument("Those to make.")],
        expected_version: Version = None,
    ) -> DocumentPayload:
        given = {name: value for name, value in vars(changes).items() if value is not strawberry.UNSET}
        named = {"dated" if name == "date" else name: value for name, value in given.items()}
        return await document_payload(
            editing.edit_document(*info.context.caller, parse_id(id), named, expected_version)
        )


@strawberry.type
class DesignationMutations:
    @resolver(
        "Says whether a document is designated material, whatever its legends. That goes to no outside model "
        "unless its corpus has `designatedToOutsideModels`. Needs MANAGER."
    )
    async def designate_document(
        self,
        info: Info,
        id: Id,
        reason: Annotated[str, strawberry.argument("Why. It goes into the audit trail.")],
        designated: Annotated[
            bool | None, strawberry.argument("Null leaves it to its legends again.")
        ] = True,
    ) -> DocumentPayload:
        return await document_payload(
            model_rules.designate(*info.context.caller, parse_id(id), designated, reason)
        )


Kind = Annotated[DocumentKind | None, strawberry.argument("What they are. Detected if not given.")]


@strawberry.type(description="The result of a mutation that starts a job.")
class JobPayload:
    job: IngestionJob | None = strawberry.field(description="The job; null if there are errors.")
    errors: list[UserError] = strawberry.field(
        description="Empty on success. A bad file is a FAILED document."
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
        "Records URLs and returns at once; actors fetch them. A URL that the corpus already has returns its "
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


async def _ingest(
    info: Info,
    sources: Iterable[ingest.Upload | str],
    corpus: str,
    kind: DocumentKind | None,
    key: str | None,
) -> JobPayload:
    services, principal = info.context.services, info.context.principal
    try:
        job = await ingest.ingest(services, principal, corpus, list(sources), kind=kind, idempotency_key=key)
    except Refusal as refusal:
        return JobPayload(job=None, errors=[UserError.of(refusal)])
    return JobPayload(job=IngestionJob.of(job), errors=[])


def _upload(file: object) -> ingest.Upload:
    if not isinstance(file, UploadFile):
        raise Refusal(
            ErrorCode.INVALID, "Each of `files` must be a file part of a GraphQL multipart request."
        )

    async def content() -> AsyncIterator[bytes]:
        await file.seek(0)  # One part may be mapped to several places in the list.
        while piece := await file.read(MEGABYTE):
            yield piece

    return ingest.Upload(file.filename or "", content(), file.size)

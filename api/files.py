"""Files in and out over plain HTTP: the streaming upload, and signed URLs."""

import hashlib
from urllib.parse import quote
from uuid import UUID

from itsdangerous import BadData, URLSafeSerializer
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.types import Receive, Scope, Send

from actors import citing, comparing, jobs
from actors.charts import exporting
from actors.services import Services
from actors.tracing import current_span
from api.settings import Settings
from domain.access import DEFAULT_CORPUS
from domain.charts import ChartFormat
from domain.content import ContentType
from domain.errors import ErrorCode, Refusal
from domain.kinds import DocumentKind
from graphql_schema.context import FileOwner
from storage import wall
from storage.ledger import Clock
from storage.models import Chart, Comparison, Document, Image, JobFile, Page, Secret, TextBlock

# A stored file is a stranger's: no browser may run it as a page of this origin.
_INERT = {
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "sandbox",
    "Referrer-Policy": "no-referrer",
}
_OWNERS: dict[str, type[FileOwner]] = {
    each.__name__: each for each in (Document, Image, Page, TextBlock, Comparison, Chart)
}
_OFFICE_TYPES = {
    "DOCX": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "XLSX": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def _attachment(filename: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=utf-8''{quote(filename, safe='')}"}


class SignedLinks:
    def __init__(self, key: str, seconds: int, clock: Clock) -> None:
        self._serializer = URLSafeSerializer(key, signer_kwargs={"digest_method": hashlib.sha256})
        self._seconds = seconds
        self._clock = clock

    @classmethod
    async def open(cls, services: Services, settings: Settings) -> "SignedLinks":
        return cls(await Secret.named("file-urls", 64), settings.file_url_seconds, services.ledger.clock)

    def path_of(self, owner: FileOwner) -> str:
        # Rounded up, so that a URL stays the same for a while and a browser can cache its picture.
        expiry = (int(self._clock().timestamp()) // self._seconds + 2) * self._seconds
        return f"/files/{self._serializer.dumps([type(owner).__name__, owner.id.hex, expiry])}"

    async def owner_of(self, ticket: str) -> tuple[FileOwner | None, int]:
        """What a ticket opens, and for how many more seconds."""
        try:
            kind, id_, expiry = self._serializer.loads(ticket)
        except BadData as error:
            raise Refusal(ErrorCode.FORBIDDEN, "This link is not valid.") from error
        if (seconds_left := int(expiry - self._clock().timestamp())) <= 0:
            raise Refusal(ErrorCode.FORBIDDEN, "This link has expired. Ask for a new one.")
        with wall.lifted():  # The signature stands for the token that was shown when the link was made.
            return await _OWNERS[kind].get_or_none(id=UUID(id_)), seconds_left


class Download:
    def __init__(self, services: Services, links: SignedLinks) -> None:
        self._services = services
        self._links = links

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        owner, seconds_left = await self._links.owner_of(scope["path_params"]["ticket"])
        headers = _INERT | {"Cache-Control": f"private, max-age={seconds_left}"}
        if isinstance(owner, Chart):
            return await (await self._exported(owner, Request(scope)))(scope, receive, send)
        if isinstance(owner, Page | Comparison) or (isinstance(owner, TextBlock) and owner.place.page):
            response = Response(await self._drawn(owner), headers=headers, media_type="image/png")
            return await response(scope, receive, send)
        if owner is None or owner.blob is None:
            raise Refusal(ErrorCode.NOT_FOUND, "There is no file behind this link.")
        media_type = "image/png"
        if isinstance(owner, Document):
            media_type = (
                "application/pdf" if owner.content_type is ContentType.PDF else "application/octet-stream"
            )
            headers |= _attachment(owner.filename)
        async with self._services.blobs.local(owner.corpus_id, owner.blob) as path:
            return await FileResponse(path, headers=headers, media_type=media_type)(scope, receive, send)

    async def _exported(self, chart: Chart, request: Request) -> Response:
        form = request.query_params.get("format", "docx").upper()
        if form not in _OFFICE_TYPES:
            raise Refusal(ErrorCode.INVALID, "`format` must be docx or xlsx.")
        with wall.lifted():
            name = (await exporting.name_of(chart)).replace("/", "-")
            content = await exporting.export(self._services, chart, ChartFormat(form))
        headers = _INERT | _attachment(f"{name[:150]}.{form.lower()}") | {"Cache-Control": "no-store"}
        return Response(content, headers=headers, media_type=_OFFICE_TYPES[form])

    async def _drawn(self, owner: Page | TextBlock | Comparison) -> bytes:
        with wall.lifted():
            if isinstance(owner, Comparison):
                return await comparing.overlay(self._services, owner)
            if isinstance(owner, Page):
                return await citing.picture_of_page(self._services, owner)
            return await citing.picture_of_formula(self._services, owner)


async def upload(services: Services, request: Request) -> Response:
    """The body is the file. It goes to disk as it arrives, and never sits in memory."""
    query = request.query_params
    if not query.get("filename"):
        raise Refusal(ErrorCode.INVALID, "Name the file: /upload?filename=example.pdf")
    if request.headers.get("Content-Type", "").lower().startswith("multipart/"):
        raise Refusal(
            ErrorCode.INVALID, "Send the file itself as the body. Multipart requests go to /graphql."
        )
    kind = query.get("kind", "").upper()
    if kind and kind not in DocumentKind.__members__:
        raise Refusal(ErrorCode.INVALID, f"`kind` must be one of {', '.join(DocumentKind)}.")
    with services.tracer.span("upload", current_span.get()):
        job = await jobs.ingest(
            services,
            request.auth.principal,
            query.get("corpus", DEFAULT_CORPUS),
            [jobs.Upload(query["filename"], request.stream())],
            kind=DocumentKind(kind) if kind else None,
            idempotency_key=request.headers.get("Idempotency-Key"),
        )
    if (file := await JobFile.get_or_none(job_id=job.id)) is None:
        raise Refusal(ErrorCode.NOT_FOUND, "The document that this request made has been purged.")
    return JSONResponse(
        {"jobId": str(job.id), "documentId": str(file.document_id), "duplicate": file.duplicate}, 202
    )

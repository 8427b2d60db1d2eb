"""The HTTP routes that transfer files: the streaming upload, and downloads by signed URL."""

from collections.abc import AsyncIterator
from contextlib import suppress
from urllib.parse import quote

import structlog
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.types import Message, Receive, Scope, Send

from actors.charts import export
from actors.documents import citations, ingest
from actors.figures import verification
from actors.runtime.services import Services
from actors.runtime.tracing import current_span
from api.http.links import SignedLinks
from domain.access.roles import DEFAULT_CORPUS, Role
from domain.charts.sheet import ChartFormat
from domain.documents.content import Box, ContentType
from domain.documents.kinds import DocumentKind
from domain.errors import ErrorCode, Refusal
from graphql_schema.core.context import FileOwner
from storage.database import wall
from storage.models import Chart, Comparison, Document, JobFile, Page, TextBlock

_HEADERS = {
    # A cached copy would stay on the browser's disk after access is withdrawn.
    "Cache-Control": "no-store",
    # Stored files are untrusted, so no browser may run one as a page of this origin.
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "sandbox",
    "Referrer-Policy": "no-referrer",
}
_OFFICE_TYPES = {
    "DOCX": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "XLSX": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_MIN_CROP = 0.0001

log = structlog.get_logger()


def _attachment_header(filename: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=utf-8''{quote(filename, safe='')}"}


def _parse_crop(crop: str | None) -> Box | None:
    if crop is None:
        return None
    with suppress(ValueError):
        x0, y0, x1, y1 = map(float, crop.split(","))
        if min(x0, y0) >= 0 and x0 + _MIN_CROP <= x1 <= 1 and y0 + _MIN_CROP <= y1 <= 1:
            return Box(x0, y0, x1, y1)
    raise Refusal(ErrorCode.INVALID, "`crop` must be left,top,right,bottom, in fractions of the page.")


class _ChunkedFileResponse(FileResponse):
    """A file response that is sent in chunks. `DownloadEndpoint` checks access again between them."""

    chunk_size = 256 * 1024


class DownloadEndpoint:
    """The ASGI application that serves a signed URL's file, and stops if access is withdrawn part-way."""

    def __init__(self, services: Services, links: SignedLinks) -> None:
        self._services = services
        self._links = links

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        ticket, sent = scope["path_params"]["ticket"], 0

        async def send_while_allowed(message: Message) -> None:
            # Access may be withdrawn during rendering or a slow download, so check before each message. The
            # body's first chunk follows the headers at once, and needs no check of its own.
            nonlocal sent
            if sent != 1:
                await self._links.owner_of(ticket)
            sent += 1
            await send(message)

        try:
            await self._serve(await self._links.owner_of(ticket), scope, receive, send_while_allowed)
        except Refusal as refusal:
            if not sent:
                raise
            # Returning makes the server close the connection, so the client sees that the file is incomplete.
            log.warning("a download was cut off", cause=refusal.message)

    async def _serve(self, owner: FileOwner, scope: Scope, receive: Receive, send: Send) -> None:
        """Send an entity's file: a chart's export, a picture that is rendered on demand, or a stored blob."""
        if isinstance(owner, Chart):
            return await (await self._export_chart(owner, Request(scope)))(scope, receive, send)
        if isinstance(owner, Page | Comparison) or (isinstance(owner, TextBlock) and owner.place.page):
            picture = await self._render_picture(owner, Request(scope).query_params.get("crop"))
            response = Response(picture, headers=_HEADERS, media_type="image/png")
            return await response(scope, receive, send)
        if owner.blob is None:
            raise Refusal(ErrorCode.NOT_FOUND, "There is no file behind this link.")
        media_type, headers = "image/png", _HEADERS
        if isinstance(owner, Document):
            media_type = (
                "application/pdf" if owner.content_type is ContentType.PDF else "application/octet-stream"
            )
            headers = headers | _attachment_header(owner.filename)
        async with self._services.blobs.local(owner.corpus_id, owner.blob) as path:
            return await _ChunkedFileResponse(path, headers=headers, media_type=media_type)(
                scope, receive, send
            )

    async def _export_chart(self, chart: Chart, request: Request) -> Response:
        file_format = request.query_params.get("format", "docx").upper()
        if file_format not in _OFFICE_TYPES:
            raise Refusal(ErrorCode.INVALID, "`format` must be docx or xlsx.")
        with wall.lifted():
            name = (await export.name_of(chart)).replace("/", "-")
            content = await export.export(self._services, chart, ChartFormat(file_format))
        headers = _HEADERS | _attachment_header(f"{name[:150]}.{file_format.lower()}")
        return Response(content, headers=headers, media_type=_OFFICE_TYPES[file_format])

    async def _render_picture(self, owner: Page | TextBlock | Comparison, crop: str | None) -> bytes:
        """Render a page or its part `crop`, a formula, or a comparison's overlay as a PNG."""
        with wall.lifted():
            if isinstance(owner, Comparison):
                return await verification.render_overlay(self._services, owner)
            if isinstance(owner, Page):
                return await citations.render_page_picture(self._services, owner, _parse_crop(crop))
            return await citations.render_formula_picture(self._services, owner)


async def upload(services: Services, request: Request) -> Response:
    """Ingest the request's body as one file, and answer 202 with the ids of the job and the document.

    The body is streamed to disk, and is never held in memory.
    """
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
    corpus = query.get("corpus", DEFAULT_CORPUS)

    async def content() -> AsyncIterator[bytes]:
        async for piece in request.stream():
            if request.auth.is_stale:  # The access may be withdrawn while a long upload arrives.
                await request.auth.refresh()
                request.auth.principal.require(Role.MANAGER, corpus)
            yield piece

    with services.tracer.span("upload", current_span.get()):
        job = await ingest.ingest(
            services,
            request.auth.principal,
            corpus,
            [ingest.Upload(query["filename"], content())],
            kind=DocumentKind(kind) if kind else None,
            idempotency_key=request.headers.get("Idempotency-Key"),
        )
    if (file := await JobFile.get_or_none(job_id=job.id)) is None:
        raise Refusal(ErrorCode.NOT_FOUND, "The document that this request made has been purged.")
    return JSONResponse(
        {"jobId": str(job.id), "documentId": str(file.document_id), "duplicate": file.duplicate}, 202
    )

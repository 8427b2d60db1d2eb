"""The `Correction` type, the `corrections` of documents and citations, and the images of cited lines."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated

import strawberry

from domain.corrections.line_images import line_image
from domain.corrections.states import CorrectionKind, CorrectionStatus
from domain.documents import content
from graphql_schema.core.connections import After, Connection, First, listing, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.views import Box, View, column, resolver
from graphql_schema.documents.citations import Citation, cite_spans
from graphql_schema.documents.types import Document
from storage import models
from storage.models import corrections
from storage.queries.paging import Order

_IN_ORDER = Order(("position",))


@strawberry.type(description="A person's reading of some words, or a change by a certificate of correction.")
class Correction(View):
    model = corrections.Correction
    row: strawberry.Private[corrections.Correction]

    id: strawberry.ID = column("The correction's UUID, which reprocessing keeps.", "key")
    kind: CorrectionKind = column("Where the correction comes from.")
    status: CorrectionStatus = column("What a person did with it.")
    before: str = column("The words as read or, for a certificate, as printed. Empty for an insertion.")
    after: str = column("The words that the person or the certificate gives. Empty for a deletion.")
    start: int | None = column(
        "The offset in the document's text: of `after` for a READING, and of `before` for a CERTIFICATE. "
        "Null if it is `lost`, or the words that a certificate changes were not found."
    )
    end: int | None = column("The offset just past those words.")
    lost: bool = column(
        "Whether the document as it is now read has no certain place for it, so that it is not applied."
    )
    by: str | None = column("Who made or decided it. Null while it is OFFERED.", "decided_by")
    at: datetime | None = column("When it was made or decided.", "decided_at")
    reason: str | None = column("The reason that the person gave, if any.")

    @resolver("The place of the words. Null if `start` is.")
    async def citation(self, info: Info) -> Citation | None:
        spans = [] if self.start is None or self.end is None else [(self.start, self.end)]
        return next(iter(await cite_spans(info, self.row, spans)), None)

    @resolver("The certificate's own sentence that makes the change. Null for a READING.")
    async def instruction(self, info: Info) -> Citation | None:
        spans = [(span[0], span[1])] if (span := self.row.instruction) else []
        return next(iter(await cite_spans(info, self.row, spans)), None)


@strawberry.type(description="A picture of some words in their printed line, upright.")
class LineImage:
    url: str = strawberry.field(description="A signed, expiring path to the PNG, which works in an img tag.")
    ratio: float = strawberry.field(description="The picture's width divided by its height.")
    box: Box = strawberry.field(description="The words' position in the picture.")


@extend(Document, after="page")
class DocumentCorrections(Document):
    @resolver("People's corrections of the document's words and its certificates' changes, oldest first.")
    async def corrections(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        kind: Annotated[CorrectionKind | None, strawberry.argument("Only those of this kind.")] = None,
        status: Annotated[CorrectionStatus | None, strawberry.argument("Only those in this status.")] = None,
        lost: Annotated[bool | None, strawberry.argument("Only those that are lost, or are not.")] = None,
    ) -> Connection[Correction]:
        listed = self._in_order(Correction.model, kind=kind, status=status, lost=lost)
        return await paginate(info, Correction, listed, self.row.id, first, after)


@extend(Citation, after="boxes")
class CitationCorrections(Citation):
    @resolver(
        "The corrections in the span, in text order. `text` has the words of each READING. Show each "
        "CERTIFICATE beside it, since `text` stays as printed. Dismissed ones are left out."
    )
    async def corrections(
        self,
        info: Info,
        kind: Annotated[CorrectionKind | None, strawberry.argument("Only those of this kind.")] = None,
    ) -> list[Correction]:
        if self.start is None or self.end is None:
            return []
        listed = listing(
            Correction.model, "document_id", _IN_ORDER, generation=self.owner.generation, kind=kind
        )
        rows = await info.context.load.rows(listed, self.owner.document_id)
        shown = (row for row in rows if row.is_shown_in(self.start, self.end))
        return [Correction.of(row) for row in sorted(shown, key=lambda row: row.start)]

    @resolver("A picture of the words for each printed line that they are on. Empty if `boxes` is.")
    async def line_images(self, info: Info) -> list[LineImage]:
        if self.start is None:
            return []
        highlights = await self.boxes(info)
        rows = await info.context.load.on_pages(models.Page, self.owner, {each.page for each in highlights})
        pages = {row.number: row for row in rows}
        return [_line_image(info, pages[each.page], each.box) for each in highlights]


def _line_image(info: Info, page: models.Page, box: Box) -> LineImage:
    image = line_image(content.Box(box.x0, box.y0, box.x1, box.y1), page.width, page.height, page.turned)
    crop = ",".join(f"{edge:.5f}" for edge in image.crop)
    url = f"{info.context.links.path_of(page)}?crop={crop}"
    return LineImage(url=url, ratio=image.ratio, box=Box.of(image.words))

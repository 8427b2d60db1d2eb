"""Pages."""

import strawberry

from domain.documents.content import OcrName, PageKind, ReadMethod
from domain.documents.highlights import words_in
from graphql_schema.core.context import Info
from graphql_schema.core.views import Box, View, column, resolver
from storage import models


@strawberry.type(description="A word of a document's text, where it stands on its page.")
class Word:
    start: int = strawberry.field(description="Its offset in the document's text, in Unicode code points.")
    end: int = strawberry.field(description="The offset just past its end.")
    box: Box = strawberry.field(description="Where it is.")
    confidence: float = strawberry.field(description="The OCR's own, from 0 to 1; 1 for typeset text.")


@strawberry.type(description="One page of a PDF or a scan.")
class Page(View):
    model = models.Page
    row: strawberry.Private[models.Page]

    number: int = column("Its place in the file, from 1.")
    kind: PageKind = column("What it holds.")
    width: float = column("In points, as displayed.")
    height: float = column("In points, as displayed.")
    turned: int = column("Degrees clockwise by which it must be turned for its writing to stand upright.")
    method: ReadMethod = column("How its text was had.")
    ocr_engine: OcrName | None = column("The engine that read it.")
    confidence: float | None = column("The OCR's own mean confidence, from 0 to 1.")
    problem: str | None = column("Why it could not be read. Such a page is not an empty page.")

    @resolver("A signed, expiring path to a PNG of the page as displayed, which works in an img tag.")
    def image_url(self, info: Info) -> str:
        return info.context.links.path_of(self.row)

    @resolver("Where its part of the document's text starts. Null if it has none.")
    async def start(self, info: Info) -> int | None:
        placement = await self._placement(info)
        return placement.start if placement else None

    @resolver("The offset just past its part of the document's text.")
    async def end(self, info: Info) -> int | None:
        placement = await self._placement(info)
        return placement.end if placement else None

    @resolver("The page number that is printed on it.")
    async def printed_number(self, info: Info) -> str | None:
        placement = await self._placement(info)
        return placement.printed if placement else None

    @resolver("Its Bates number.")
    async def bates(self, info: Info) -> str | None:
        placement = await self._placement(info)
        return placement.bates if placement else None

    @resolver("The confidentiality legends on it.")
    async def legends(self, info: Info) -> list[str]:
        placement = await self._placement(info)
        return placement.legends if placement else []

    @resolver("Its words, in reading order: what a viewer needs to let a person select text on the picture.")
    async def words(self, info: Info) -> list[Word]:
        placement = await self._placement(info)
        (content,) = await info.context.load.on_pages(models.PageContent, self.row, [self.number])
        return [
            Word(start=word.start, end=word.end, box=Box.of(word.box), confidence=word.confidence)
            for placed in (placement.placed if placement and self.method is not ReadMethod.PERSON else ())
            for word in words_in(placed, content.lines[placed.position])
        ]

    async def _placement(self, info: Info) -> models.Placement | None:
        return next(iter(await info.context.load.on_pages(models.Placement, self.row, [self.number])), None)

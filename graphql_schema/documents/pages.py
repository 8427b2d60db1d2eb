"""The `Page` type, and the words on a page with their boxes."""

import strawberry

from actors.documents.citations import cite_map_of
from domain.documents.citations import overlapping_spans
from domain.documents.content import OcrName, PageKind, ReadMethod
from graphql_schema.core.context import Info
from graphql_schema.core.views import Box, Span, View, column, resolver
from storage import models


@strawberry.type(description="A word of a document's text, with its position on the page.")
class Word:
    start: int = strawberry.field(
        description="The word's offset in the document's text, in Unicode code points."
    )
    end: int = strawberry.field(description="The offset just past the end of the word.")
    box: Box = strawberry.field(description="The word's position on the page.")
    confidence: float = strawberry.field(
        description="The OCR engine's confidence, from 0 to 1. It is 1 for text from a text layer."
    )


@strawberry.type(description="One page of a PDF or a scan.")
class Page(View):
    model = models.Page
    row: strawberry.Private[models.Page]

    number: int = column("The page's position in the file, from 1.")
    kind: PageKind = column("What the page holds.")
    width: float = column("The page's width as displayed, in points.")
    height: float = column("The page's height as displayed, in points.")
    turned: int = column("The clockwise rotation, in degrees, that makes the page's text upright.")
    method: ReadMethod = column("How the page's text was obtained.")
    ocr_engine: OcrName | None = column("The OCR engine that read the page, if any.")
    confidence: float | None = column("The OCR engine's mean confidence for the page, from 0 to 1.")
    problem: str | None = column("Why the page could not be read. An unread page is not an empty page.")

    @resolver("A signed, expiring path to a PNG of the page as displayed, which works in an img tag.")
    def image_url(self, info: Info) -> str:
        return info.context.links.path_of(self.row)

    @resolver("The offset in the document's text where the page's text starts. Null if it has none.")
    async def start(self, info: Info) -> int | None:
        placement = await self._placement(info)
        return placement.start if placement else None

    @resolver("The offset just past the page's text. Null if it has none.")
    async def end(self, info: Info) -> int | None:
        placement = await self._placement(info)
        return placement.end if placement else None

    @resolver(
        "The spans of the document's text that are on the page. There are several if its footnotes follow "
        "the end of a paragraph that runs on to the next page."
    )
    async def spans(self, info: Info) -> list[Span]:
        placement = await self._placement(info)
        if placement is None or placement.start is None:
            return []
        cite_map = await info.context.load.compute_once(cite_map_of, self.row)
        around = overlapping_spans(cite_map.pages, placement.start, placement.end or 0)
        return [Span(start=each.start, end=each.end) for each in around if each.page == self.number]

    @resolver("The page number that is printed on the page.")
    async def printed_number(self, info: Info) -> str | None:
        placement = await self._placement(info)
        return placement.printed if placement else None

    @resolver("The Bates number that is stamped on the page.")
    async def bates(self, info: Info) -> str | None:
        placement = await self._placement(info)
        return placement.bates if placement else None

    @resolver("The confidentiality legends on the page.")
    async def legends(self, info: Info) -> list[str]:
        placement = await self._placement(info)
        return placement.legends if placement else []

    @resolver(
        "The page's words in reading order, with their boxes, so that a person can select text on its "
        "picture."
    )
    async def words(self, info: Info) -> list[Word]:
        placement = await self._placement(info)
        (content,) = await info.context.load.on_pages(models.PageContent, self.row, [self.number])
        return [
            Word(start=word.start, end=word.end, box=Box.of(word.box), confidence=word.confidence)
            for word in (placement.words(content.lines) if placement and self.method.has_boxes else ())
        ]

    async def _placement(self, info: Info) -> models.Placement | None:
        """Load the row that maps this page's lines to offsets in the document's text, if there is one."""
        return next(iter(await info.context.load.on_pages(models.Placement, self.row, [self.number])), None)

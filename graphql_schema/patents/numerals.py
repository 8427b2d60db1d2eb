"""Reference numerals: in a figure, and in the text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

import strawberry

from domain.patents import numerals
from domain.patents.numerals import numerals_in
from domain.patents.parts import key_of
from domain.text.spans import Span
from graphql_schema.core.connections import Most, Offset, check_whole, window
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.views import Box, resolver
from graphql_schema.documents.citations import Citation, cite_spans
from graphql_schema.figures.types import Image
from storage import models


@extend(Image, after="discussed_in")
class ImageNumerals(Image):
    @resolver("The reference numerals in it, in order, once for each place where one stands.")
    async def numerals(self, info: Info) -> list[Numeral]:
        glossary = await info.context.load.of_generation(
            models.Glossary, self.row.document_id, self.row.generation
        )
        found = numerals_in((await self.row_with_lines(info)).read or (), glossary.names if glossary else {})
        return [Numeral.of(each, self.row) for each in found]


@strawberry.interface(description="A reference numeral, and what the text calls its part.")
class NumberedPart:
    owner: strawberry.Private[models.Derived]

    numeral: str = strawberry.field(description="Such as 104, 14a or S702.")
    name: str | None = strawberry.field(description="Null if the text never describes it.")

    @resolver("Every place where the text names it, in order.")
    async def mentions(self, info: Info, first: Most = None, offset: Offset = 0) -> list[Citation]:
        spans = await self._spans(info)
        given = spans[window(first, offset)]
        check_whole(len(given), len(spans))
        return await cite_spans(info, self.owner, given)

    @resolver("How many times the text names it.")
    async def mention_count(self, info: Info) -> int:
        return len(await self._spans(info))

    async def _spans(self, info: Info) -> Sequence[Span]:
        listed = await info.context.load.of_generation(
            models.PartList, self.owner.document_id, self.owner.generation
        )
        part = listed.parts.get(key_of(self.numeral)) if listed else None
        return part.mentions if part else ()


@strawberry.type(description="A numeral that the text gives to a part.")
class Part(NumberedPart):
    pass


@strawberry.type(description="A numeral where it stands in a figure.")
class Numeral(NumberedPart):
    read_as: str = strawberry.field(description="What OCR read. It differs where the text mended a slip.")
    box: Box = strawberry.field(description="Where, within the image.")

    @classmethod
    def of(cls, found: numerals.Numeral, image: models.Image) -> Self:
        return cls(
            owner=image, numeral=found.numeral, name=found.name, read_as=found.read, box=Box.of(found.box)
        )

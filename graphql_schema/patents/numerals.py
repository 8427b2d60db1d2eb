"""The types for reference numerals, in the text and in figures, and the `numerals` field of `Image`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

import strawberry

from domain.patents import numerals
from domain.patents.numerals import find_numerals
from domain.patents.parts import numeral_key
from domain.text.spans import Span
from graphql_schema.core.connections import Offset, OptionalFirst, check_list_length, list_slice
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.views import Box, resolver
from graphql_schema.documents.citations import Citation, cite_spans
from graphql_schema.figures.types import Image
from storage import models


@strawberry.interface(description="A reference numeral, and the name that the text gives to its part.")
class NumberedPart:
    owner: strawberry.Private[models.Derived]

    numeral: str = strawberry.field(description="The reference numeral, such as 104, 14a or S702.")
    name: str | None = strawberry.field(
        description="The part's name in the text. Null if the text never describes it."
    )

    @resolver("Every place where the text mentions the numeral, in order.")
    async def mentions(self, info: Info, first: OptionalFirst = None, offset: Offset = 0) -> list[Citation]:
        spans = await self._spans(info)
        given = spans[list_slice(first, offset)]
        check_list_length(len(given), len(spans))
        return await cite_spans(info, self.owner, given)

    @resolver("The number of times that the text mentions the numeral.")
    async def mention_count(self, info: Info) -> int:
        return len(await self._spans(info))

    async def _spans(self, info: Info) -> Sequence[Span]:
        """Return the spans of the text that mention this numeral."""
        listed = await info.context.load.of_generation(
            models.PartList, self.owner.document_id, self.owner.generation
        )
        part = listed.parts.get(numeral_key(self.numeral)) if listed else None
        return part.mentions if part else ()


@strawberry.type(description="A part that the text identifies by a reference numeral.")
class Part(NumberedPart):
    pass


@strawberry.type(description="A reference numeral at one position in a figure.")
class Numeral(NumberedPart):
    read_as: str = strawberry.field(
        description="What OCR read. It differs from `numeral` if an OCR error was corrected from the text."
    )
    box: Box = strawberry.field(description="The numeral's position within the image.")

    @classmethod
    def of(cls, found: numerals.Numeral, image: models.Image) -> Self:
        return cls(
            owner=image, numeral=found.numeral, name=found.name, read_as=found.read, box=Box.of(found.box)
        )


@extend(Image, after="discussed_in")
class ImageNumerals(Image):
    @resolver(
        "The reference numerals in the image, in order, with one entry for each place where one appears."
    )
    async def numerals(self, info: Info) -> list[Numeral]:
        glossary = await info.context.load.of_generation(
            models.Glossary, self.row.document_id, self.row.generation
        )
        lines = (await self.row_with_lines(info)).read or ()
        found = find_numerals(lines, glossary.names if glossary else {}, self.row.discussion.wording)
        return [Numeral.of(each, self.row) for each in found]

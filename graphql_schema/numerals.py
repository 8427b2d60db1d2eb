"""Reference numerals: in a figure, and in the text."""

from __future__ import annotations

from typing import Self

import strawberry

from domain.patents import numerals
from domain.patents.parts import key_of
from graphql_schema import citations, lazy
from graphql_schema.base import Box, resolver
from graphql_schema.connections import First, check_first
from graphql_schema.context import Info
from storage import models


@strawberry.interface(description="A reference numeral, and what the text calls its part.")
class NumberedPart:
    owner: strawberry.Private[models.Derived]

    numeral: str = strawberry.field(description="Such as 104, 14a or S702.")
    name: str | None = strawberry.field(description="Null if the text never describes it.")

    @resolver("Where the text names it, in order.")
    async def mentions(self, info: Info, first: First = 50) -> list[lazy.Citation]:
        check_first(first)
        listed = await info.context.load.of_reading(
            models.PartList, self.owner.document_id, self.owner.generation
        )
        part = listed.parts.get(key_of(self.numeral)) if listed else None
        return await citations.cite_spans(info, self.owner, part.mentions[:first] if part else ())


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

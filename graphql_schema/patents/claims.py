"""Claims, their limitations, and what in the patent supports each."""

from __future__ import annotations

import asyncio

import strawberry

from actors.patents.support import Specification
from domain.patents.claims import ClaimStatus
from domain.patents.support import MOST_PASSAGES
from graphql_schema.core.connections import listing
from graphql_schema.core.context import Info
from graphql_schema.core.views import column, resolver
from graphql_schema.documents.citations import Citation
from graphql_schema.documents.passages import Passage
from graphql_schema.figures.types import Image
from graphql_schema.patents.numerals import Numeral
from storage import models
from storage.queries.paging import Order

_IN_ORDER = Order(("position",))


async def claims_in(info: Info, reading: models.Derived) -> list[models.Claim]:
    listed = listing(models.Claim, "document_id", _IN_ORDER, generation=reading.generation)
    return await info.context.load.rows(listed, reading.document_id)


@strawberry.type(description="A passage that speaks to a limitation.")
class SupportingPassage:
    citation: Citation = strawberry.field(description="With its words.")
    score: float = strawberry.field(description="The share of the limitation's telling words that it has.")
    reason: str = strawberry.field(description="Why it was chosen.")


@strawberry.type(description="A figure that shows parts which a limitation names.")
class SupportingFigure:
    image: Image = strawberry.field(description="Never an ignored one.")
    numerals: list[Numeral] = strawberry.field(description="Those of the parts.")
    reason: str = strawberry.field(description="Why it was chosen.")


@strawberry.type(description="What a patent's own description and drawings have for a limitation.")
class Support:
    passages: list[SupportingPassage] = strawberry.field(
        description=f"The best {MOST_PASSAGES}, best first. Empty if none fits."
    )
    figures: list[SupportingFigure] = strawberry.field(description="All that show them, best first.")


@strawberry.type(description="A part of a claim that is proved on its own.")
class Limitation(Passage):
    model = models.Limitation
    row: strawberry.Private[models.Limitation]

    label: str = column("Such as `1[pre]` or `1[a]`. It moves on when an earlier one is split or merged.")

    @resolver("Its claim.")
    async def claim(self, info: Info) -> Claim:
        return await Claim.get(info, self.row.claim_id)

    @resolver("The figures and numerals that show it, and the passages that describe it.")
    async def support(self, info: Info) -> Support:
        source = await info.context.load.shared(Specification.of, self.row)
        chosen = await asyncio.to_thread(source.concordance.choose, self.text)
        passages = [
            SupportingPassage(
                citation=Citation.of_span(source.text, *each.span),
                score=each.score,
                reason=each.reason,
            )
            for each in chosen
        ]
        figures = []
        for each in source.drawings.showing(self.text, [each.span for each in chosen]):
            image = source.drawings.images[each.figure]
            numerals = [Numeral.of(numeral, image) for numeral in each.numerals]
            figures.append(SupportingFigure(image=Image.of(image), numerals=numerals, reason=each.reason))
        return Support(passages=passages, figures=figures)


@strawberry.type(description="A claim, with its number, as it is printed.")
class Claim(Passage):
    model = models.Claim
    row: strawberry.Private[models.Claim]

    number: int = column("As printed.")
    status: ClaimStatus | None = column("Its status identifier, in an amendment or a publication.")
    depends_on: list[int] = column("The numbers of the claims that it refers to. Empty if it is independent.")

    @resolver("The preamble first. A canceled claim has none.")
    async def limitations(self, info: Info) -> list[Limitation]:
        listed = listing(models.Limitation, "claim_id", _IN_ORDER, current=True)
        return [Limitation.of(row) for row in await info.context.load.rows(listed, self.row.id)]

    @resolver("The claims that refer to it: its branches in the claim tree.")
    async def dependents(self, info: Info) -> list[Claim]:
        later = (row for row in await claims_in(info, self.row) if row.number > self.number)
        return [Claim.of(row) for row in later if self.number in row.depends_on]

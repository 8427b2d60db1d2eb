"""The `Claim` and `Limitation` types, and the passages and figures that support a limitation."""

from __future__ import annotations

import asyncio

import strawberry

from actors.patents.support import Specification
from domain.patents.claims import ClaimStatus
from domain.patents.support import MAX_SUPPORTING_PASSAGES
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


@strawberry.type(description="A patent's claim. Its text is as printed, including its number.")
class Claim(Passage):
    model = models.Claim
    row: strawberry.Private[models.Claim]

    number: int = column("The claim's number, as printed.")
    status: ClaimStatus | None = column("The claim's status identifier, in an amendment or a publication.")
    depends_on: list[int] = column(
        "The numbers of the claims that this one depends on. Empty if it is independent."
    )

    @resolver("The claim's limitations in order, the preamble first. A canceled claim has none.")
    async def limitations(self, info: Info) -> list[Limitation]:
        listed = listing(models.Limitation, "claim_id", _IN_ORDER, current=True)
        return [Limitation.of(row) for row in await info.context.load.rows(listed, self.row.id)]

    @resolver("The claims that depend directly on this one.")
    async def dependents(self, info: Info) -> list[Claim]:
        later = (row for row in await claims_in(info, self.row) if row.number > self.number)
        return [Claim.of(row) for row in later if self.number in row.depends_on]


@strawberry.type(description="A part of a claim that is proved on its own.")
class Limitation(Passage):
    model = models.Limitation
    row: strawberry.Private[models.Limitation]

    label: str = column(
        "The label, such as `1[pre]` or `1[a]`. It changes when an earlier limitation is split or merged."
    )

    @resolver("The claim that the limitation is part of.")
    async def claim(self, info: Info) -> Claim:
        return await Claim.get(info, self.row.claim_id)

    @resolver("The passages that describe the limitation, and the figures and numerals that show it.")
    async def support(self, info: Info) -> Support:
        specification = await info.context.load.compute_once(Specification.of, self.row)
        chosen = await asyncio.to_thread(specification.concordance.choose, self.text)
        passages = [
            SupportingPassage(
                citation=Citation.of_span(specification.text, *each.span),
                score=each.score,
                reason=each.reason,
            )
            for each in chosen
        ]
        figures = []
        for each in specification.drawings.showing(self.text, [each.span for each in chosen]):
            image = specification.drawings.images[each.figure]
            numerals = [Numeral.of(numeral, image) for numeral in each.numerals]
            figures.append(SupportingFigure(image=Image.of(image), numerals=numerals, reason=each.reason))
        return Support(passages=passages, figures=figures)


@strawberry.type(description="The passages and figures of a patent that support one of its own limitations.")
class Support:
    passages: list[SupportingPassage] = strawberry.field(
        description=f"Up to {MAX_SUPPORTING_PASSAGES} supporting passages, best first. Empty if none fits."
    )
    figures: list[SupportingFigure] = strawberry.field(
        description="Every figure that shows parts which the limitation names, best first."
    )


@strawberry.type(description="A passage of a patent's description that supports a limitation.")
class SupportingPassage:
    citation: Citation = strawberry.field(description="The passage's location and text.")
    score: float = strawberry.field(
        description="The share of the limitation's distinctive words that the passage contains."
    )
    reason: str = strawberry.field(description="Why the passage was chosen.")


@strawberry.type(description="A figure that shows parts which a limitation names.")
class SupportingFigure:
    image: Image = strawberry.field(description="The figure's image. It is never an ignored one.")
    numerals: list[Numeral] = strawberry.field(
        description="The figure's numerals for the parts that the limitation names."
    )
    reason: str = strawberry.field(description="Why the figure was chosen.")


async def claims_in(info: Info, owner: models.Derived) -> list[models.Claim]:
    """Return the claims, in order, of the document revision that `owner` belongs to."""
    listed = listing(models.Claim, "document_id", _IN_ORDER, generation=owner.generation)
    return await info.context.load.rows(listed, owner.document_id)

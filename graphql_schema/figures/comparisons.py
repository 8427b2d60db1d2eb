"""Comparisons of two pictures, and the search for figures like a given one."""

from __future__ import annotations

from datetime import datetime
from typing import Self

import strawberry

from domain.figures import comparison
from domain.figures.comparison import Medium
from graphql_schema.core.connections import listing
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.views import Box, View, column, resolver
from graphql_schema.figures.types import Image
from storage import models
from storage.queries.paging import Order


@strawberry.type(description="One place where two pictures differ.")
class Difference:
    box: Box = strawberry.field(description="Within the first picture.")
    candidate_box: Box = strawberry.field(description="Within the candidate.")
    text: str | None = strawberry.field(description="What is written there in the first, if it was read.")
    candidate_text: str | None = strawberry.field(description="The same, in the candidate.")

    @classmethod
    def all_of(cls, found: comparison.Comparison) -> list[Self]:
        return [
            cls(
                box=Box.of(one.box),
                candidate_box=Box.of(one.other_box),
                text=one.text,
                candidate_text=one.other_text,
            )
            for one in found.differences
        ]


@strawberry.type(description="What verification found when an image was checked against a registered one.")
class Comparison(View):
    model = models.Comparison
    row: strawberry.Private[models.Comparison]

    similarity: float = column("From 0 to 1. The thresholds for linking and asking apply to this.")
    created_at: datetime = column("When.")

    @resolver("The image that was checked.")
    async def image(self, info: Info) -> Image:
        return await Image.get(info, self.row.image_id)

    @resolver("The registry's image.")
    async def candidate(self, info: Info) -> Image:
        return await Image.get(info, self.row.candidate_id)

    @resolver("How they were compared.")
    def medium(self) -> Medium:
        return self.row.found.medium

    @resolver(
        "a, b, c, d, e, f: the point x, y of `image` is ax + by + c, dx + ey + f of `candidate`, all in "
        "fractions. Null if they could not be aligned."
    )
    def alignment(self) -> list[float] | None:
        return list(self.row.found.alignment or ()) or None

    @resolver("Where they differ, the greatest first.")
    def differences(self) -> list[Difference]:
        return Difference.all_of(self.row.found)

    @resolver("A signed, expiring path to a PNG of one laid over the other, with the differences marked.")
    def overlay_url(self, info: Info) -> str:
        return info.context.links.path_of(self.row)


@strawberry.type(description="A registered figure that is like the one asked about.")
class SimilarFigure:
    image: Image = strawberry.field(description="Its canonical image. `diagram` has the others.")
    similarity: float = strawberry.field(description="As verified, from 0 to 1.")
    differences: list[Difference] = strawberry.field(
        description="Where they differ; `image` is the candidate."
    )


@extend(Image, after="numerals")
class ImageComparisons(Image):
    @resolver("The comparison for which it is linked, or waits for a person.")
    async def comparison(self, info: Info) -> Comparison | None:
        return await Comparison.find(info, self.row.comparison_id)

    @resolver("Each time that it was verified against a registered image, the most alike first.")
    async def comparisons(self, info: Info) -> list[Comparison]:
        listed = listing(models.Comparison, "image_id", Order(("similarity", "id"), descending=True))
        return [Comparison.of(row) for row in await info.context.load.rows(listed, self.row.id)]

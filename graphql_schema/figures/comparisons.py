"""The types for the results of comparing two pictures, and the fields that they add to `Image`."""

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
    box: Box = strawberry.field(description="The area that differs, within the picture that was checked.")
    candidate_box: Box = strawberry.field(description="The corresponding area within the candidate.")
    text: str | None = strawberry.field(
        description="The text in that area of the picture that was checked, if it was read."
    )
    candidate_text: str | None = strawberry.field(
        description="The text in that area of the candidate, if it was read."
    )

    @classmethod
    def all_of(cls, found: comparison.Comparison) -> list[Self]:
        """Convert each difference that a comparison found into its GraphQL type."""
        return [
            cls(
                box=Box.of(one.box),
                candidate_box=Box.of(one.other_box),
                text=one.text,
                candidate_text=one.other_text,
            )
            for one in found.differences
        ]


@strawberry.type(
    description="The result of checking an image against a candidate duplicate from the registry."
)
class Comparison(View):
    model = models.Comparison
    row: strawberry.Private[models.Comparison]

    similarity: float = column(
        "How alike the two images are, from 0 to 1. The thresholds for linking and for review apply to this."
    )
    created_at: datetime = column("When the comparison was made.")

    @resolver("The image that was checked.")
    async def image(self, info: Info) -> Image:
        return await Image.get(info, self.row.image_id)

    @resolver("The registered image that it was checked against.")
    async def candidate(self, info: Info) -> Image:
        return await Image.get(info, self.row.candidate_id)

    @resolver("How the two images were compared.")
    def medium(self) -> Medium:
        return self.row.found.medium

    @resolver(
        "The affine transform [a, b, c, d, e, f] that maps the point (x, y) of `image` to (ax + by + c, dx + "
        "ey + f) of `candidate`, all in fractions. Null if they could not be aligned."
    )
    def alignment(self) -> list[float] | None:
        return list(self.row.found.alignment or ()) or None

    @resolver("The places where the two images differ, the greatest first.")
    def differences(self) -> list[Difference]:
        return Difference.all_of(self.row.found)

    @resolver(
        "A signed, expiring path to a PNG of one image laid over the other, with the differences marked."
    )
    def overlay_url(self, info: Info) -> str:
        return info.context.links.path_of(self.row)


@strawberry.type(
    description="A registered figure that resembles the image or picture given to `similarFigures`."
)
class SimilarFigure:
    image: Image = strawberry.field(
        description="The figure's canonical image. Its `diagram` lists the other appearances."
    )
    similarity: float = strawberry.field(
        description="How alike the two pictures are when compared in full, from 0 to 1."
    )
    differences: list[Difference] = strawberry.field(
        description="The places where the two pictures differ. `image` is the candidate in each."
    )


@extend(Image, after="numerals")
class ImageComparisons(Image):
    @resolver("The comparison that linked the image to a diagram, or that a person must review.")
    async def comparison(self, info: Info) -> Comparison | None:
        return await Comparison.find(info, self.row.comparison_id)

    @resolver("Every comparison of the image with a registered image, the most similar first.")
    async def comparisons(self, info: Info) -> list[Comparison]:
        listed = listing(models.Comparison, "image_id", Order(("similarity", "id"), descending=True))
        return [Comparison.of(row) for row in await info.context.load.rows(listed, self.row.id)]

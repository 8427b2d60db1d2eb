"""Comparisons of two pictures, and the search for figures like a given one."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated, Self

import strawberry
from starlette.datastructures import UploadFile
from strawberry.file_uploads import Upload

from actors import comparing
from domain import likeness
from domain.access import DEFAULT_CORPUS
from domain.errors import ErrorCode, Refusal
from domain.jobs import MEGABYTE
from domain.likeness import Medium
from graphql_schema import images, lazy
from graphql_schema.base import Box, CorpusName, View, column, parse_id, resolver
from graphql_schema.context import Info
from storage import models

_LARGEST_PICTURE = 30 * MEGABYTE


@strawberry.type(description="One place where two pictures differ.")
class Difference:
    box: Box = strawberry.field(description="Within the first picture.")
    candidate_box: Box = strawberry.field(description="Within the candidate.")
    text: str | None = strawberry.field(description="What is written there in the first, if it was read.")
    candidate_text: str | None = strawberry.field(description="The same, in the candidate.")

    @classmethod
    def all_of(cls, found: likeness.Comparison) -> list[Self]:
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
    async def image(self, info: Info) -> lazy.Image:
        return await images.Image.get(info, self.row.image_id)

    @resolver("The registry's image.")
    async def candidate(self, info: Info) -> lazy.Image:
        return await images.Image.get(info, self.row.candidate_id)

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
    image: lazy.Image = strawberry.field(description="Its canonical image. `diagram` has the others.")
    similarity: float = strawberry.field(description="As verified, from 0 to 1.")
    differences: list[Difference] = strawberry.field(
        description="Where they differ; `image` is the candidate."
    )


@strawberry.type
class Query:
    @resolver(
        "The corpus's figures that are most like an image or a picture, best first. Give one of the two. "
        "An image's own diagram is left out, and an uploaded picture is not kept."
    )
    async def similar_figures(
        self,
        info: Info,
        id: Annotated[strawberry.ID | None, strawberry.argument("An image.")] = None,
        picture: Annotated[Upload | None, strawberry.argument("A picture, in a multipart request.")] = None,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: Annotated[int, strawberry.argument(f"How many, up to {comparing.MOST_SIMILAR}.")] = 5,
    ) -> list[SimilarFigure]:
        if (id is None) == (picture is None):
            raise Refusal(ErrorCode.INVALID, "Give either `id` or `picture`.")
        if not 1 <= first <= comparing.MOST_SIMILAR:
            raise Refusal(ErrorCode.INVALID, f"`first` must be from 1 to {comparing.MOST_SIMILAR}.")
        services, matches = info.context.services, []
        if id is not None:
            image = await models.Image.with_corpus(parse_id(id))
            matches = await comparing.like_image(services, image, first)
        elif found := await info.context.corpus(corpus):
            matches = await comparing.like_picture(services, found, await _content(picture), first)
        return [
            SimilarFigure(
                image=images.Image.of(match.candidate),
                similarity=match.found.similarity,
                differences=Difference.all_of(match.found),
            )
            for match in matches
        ]


async def _content(picture: object) -> bytes:
    if not isinstance(picture, UploadFile):
        raise Refusal(ErrorCode.INVALID, "`picture` must be a file, sent in a GraphQL multipart request.")
    if (picture.size or 0) > _LARGEST_PICTURE:
        raise Refusal(ErrorCode.INVALID, f"A picture has at most {_LARGEST_PICTURE // MEGABYTE} MB.")
    await picture.seek(0)
    return await picture.read()

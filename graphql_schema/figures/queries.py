"""The queries for images and diagrams, and the search for similar figures."""

from __future__ import annotations

from typing import Annotated

import strawberry
from starlette.datastructures import UploadFile
from strawberry.file_uploads import Upload

from actors.figures import verification
from domain.access.roles import DEFAULT_CORPUS
from domain.documents.jobs import MEGABYTE
from domain.errors import ErrorCode, Refusal
from graphql_schema.core.connections import After, Connection, First, listing, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.filters import TimeOrder, TimeOrderArg
from graphql_schema.core.views import CorpusName, Id, parse_id, resolver
from graphql_schema.figures.comparisons import Difference, SimilarFigure
from graphql_schema.figures.diagrams import Diagram
from graphql_schema.figures.filters import DiagramFilterArg, ImageFilterArg, image_listing
from graphql_schema.figures.types import Image
from storage import models

_MAX_PICTURE_BYTES = 30 * MEGABYTE


@strawberry.type
class ImageQueries:
    @resolver("The image with this id.")
    async def image(self, info: Info, id: Id) -> Image | None:
        return await Image.find(info, parse_id(id))

    @resolver("A corpus's images, oldest first.")
    async def images(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: ImageFilterArg = None,
        order_by: TimeOrderArg = TimeOrder.OLDEST,
    ) -> Connection[Image]:
        listed = image_listing("corpus_id", filter, order_by)
        return await paginate(info, Image, listed, await info.context.corpus_id(corpus), first, after)


@strawberry.type
class DiagramQueries:
    @resolver("The diagram with this id.")
    async def diagram(self, info: Info, id: Id) -> Diagram | None:
        return await Diagram.find(info, parse_id(id))

    @resolver("A corpus's registry of diagrams, oldest first.")
    async def diagrams(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: DiagramFilterArg = None,
        order_by: TimeOrderArg = TimeOrder.OLDEST,
    ) -> Connection[Diagram]:
        in_use = not (filter and filter.retired)
        listed = listing(models.Diagram, "corpus_id", order_by.on("serial"), retired_at__isnull=in_use)
        return await paginate(info, Diagram, listed, await info.context.corpus_id(corpus), first, after)


@strawberry.type
class SimilarityQueries:
    @resolver(
        "The corpus's figures that most resemble a stored image or an uploaded picture, best first. Give "
        "either `id` or `picture`. An image's own diagram is left out, and an uploaded picture is not kept."
    )
    async def similar_figures(
        self,
        info: Info,
        id: Annotated[strawberry.ID | None, strawberry.argument("The id of the image to match.")] = None,
        picture: Annotated[
            Upload | None, strawberry.argument("The picture to match, sent in a multipart request.")
        ] = None,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: Annotated[
            int,
            strawberry.argument(f"The maximum number of figures, up to {verification.MAX_SIMILAR_RESULTS}."),
        ] = 5,
    ) -> list[SimilarFigure]:
        if (id is None) == (picture is None):
            raise Refusal(ErrorCode.INVALID, "Give either `id` or `picture`.")
        if not 1 <= first <= verification.MAX_SIMILAR_RESULTS:
            raise Refusal(ErrorCode.INVALID, f"`first` must be from 1 to {verification.MAX_SIMILAR_RESULTS}.")
        services, matches = info.context.services, []
        if id is not None:
            image = await models.Image.with_corpus(parse_id(id))
            matches = await verification.find_similar_to_image(services, image, first)
        elif found := await info.context.corpus(corpus):
            matches = await verification.find_similar_to_picture(
                services, found, await _read_picture(picture), first
            )
        return [
            SimilarFigure(
                image=Image.of(match.candidate),
                similarity=match.found.similarity,
                differences=Difference.all_of(match.found),
            )
            for match in matches
        ]


async def _read_picture(picture: object) -> bytes:
    """Return an uploaded picture's bytes. Refuse a value that is not a file, or is too large."""
    if not isinstance(picture, UploadFile):
        raise Refusal(ErrorCode.INVALID, "`picture` must be a file, sent in a GraphQL multipart request.")
    if (picture.size or 0) > _MAX_PICTURE_BYTES:
        raise Refusal(ErrorCode.INVALID, f"The picture must be at most {_MAX_PICTURE_BYTES // MEGABYTE} MB.")
    await picture.seek(0)
    return await picture.read()

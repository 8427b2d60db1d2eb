"""The queries that list reprocessings and compare revisions."""

from __future__ import annotations

from dataclasses import asdict
from typing import Annotated

import strawberry

from actors.reprocessing import revisions
from domain.access.roles import DEFAULT_CORPUS
from domain.reprocessing.states import ReprocessingStatus
from graphql_schema.core.connections import After, Connection, First, listing, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.filters import TimeOrder, TimeOrderArg
from graphql_schema.core.views import CorpusName, parse_id, resolver
from graphql_schema.reprocessing.types import Alteration, Reprocessing
from storage import models


@strawberry.type
class ReprocessingQueries:
    @resolver("A corpus's reprocessings, oldest first.")
    async def reprocessings(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        statuses: Annotated[
            list[ReprocessingStatus] | None,
            strawberry.argument("Only reprocessings with one of these statuses."),
        ] = None,
        order_by: TimeOrderArg = TimeOrder.OLDEST,
    ) -> Connection[Reprocessing]:
        listed = listing(models.Reprocessing, "corpus_id", order_by.on("seq"), state__in=statuses)
        return await paginate(info, Reprocessing, listed, await info.context.corpus_id(corpus), first, after)

    @resolver("The differences between two revisions, two images or two descriptions.")
    async def compare_revisions(
        self,
        info: Info,
        id: Annotated[strawberry.ID, strawberry.argument("The id of the earlier one.")],
        to: Annotated[strawberry.ID, strawberry.argument("The id of the later one.")],
    ) -> list[Alteration]:
        async with info.context.load.whole_document_lock:
            alterations = await revisions.diff_revisions(info.context.services, parse_id(id), parse_id(to))
        return [Alteration(**asdict(each)) for each in alterations]

"""A corpus in numbers."""

from typing import Any, Self
from uuid import UUID

import strawberry
from tortoise.queryset import QuerySet

from domain.audit.events import EntityKind
from domain.documents.states import DocumentState
from domain.figures.states import DescriptionState
from domain.reprocessing.states import UNDER_WAY, ReprocessingStatus
from storage.models import Description, Document, Image, Reprocessing
from storage.queries.counting import counts


@strawberry.type(description="How many entities are in one state.")
class StateCount:
    state: str = strawberry.field(description="Which.")
    count: int = strawberry.field(description="How many.")


@strawberry.type(description="Counts of one type of entity. Archived ones are left out.")
class Tally:
    entity_kind: EntityKind = strawberry.field(description="The type.")
    total: int = strawberry.field(description="How many there are.")
    by_state: list[StateCount] = strawberry.field(description="The states that have any.")
    under_reprocessing: int = strawberry.field(
        description="Those that are out of search for now. For images, with those of such documents."
    )
    reprocessed: int = strawberry.field(description="How often one has been reprocessed to the end.")

    @classmethod
    async def of(cls, corpus_id: UUID, kind: EntityKind, rows: QuerySet[Any], withdrawn: int = 0) -> Self:
        by_state = await counts(rows, "state")
        runs = Reprocessing.filter(corpus_id=corpus_id, subject_kind=kind)
        return cls(
            entity_kind=kind,
            total=sum(total for _, total in by_state),
            by_state=[StateCount(state=state, count=total) for state, total in by_state],
            under_reprocessing=await runs.filter(state__in=UNDER_WAY).count() + withdrawn,
            reprocessed=await runs.filter(state=ReprocessingStatus.COMPLETED).count(),
        )


async def tallies(corpus_id: UUID) -> list[Tally]:
    images = Image.filter(corpus_id=corpus_id, archived=False)
    descriptions = Description.filter(corpus_id=corpus_id, state__not=DescriptionState.ARCHIVED)
    withdrawn = await images.filter(document__state=DocumentState.REPROCESSING).count()
    return [
        await Tally.of(corpus_id, EntityKind.DOCUMENT, Document.filter(corpus_id=corpus_id)),
        await Tally.of(corpus_id, EntityKind.IMAGE, images, withdrawn),
        await Tally.of(corpus_id, EntityKind.DESCRIPTION, descriptions),
    ]

"""Counts a corpus's documents, images and descriptions by state, for `Corpus.counts`."""

from typing import Any, Self
from uuid import UUID

import strawberry
from tortoise.queryset import QuerySet

from domain.audit.events import EntityKind
from domain.documents.states import DocumentState
from domain.figures.states import DescriptionState
from domain.reprocessing.states import UNDER_WAY, ReprocessingStatus
from storage.models import Description, Document, Image, Reprocessing
from storage.queries.counting import count_by


@strawberry.type(description="The number of entities in one state.")
class StateCount:
    state: str = strawberry.field(description="The state's name.")
    count: int = strawberry.field(description="The number of entities in that state.")


@strawberry.type(description="Counts of one type of entity. Archived ones are left out.")
class Tally:
    entity_kind: EntityKind = strawberry.field(description="The type of entity that is counted.")
    total: int = strawberry.field(description="The number of entities in all states together.")
    by_state: list[StateCount] = strawberry.field(
        description="The count for each state that has any entities."
    )
    under_reprocessing: int = strawberry.field(
        description="The number that are out of search while they are reprocessed. For images, this includes "
        "those of documents that are being reprocessed."
    )
    reprocessed: int = strawberry.field(
        description="The number of completed reprocessings of entities of this type."
    )

    @classmethod
    async def of(cls, corpus_id: UUID, kind: EntityKind, rows: QuerySet[Any], withdrawn: int = 0) -> Self:
        """Count `rows` by state, and count the reprocessings of this kind of entity.

        `withdrawn` is the number of rows that are out of search because their document is being reprocessed.
        It is added to `under_reprocessing`.
        """
        by_state = await count_by(rows, "state")
        runs = Reprocessing.filter(corpus_id=corpus_id, subject_kind=kind)
        return cls(
            entity_kind=kind,
            total=sum(total for _, total in by_state),
            by_state=[StateCount(state=state, count=total) for state, total in by_state],
            under_reprocessing=await runs.filter(state__in=UNDER_WAY).count() + withdrawn,
            reprocessed=await runs.filter(state=ReprocessingStatus.COMPLETED).count(),
        )


async def count_entities(corpus_id: UUID) -> list[Tally]:
    """Count a corpus's documents, images and descriptions, leaving out archived ones."""
    images = Image.filter(corpus_id=corpus_id, archived=False)
    descriptions = Description.filter(corpus_id=corpus_id, state__not=DescriptionState.ARCHIVED)
    withdrawn = await images.filter(document__state=DocumentState.REPROCESSING).count()
    return [
        await Tally.of(corpus_id, EntityKind.DOCUMENT, Document.filter(corpus_id=corpus_id)),
        await Tally.of(corpus_id, EntityKind.IMAGE, images, withdrawn),
        await Tally.of(corpus_id, EntityKind.DESCRIPTION, descriptions),
    ]

"""The `Reprocessing` and `Revision` types, and the functions that load them for an entity."""

from __future__ import annotations

from datetime import datetime
from uuid import UUID

import strawberry

from domain.documents.states import DocumentState
from domain.reprocessing.limits import MAX_WAITING_DOCUMENTS
from domain.reprocessing.states import UNDER_WAY, ReprocessingStatus
from graphql_schema.audit.nodes import Node
from graphql_schema.core.connections import find_latest, listing
from graphql_schema.core.context import Info
from graphql_schema.core.views import VIEWS, column, resolver
from storage import models
from storage.database import wall
from storage.queries.paging import Order
from storage.queue import shares


@strawberry.type(description="A program or a model that helped to make a revision.")
class Engine:
    name: str = strawberry.field(description="The engine's name.")
    version: str = strawberry.field(description="The program's version, or the model's name.")


@strawberry.type(
    description="One complete set of results for a document or an image. Reprocessing makes the next."
)
class Revision(Node):
    model = models.Revision
    row: strawberry.Private[models.Revision]

    number: int = column("The revision's number, from 1. A revision that was rolled back keeps its number.")
    created_at: datetime = column("When the revision was made.")
    archived_at: datetime | None = column("When the revision was replaced or rolled back.")

    @resolver("The document or the image that this is a revision of.")
    async def subject(self, info: Info) -> Node:
        found: Node = await VIEWS[self.row.subject_kind].get(info, self.row.subject_id)
        return found

    @resolver("The software that made the revision.")
    def engines(self) -> list[Engine]:
        return [Engine(name=name, version=version) for name, version in sorted(self.row.engines.items())]


@strawberry.type(description="One reprocessing of a document, an image or a description.")
class Reprocessing(Node):
    model = models.Reprocessing
    row: strawberry.Private[models.Reprocessing]

    status: ReprocessingStatus = column("The status of the reprocessing.", "state")
    requested_by: str = column("Who requested the reprocessing.")
    reason: str = column("The reason that was given for the reprocessing.", "rationale")
    started_at: datetime = column("When the reprocessing started.", "created_at")
    deadline: datetime = column("When the reprocessing becomes OVERDUE.")
    stage: DocumentState | None = column("For a document: the last stage that the new revision has passed.")
    waiting_for: str | None = column("What the reprocessing waits for, if its work is paused.")
    outcome: str | None = column("How the reprocessing ended, in words.")
    ended_at: datetime | None = column("When the reprocessing ended.")

    @resolver("The entity that is reprocessed. Pass its id to `extendReprocessing` or `abortReprocessing`.")
    async def subject(self, info: Info) -> Node:
        found: Node = await VIEWS[self.row.subject_kind].get(info, self.row.subject_id)
        return found

    @resolver(
        f"Whether the work is suspended because over {MAX_WAITING_DOCUMENTS} new documents wait to be read."
    )
    async def suspended(self) -> bool:
        # All corpora share the workers, so count across them. The answer does not reveal which is busy.
        with wall.lifted():
            return self.status in UNDER_WAY and await shares.count_new_documents() > MAX_WAITING_DOCUMENTS


@strawberry.type(description="One result that differs between two revisions.")
class Alteration:
    name: str = strawberry.field(
        description="The name of the result that differs, such as text, figures, lines or confidence."
    )
    before: str | None = strawberry.field(description="The lines that only the earlier revision has.")
    after: str | None = strawberry.field(description="The lines that only the later revision has.")


async def revisions_of(info: Info, subject_id: UUID, number: int | None = None) -> list[Revision]:
    """Return the revisions of a document or an image, oldest first, or only the one with this number."""
    listed = listing(models.Revision, "subject_id", Order(("number",)), number=number)
    return [Revision.of(row) for row in await info.context.load.rows(listed, subject_id)]


async def revision_of(info: Info, row: models.Derived) -> Revision:
    """Return the document revision that a row was extracted in."""
    (revision,) = await revisions_of(info, row.document_id, row.generation)
    return revision


async def latest_reprocessing(info: Info, subject_id: UUID) -> Reprocessing | None:
    return await find_latest(info, Reprocessing, "subject_id", subject_id)

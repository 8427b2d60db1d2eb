"""Reprocessing, and the revisions that it leaves."""

from __future__ import annotations

from datetime import datetime
from uuid import UUID

import strawberry

from domain.documents.states import DocumentState
from domain.reprocessing.limits import MOST_NEW_DOCUMENTS
from domain.reprocessing.states import UNDER_WAY, ReprocessingStatus
from graphql_schema.audit.nodes import Node
from graphql_schema.core.connections import latest, listing
from graphql_schema.core.context import Info
from graphql_schema.core.views import VIEWS, column, resolver
from storage import models
from storage.database import wall
from storage.queries.paging import Order
from storage.queue import shares


@strawberry.type(description="A program or a model, and its release.")
class Engine:
    name: str = strawberry.field(description="Which.")
    version: str = strawberry.field(description="Its release, or a model's name.")


@strawberry.type(description="One reading of a document, or one set of an image's results.")
class Revision(Node):
    model = models.Revision
    row: strawberry.Private[models.Revision]

    number: int = column("Rises from 1. A reading that was rolled back keeps its number.")
    created_at: datetime = column("When it was made.")
    archived_at: datetime | None = column("When it was replaced or rolled back.")

    @resolver("The document or the image.")
    async def subject(self, info: Info) -> Node:
        found: Node = await VIEWS[self.row.subject_kind].get(info, self.row.subject_id)
        return found

    @resolver("The software that made it.")
    def engines(self) -> list[Engine]:
        return [Engine(name=name, version=version) for name, version in sorted(self.row.engines.items())]


@strawberry.type(description="One reprocessing of a document, an image or a description.")
class Reprocessing(Node):
    model = models.Reprocessing
    row: strawberry.Private[models.Reprocessing]

    status: ReprocessingStatus = column("How far it has come.", "state")
    requested_by: str = column("Who asked for it.")
    reason: str = column("Why.", "rationale")
    started_at: datetime = column("When.", "created_at")
    deadline: datetime = column("When it becomes OVERDUE.")
    stage: DocumentState | None = column("For a document: the last stage that the new reading has passed.")
    waiting_for: str | None = column("What its paused work waits for.")
    outcome: str | None = column("How it ended, in words.")
    ended_at: datetime | None = column("When it ended.")

    @resolver("What is reprocessed. Extend or abort that.")
    async def subject(self, info: Info) -> Node:
        found: Node = await VIEWS[self.row.subject_kind].get(info, self.row.subject_id)
        return found

    @resolver(f"It stands still while more than {MOST_NEW_DOCUMENTS} new documents wait to be read.")
    async def suspended(self) -> bool:
        with wall.lifted():  # All corpora share the workers. The answer tells nothing of which is busy.
            return self.status in UNDER_WAY and await shares.new_documents() > MOST_NEW_DOCUMENTS


@strawberry.type(description="One result that differs between two revisions.")
class Alteration:
    name: str = strawberry.field(description="Such as text, figures, lines or confidence.")
    before: str | None = strawberry.field(description="The lines that went.")
    after: str | None = strawberry.field(description="The lines that came.")


async def revisions_of(info: Info, subject_id: UUID, number: int | None = None) -> list[Revision]:
    listed = listing(models.Revision, "subject_id", Order(("number",)), number=number)
    return [Revision.of(row) for row in await info.context.load.rows(listed, subject_id)]


async def revision_of(info: Info, row: models.Derived) -> Revision:
    (reading,) = await revisions_of(info, row.document_id, row.generation)
    return reading


async def latest_reprocessing(info: Info, subject_id: UUID) -> Reprocessing | None:
    return await latest(info, Reprocessing, "subject_id", subject_id)

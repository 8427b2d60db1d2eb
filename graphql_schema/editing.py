"""Corrections to a document's names, its patent record and its limitations."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, TypeVar, TypeVarTuple

import strawberry

from actors import editing, spending
from domain.errors import Refusal
from domain.kinds import DocumentKind
from domain.patents.record import Field
from graphql_schema.base import Day, Id, Version, parse_id, resolver
from graphql_schema.claims import Claim
from graphql_schema.context import Info
from graphql_schema.documents import Document, DocumentPayload, document_payload
from graphql_schema.errors import UserError
from storage import models
from storage.ledger import Change

Row = TypeVar("Row", bound=models.Entity)
Made = TypeVar("Made")
Arguments = TypeVarTuple("Arguments")


async def edit(
    info: Info,
    model: type[Row],
    id_: str,
    version: int | None,
    command: Callable[[Change, Row, *Arguments], Awaitable[Made]],
    *arguments: *Arguments,
) -> tuple[Made | None, list[UserError]]:
    """Runs a reviewer's command on an entity, and gives what it returns or why it was turned down."""
    context = info.context
    transaction = editing.editing(context.services, context.principal, model, parse_id(id_), version)
    try:
        async with transaction as (change, row):
            made = await command(change, row, *arguments)
    except Refusal as refusal:
        return None, [UserError.of(refusal)]
    return made, []


def _unless_left_out(description: str) -> Any:
    return strawberry.field(description=description, default=strawberry.UNSET)


@strawberry.input(description="What is left out stays as it is. Null gives back what the patent record says.")
class DocumentChanges:
    short_name: str | None = _unless_left_out("What its cites call it.")
    exhibit: str | None = _unless_left_out("Such as 1003.")
    date: Day | None = _unless_left_out("When it was published.")
    kind: DocumentKind | None = _unless_left_out("One that becomes a PATENT is given its record.")


@strawberry.type(description="The result of splitting or merging limitations.")
class ClaimPayload:
    claim: Claim | None = strawberry.field(description="With its limitations as they now are.")
    errors: list[UserError] = strawberry.field(description="Empty on success.")


@strawberry.type
class Mutation:
    @resolver("Sets what a document's cites use, or its kind. Needs REVIEWER.")
    async def edit_document(
        self,
        info: Info,
        id: Id,
        changes: Annotated[DocumentChanges, strawberry.argument("Those to make.")],
        expected_version: Version = None,
    ) -> DocumentPayload:
        given = {name: value for name, value in vars(changes).items() if value is not strawberry.UNSET}
        named = {"dated" if name == "date" else name: value for name, value in given.items()}
        context = info.context
        return await document_payload(
            editing.edit_document(context.services, context.principal, parse_id(id), named, expected_version)
        )

    @resolver(
        "Says whether a document is designated material, whatever its legends. That goes to no outside model "
        "unless its corpus has `designatedToOutsideModels`. Needs MANAGER."
    )
    async def designate_document(
        self,
        info: Info,
        id: Id,
        reason: Annotated[str, strawberry.argument("Why. It goes into the audit trail.")],
        designated: Annotated[
            bool | None, strawberry.argument("Null leaves it to its legends again.")
        ] = True,
    ) -> DocumentPayload:
        context = info.context
        return await document_payload(
            spending.designate(context.services, context.principal, parse_id(id), designated, reason)
        )

    @resolver("Corrects a field of a patent's record. That outlasts reprocessing. Needs REVIEWER.")
    async def correct_patent(
        self,
        info: Info,
        id: Annotated[strawberry.ID, strawberry.argument("The document's.")],
        field: Annotated[Field, strawberry.argument("Which.")],
        reason: Annotated[str, strawberry.argument("Why. It goes into the audit trail.")],
        values: Annotated[
            list[str] | None,
            strawberry.argument("All that the field should hold. Null takes a correction back."),
        ] = None,
        expected_version: Version = None,
    ) -> DocumentPayload:
        correction = field, values, reason
        row, errors = await edit(info, models.Document, id, expected_version, editing.correct, *correction)
        return DocumentPayload(document=Document.of(row) if row else None, errors=errors)

    @resolver("Cuts a limitation in two. The first part keeps its id and its evidence. Needs REVIEWER.")
    async def split_limitation(
        self,
        info: Info,
        id: Id,
        at: Annotated[int, strawberry.argument("An offset in its `text`, between two words.")],
    ) -> ClaimPayload:
        text = await editing.text_around(parse_id(id))
        row, errors = await edit(info, models.Limitation, id, None, editing.split, text, at)
        return ClaimPayload(claim=Claim.of(row) if row else None, errors=errors)

    @resolver("Joins the next limitation to this one, with its evidence. Needs REVIEWER.")
    async def merge_limitation(self, info: Info, id: Id) -> ClaimPayload:
        text = await editing.text_around(parse_id(id))
        row, errors = await edit(info, models.Limitation, id, None, editing.merge, text)
        return ClaimPayload(claim=Claim.of(row) if row else None, errors=errors)

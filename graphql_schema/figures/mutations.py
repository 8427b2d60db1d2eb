"""The mutations by which a reviewer corrects images and descriptions, and edits figures."""

from __future__ import annotations

from typing import Annotated

import strawberry

from actors.review import figure_edits
from domain.figures.images import DiagramType
from domain.review.actions import Action
from graphql_schema.audit.actions import Reason, TransitionPayload, action_mutation, perform_action
from graphql_schema.core.context import Info
from graphql_schema.core.views import ExpectedVersion, Id, IdempotencyKey, parse_id, resolver
from graphql_schema.documents.types import DocumentPayload, document_payload
from graphql_schema.figures.edits import FigureInput

DocumentId = Annotated[strawberry.ID, strawberry.argument("The document's id.")]


@strawberry.type
class ImageMutations:
    ignore_image = action_mutation(Action.IGNORE, "Leaves an image out of the evidence. It stays in lineage.")
    restore_image = action_mutation(
        Action.RESTORE, "Restores an ignored image, which is then checked for duplicates and described."
    )
    unlink_image = action_mutation(
        Action.UNLINK,
        "Permanently separates a duplicate image from its diagram, and gives it a diagram of its own.",
    )
    promote_image = action_mutation(
        Action.PROMOTE, "Makes a duplicate image the canonical image of its diagram."
    )


@strawberry.type
class CorrectionMutations:
    @resolver("Sets an image's class, overriding the rules. A DECORATIVE image is ignored. Needs REVIEWER.")
    async def reclassify_image(
        self,
        info: Info,
        id: Id,
        type: Annotated[DiagramType, strawberry.argument("The image's new class.")],
        reason: Reason,
        expected_version: ExpectedVersion = None,
        idempotency_key: IdempotencyKey = None,
    ) -> TransitionPayload:
        options = {"to": type, "review_critical": info.context.services.review_critical}
        return await perform_action(
            info, Action.RECLASSIFY, id, reason, expected_version, idempotency_key, **options
        )

    @resolver("Replaces a diagram's current description with a new version, marked HUMAN. Needs REVIEWER.")
    async def edit_description(
        self,
        info: Info,
        id: Id,
        text: Annotated[
            str, strawberry.argument("The new description: what the figure shows in any document.")
        ],
        reason: Reason,
        expected_version: ExpectedVersion = None,
        idempotency_key: IdempotencyKey = None,
    ) -> TransitionPayload:
        return await perform_action(
            info, Action.EDIT, id, reason, expected_version, idempotency_key, text=text
        )

    @resolver(
        "Replaces some images of a page with other figures: to redraw, split, join, add or label them. "
        "The new images are checked for duplicates and described, and the replaced ones are archived. The "
        "page keeps its figures when the document is reprocessed. Needs REVIEWER."
    )
    async def edit_figures(
        self,
        info: Info,
        id: DocumentId,
        page: Annotated[int, strawberry.argument("The page's position in the file, from 1.")],
        reason: Reason,
        replace: Annotated[
            list[strawberry.ID] | None, strawberry.argument("The ids of the images to take off the page.")
        ] = None,
        figures: Annotated[list[FigureInput] | None, strawberry.argument("The figures to put on it.")] = None,
    ) -> DocumentPayload:
        replaced, wanted = (
            [parse_id(each) for each in replace or ()],
            [each.wanted() for each in figures or ()],
        )
        return await document_payload(
            figure_edits.edit_figures(*info.context.caller, parse_id(id), page, replaced, wanted, reason)
        )

    @resolver("Gives a page the figures that it had before its last edit that is in force. Needs REVIEWER.")
    async def undo_figure_edit(
        self,
        info: Info,
        id: DocumentId,
        edit_id: Annotated[strawberry.ID, strawberry.argument("The edit's id, from `figureEdits`.")],
        reason: Reason,
    ) -> DocumentPayload:
        return await document_payload(
            figure_edits.undo_edit(*info.context.caller, parse_id(id), parse_id(edit_id), reason)
        )

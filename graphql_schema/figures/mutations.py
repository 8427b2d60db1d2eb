"""The mutations by which a reviewer corrects images and descriptions."""

from __future__ import annotations

from typing import Annotated

import strawberry

from domain.figures.images import DiagramType
from domain.review.actions import Action
from graphql_schema.audit.actions import Reason, TransitionPayload, action_mutation, perform_action
from graphql_schema.core.context import Info
from graphql_schema.core.views import ExpectedVersion, Id, IdempotencyKey, resolver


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

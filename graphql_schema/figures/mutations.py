"""The mutations for images and diagrams."""

from __future__ import annotations

from typing import Annotated

import strawberry

from domain.figures.images import DiagramType
from domain.review.actions import Action
from graphql_schema.audit.actions import Reason, TransitionPayload, action_mutation, perform_action
from graphql_schema.core.context import Info
from graphql_schema.core.views import Id, IdempotencyKey, Version, resolver


@strawberry.type
class ImageMutations:
    ignore_image = action_mutation(Action.IGNORE, "Leaves an image out of the evidence. It stays in lineage.")
    restore_image = action_mutation(
        Action.RESTORE, "Brings an ignored image back, to be checked and described."
    )
    unlink_image = action_mutation(
        Action.UNLINK, "Parts a duplicate from its diagram for good, and gives it its own."
    )
    promote_image = action_mutation(Action.PROMOTE, "Makes a duplicate its diagram's canonical image.")


@strawberry.type
class CorrectionMutations:
    @resolver("Sets an image's class, over the rules. A DECORATIVE one is ignored. Needs REVIEWER.")
    async def reclassify_image(
        self,
        info: Info,
        id: Id,
        type: Annotated[DiagramType, strawberry.argument("Its class.")],
        reason: Reason,
        expected_version: Version = None,
        idempotency_key: IdempotencyKey = None,
    ) -> TransitionPayload:
        how = {"to": type, "review_critical": info.context.services.review_critical}
        return await perform_action(
            info, Action.RECLASSIFY, id, reason, expected_version, idempotency_key, **how
        )

    @resolver("Replaces a diagram's current description with a new version, marked HUMAN. Needs REVIEWER.")
    async def edit_description(
        self,
        info: Info,
        id: Id,
        text: Annotated[str, strawberry.argument("What the figure shows, wherever it appears.")],
        reason: Reason,
        expected_version: Version = None,
        idempotency_key: IdempotencyKey = None,
    ) -> TransitionPayload:
        return await perform_action(
            info, Action.EDIT, id, reason, expected_version, idempotency_key, text=text
        )

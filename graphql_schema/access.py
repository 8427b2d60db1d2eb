"""The caller's own access, and the log of changes to everyone's."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import aclosing
from datetime import datetime

import strawberry

from domain.access import Principal, Role
from domain.access_log import LOG_ID, AccessChange
from domain.errors import ErrorCode, Refusal
from graphql_schema import filters
from graphql_schema.base import View, column, resolver, stream
from graphql_schema.connections import After, Connection, First, listing, page
from graphql_schema.context import Info
from graphql_schema.enums import expose
from storage import models

expose(
    AccessChange,
    "A change in who may use the store.",
    TOKEN_CREATED="A token was made. Its roles follow as entries of their own, unless it is an ADMIN's.",
    TOKEN_REVOKED="A token was revoked.",
    ROLE_GRANTED="A token was given a role in a corpus, in place of any that it had.",
    ROLE_REVOKED="A token's role in a corpus was taken away.",
    ADMIN_TOKEN_SET="A server started with a new LEADLINE_ADMIN_TOKEN.",
    ADMIN_TOKEN_UNSET="A server started without LEADLINE_ADMIN_TOKEN, after one that had it.",
)


@strawberry.type(description="A token's role in one corpus.")
class Grant:
    corpus: str = strawberry.field(description="The corpus's name.")
    role: Role = strawberry.field(description="What the token may do there.")


@strawberry.type(description="The holder of the token.")
class Viewer:
    name: str = strawberry.field(description="How the audit trail names them.")
    admin: bool = strawberry.field(description="Whether the token spans all corpora.")
    grants: list[Grant] = strawberry.field(description="Its roles, by corpus. Empty for an ADMIN.")

    @classmethod
    def of(cls, principal: Principal) -> Viewer:
        grants = [Grant(corpus=corpus, role=role) for corpus, role in sorted(principal.roles.items())]
        return cls(name=principal.name, admin=principal.admin, grants=grants)


@strawberry.type(description="An entry of the access log.")
class AccessEvent(View):
    model = models.AccessEvent
    row: strawberry.Private[models.AccessEvent]

    at: datetime = column("When.")
    change: AccessChange = column("What happened.")
    token: str = column("The name of the token that it happened to.")
    corpus: str | None = column("The corpus's name, for a change of role.")
    role: Role | None = column("The role that was given.")
    actor: str | None = column("Who did it. Null for what an upgrade found in a store from before the log.")
    trace_id: str | None = column("Ties it to the request that it goes back to.")
    hash: str = column("Its link in the log's chain. Lodge the last, for `leadline verify --head`.")


@strawberry.type
class Query:
    @resolver("Who is asking.")
    def viewer(self, info: Info) -> Viewer:
        return Viewer.of(info.context.principal)

    @resolver("Every change to tokens and roles, oldest first. Needs ADMIN.")
    async def access_events(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        order_by: filters.ByTime = filters.TimeOrder.OLDEST,
    ) -> Connection[AccessEvent]:
        if not info.context.principal.admin:
            raise Refusal(ErrorCode.FORBIDDEN, "The access log needs the role ADMIN.")
        listed = listing(models.AccessEvent, "log_id", order_by.on("seq"))
        return await page(info, AccessEvent, listed, LOG_ID, first, after)


@strawberry.type
class Subscription:
    @stream(
        "Sends the caller at once, and whenever their roles change. It ends with UNAUTHENTICATED when the "
        "token is revoked, so that a client can clear its screen."
    )
    async def viewer(self, info: Info) -> AsyncGenerator[Viewer, None]:
        sent = None
        async with aclosing(info.context.changes(None)) as changes:
            async for _ in changes:
                if info.context.principal != sent:
                    sent = info.context.principal
                    yield Viewer.of(sent)

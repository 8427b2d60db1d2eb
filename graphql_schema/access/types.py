"""The caller's own access, and the log of changes to everyone's."""

from __future__ import annotations

from datetime import datetime

import strawberry

from domain.access.log import AccessChange
from domain.access.roles import Principal, Role
from graphql_schema.core.views import View, column
from storage import models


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

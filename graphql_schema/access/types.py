"""The types for the caller's own access, and for entries of the access log."""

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
    role: Role = strawberry.field(description="The token's role in that corpus.")


@strawberry.type(description="The caller: the holder of the token that the request was sent with.")
class Viewer:
    name: str = strawberry.field(description="The token's name, which the audit trail records as the actor.")
    admin: bool = strawberry.field(description="Whether the token is an ADMIN, with access to every corpus.")
    grants: list[Grant] = strawberry.field(description="The token's role in each corpus. Empty for an ADMIN.")

    @classmethod
    def of(cls, principal: Principal) -> Viewer:
        grants = [Grant(corpus=corpus, role=role) for corpus, role in sorted(principal.roles.items())]
        return cls(name=principal.name, admin=principal.admin, grants=grants)


@strawberry.type(description="An entry of the access log.")
class AccessEvent(View):
    model = models.AccessEvent
    row: strawberry.Private[models.AccessEvent]

    at: datetime = column("When the change was made.")
    change: AccessChange = column("The kind of change.")
    token: str = column("The name of the token that was affected.")
    corpus: str | None = column("The corpus's name, for a change of role.")
    role: Role | None = column("The role that was granted, if any.")
    actor: str | None = column(
        "Who made the change. Null for entries that an upgrade made for access older than the log."
    )
    trace_id: str | None = column("The trace id of the request that caused the change.")
    hash: str = column(
        "The entry's hash in the log's chain. Keep a copy of the last, for `leadline verify --head`."
    )

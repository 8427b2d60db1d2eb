"""What a resolver can reach."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias
from uuid import UUID

import strawberry
from graphql import GraphQLError

from actors.access.tokens import Session
from actors.runtime.services import Services
from domain.access.roles import Principal, Role
from domain.text.normalisation import check_name
from graphql_schema.core.loaders import Loaders
from graphql_schema.core.quotas import Quotas
from storage.database import retry_during_outage
from storage.models import Chart, Comparison, Corpus, Document, Image, Page, TextBlock

FileOwner = Document | Image | Page | TextBlock | Comparison | Chart


class FileLinks(Protocol):
    def path_of(self, owner: FileOwner) -> str:
        """Return a path that serves the owner's file with no token, while the caller's access lasts."""


@dataclass
class Context:
    """One for each HTTP request or WebSocket. `connection_params` is set only on a WebSocket."""

    services: Services
    session: Session
    links: FileLinks
    quotas: Quotas
    load: Loaders = field(default_factory=Loaders)
    connection_params: dict[str, Any] | None = None

    @property
    def principal(self) -> Principal:
        return self.session.principal

    @property
    def caller(self) -> tuple[Services, Principal]:
        """The first two arguments of every command."""
        return self.services, self.principal

    async def corpus(self, name: str) -> Corpus | None:
        """None for a corpus that does not exist yet, which reads as empty. Only an ADMIN can meet one."""
        self.principal.require(Role.VIEWER, check_name("A corpus's name", name))
        return await Corpus.get_or_none(name=name)

    async def corpus_id(self, name: str) -> UUID | None:
        corpus = await self.corpus(name)
        return corpus.id if corpus else None

    async def require_token(self) -> None:
        if not await self.session.refresh():
            raise GraphQLError("The token has been revoked.", extensions={"code": "UNAUTHENTICATED"})

    async def require_role_still(self, corpus: str) -> None:
        """Refuse unless the caller may still read the corpus, as after waiting for a slow subscriber."""
        if self.session.is_stale:
            await retry_during_outage(self.require_token)
        self.principal.require(Role.VIEWER, corpus)

    async def changes(self, corpus: str | None) -> AsyncGenerator[None, None]:
        """Yield at once, and after changes to a corpus or to access, while the token and its role stand."""
        async with aclosing(self.services.ledger.feed.follow(corpus)) as wakings:
            async for _ in wakings:
                await retry_during_outage(self.require_token)
                if corpus is not None:
                    self.principal.require(Role.VIEWER, corpus)
                yield


Info: TypeAlias = strawberry.Info[Context, None]

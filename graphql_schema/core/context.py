"""The request context, through which a resolver reaches the services, the caller and the loaders."""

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
    """A source of signed, expiring paths to stored files. The HTTP layer implements it."""

    def path_of(self, owner: FileOwner) -> str:
        """Return a signed URL path from which an entity's file can be downloaded without a token.

        It works until it expires, or the caller's access is revoked.
        """


@dataclass
class Context:
    """The state of one HTTP request or WebSocket. `connection_params` is set only on a WebSocket."""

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
        """The services and the principal, which are the first two arguments of every command."""
        return self.services, self.principal

    async def corpus(self, name: str) -> Corpus | None:
        """Return the named corpus, or refuse if the caller may not read it.

        If there is no such corpus, an ADMIN gets None, so that its lists read as empty. Anyone else is
        refused.
        """
        self.principal.require(Role.VIEWER, check_name("A corpus's name", name))
        return await Corpus.get_or_none(name=name)

    async def corpus_id(self, name: str) -> UUID | None:
        """Return the named corpus's id, or None if there is none. Refuse if the caller may not read it."""
        corpus = await self.corpus(name)
        return corpus.id if corpus else None

    async def require_token(self) -> None:
        """Reload the caller's token and roles, and raise UNAUTHENTICATED if the token has been revoked."""
        if not await self.session.refresh():
            raise GraphQLError("The token has been revoked.", extensions={"code": "UNAUTHENTICATED"})

    async def recheck_access(self, corpus: str) -> None:
        """Refuse if the caller has lost access to the corpus, as may happen during a slow subscription."""
        if self.session.is_stale:
            await retry_during_outage(self.require_token)
        self.principal.require(Role.VIEWER, corpus)

    async def changes(self, corpus: str | None) -> AsyncGenerator[None, None]:
        """Yield at once, and then after each change to the corpus or to anyone's access.

        Raise as soon as the token is revoked or loses its role in the corpus.
        """
        async with aclosing(self.services.ledger.feed.follow(corpus)) as wakeups:
            async for _ in wakeups:
                await retry_during_outage(self.require_token)
                if corpus is not None:
                    self.principal.require(Role.VIEWER, corpus)
                yield


Info: TypeAlias = strawberry.Info[Context, None]

"""Finds the documents that an older reader read, and the command that reprocesses them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple
from uuid import UUID

from tortoise.queryset import QuerySet

from actors.reprocessing import start
from actors.runtime.commands import authorise_in_corpus
from actors.runtime.services import Services
from domain.access.roles import Principal
from domain.audit.events import EntityKind
from domain.documents.notices import READER_VERSION
from domain.errors import Refusal
from domain.permissions import ALLOWED_STATES
from domain.review.actions import Action, check_reason
from storage.models import Document

MAX_DOCUMENTS_PER_REQUEST = 500
"""The most documents that one GraphQL request starts to reprocess."""


class Started(NamedTuple):
    """The documents whose reprocessing has started, and the number that are still outdated."""

    document_ids: Sequence[UUID]
    remaining: int


def in_corpus(corpus_id: UUID) -> QuerySet[Document]:
    """Select a corpus's documents whose text comes from an older reader, oldest first."""
    older = Document.filter(corpus_id=corpus_id, reader_version__lt=READER_VERSION)
    return older.filter(content_hash__isnull=False).order_by("seq")


async def reprocess(
    services: Services, principal: Principal, corpus_name: str, reason: str, limit: int | None = None
) -> Started:
    """Start reprocessing up to `limit` of a corpus's outdated documents, each in its own transaction.

    A document that cannot be reprocessed now, because of its state or its figures, is skipped.
    """
    command = await authorise_in_corpus(services, principal, Action.REPROCESS.role, corpus_name)
    reason, outdated = check_reason(reason), in_corpus(command.corpus.id)
    states = ALLOWED_STATES[EntityKind.DOCUMENT][Action.REPROCESS]
    eligible = outdated.filter(state__in=list(states), settled=True)
    started: list[UUID] = []
    for (id_,) in await eligible.values_list("id"):
        if len(started) == limit:
            break
        with suppress(Refusal):
            async with services.ledger.change(command.corpus.id, command.cause) as change:
                if document := await eligible.get_or_none(id=id_):
                    await start.reprocess_document(change, document, reason)
                    started.append(id_)
    return Started(started, await outdated.count())

"""The corpus wall. Every query on a corpus's rows passes through `WallManager`, so no caller can forget it.

The wall fails closed: code that runs outside `seen_by` and `lifted` sees no rows at all. It also hides,
from everyone, the rows that a purge has yet to delete, and those of a draft that is not yet published.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from tortoise.expressions import RawSQL
from tortoise.manager import Manager
from tortoise.queryset import QuerySet

from domain.access.roles import NOBODY, Principal

_BEING_PURGED = RawSQL('(SELECT "purged_id" FROM "purge" WHERE NOT "compacted")')


@dataclass
class Viewer:
    """A holder for the principal (the user) whose corpora a query may see.

    It is mutable because a WebSocket sends its token after the tasks that serve it have started.
    """

    principal: Principal = NOBODY


_viewer: ContextVar[Viewer | None] = ContextVar("viewer", default=None)


@contextmanager
def seen_by(viewer: Viewer) -> Iterator[None]:
    """Limit the block's queries to the corpora that the viewer may see."""
    token = _viewer.set(viewer)
    try:
        yield
    finally:
        _viewer.reset(token)


def lifted() -> AbstractContextManager[None]:
    """Let the block's queries see every corpus.

    This is for work that acts for no user: steps, the command line, and the check of a token.
    """
    return seen_by(Viewer(Principal("leadline", admin=True)))


class DraftKey(NamedTuple):
    """The names of two columns that a table shares with the `draft` table.

    A row is hidden while a draft exists with the same values in both, such as `document_id` and `generation`.
    """

    owner: str
    number: str


class WallManager(Manager):
    """A Tortoise manager that limits each query to the viewer's corpora, and leaves out hidden rows.

    `column` holds a row's corpus id. `document_column`, if given, hides a row while the document that it
    names is being purged. `draft`, if given, hides a row until its draft is published.
    """

    def __init__(
        self, column: str, document_column: str | None = None, draft: DraftKey | None = None
    ) -> None:
        super().__init__()
        self._column, self._document_column, self._draft = column, document_column, draft

    def get_queryset(self) -> QuerySet[Any]:
        principal = (_viewer.get() or Viewer()).principal
        visible = {} if principal.admin else {f"{self._column}__in": list(principal.corpus_ids)}
        rows = super().get_queryset()
        return rows.filter(**visible, **self._unhidden_filters) if visible or self._unhidden_filters else rows

    @cached_property
    def _unhidden_filters(self) -> dict[str, Any]:
        """The filters that leave out hidden rows, built lazily because table names need an open database."""
        filters = {f"{self._document_column}__not_in": _BEING_PURGED} if self._document_column else {}
        if self._draft:
            (owner, number), table = self._draft, self._model._meta.db_table
            drafts = f'(SELECT "{number}" FROM "draft" WHERE "draft"."{owner}" = "{table}"."{owner}")'
            filters[f"{number}__not_in"] = RawSQL(drafts)
        return filters

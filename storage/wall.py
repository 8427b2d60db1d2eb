"""The corpus wall. Every query on a corpus's rows passes through `WallManager`, so no caller can forget it.

The wall fails closed: code that runs outside `seen_by` and `lifted` sees no rows at all.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from tortoise.manager import Manager
from tortoise.queryset import QuerySet

from domain.access import NOBODY, Principal


@dataclass
class Viewer:
    """Mutable, because a WebSocket names its token after the tasks that serve it have started."""

    principal: Principal = NOBODY


_viewer: ContextVar[Viewer | None] = ContextVar("viewer", default=None)


@contextmanager
def seen_by(viewer: Viewer) -> Iterator[None]:
    token = _viewer.set(viewer)
    try:
        yield
    finally:
        _viewer.reset(token)


def lifted() -> AbstractContextManager[None]:
    """For work that acts for no user: actors, the command line, the check of a token."""
    return seen_by(Viewer(Principal("leadline", admin=True)))


class WallManager(Manager):
    def __init__(self, column: str) -> None:
        super().__init__()
        self._column = column

    def get_queryset(self) -> QuerySet[Any]:
        rows = super().get_queryset()
        principal = (_viewer.get() or Viewer()).principal
        return rows if principal.admin else rows.filter(**{f"{self._column}__in": list(principal.corpus_ids)})

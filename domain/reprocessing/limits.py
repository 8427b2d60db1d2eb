"""The limits of reprocessing: its deadlines, and how much of the capacity it may take from new work."""

from datetime import timedelta
from enum import StrEnum
from math import ceil

from domain.audit.events import EntityKind

MAX_WAITING_DOCUMENTS = 10
"""Reprocessing is suspended while more than this many new documents wait to be read."""
MAX_EXTENSION_HOURS = 24 * 30


class Share(StrEnum):
    """A class of work that has its own share of a worker's slots.

    CASCADE is the follow-up work that updates the search index when an entity is reprocessed or withdrawn.
    """

    NEW = "NEW"
    REPROCESSING = "REPROCESSING"
    CASCADE = "CASCADE"


def time_allowed(kind: EntityKind) -> timedelta:
    """Return how long the reprocessing of this kind of entity may take before it is overdue."""
    return timedelta(hours=24 if kind is EntityKind.DOCUMENT else 4)


def slots_for(share: Share, slots: int, *, new_work_waits: bool, new_documents: int) -> int | None:
    """Return how many of a worker's slots this class of work may use, or None for no limit.

    While new work waits, reprocessing gets a fifth of the slots and cascades a tenth, rounded up.
    Reprocessing gets none while `new_documents` exceeds `MAX_WAITING_DOCUMENTS`. A cascade is never
    suspended, because it is what removes an entity from the index.
    """
    if share is Share.REPROCESSING and new_documents > MAX_WAITING_DOCUMENTS:
        return 0
    if share is Share.NEW or not new_work_waits:
        return None
    return ceil(slots / (5 if share is Share.REPROCESSING else 10))

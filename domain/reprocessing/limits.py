"""The limits of reprocessing: its deadlines, and how much of the capacity it may take from new work."""

from datetime import timedelta
from enum import StrEnum
from math import ceil

from domain.audit.events import EntityKind

MOST_NEW_DOCUMENTS = 10
"""While more than this many wait to be read, reprocessing is suspended."""
LONGEST_EXTENSION_HOURS = 24 * 30


class Share(StrEnum):
    NEW = "NEW"
    REPROCESSING = "REPROCESSING"
    CASCADE = "CASCADE"


def time_allowed(kind: EntityKind) -> timedelta:
    return timedelta(hours=24 if kind is EntityKind.DOCUMENT else 4)


def slots_for(share: Share, slots: int, *, new_work_waits: bool, new_documents: int) -> int | None:
    """None is no limit. A cascade is never suspended: it is what takes an entity out of the index."""
    if share is Share.REPROCESSING and new_documents > MOST_NEW_DOCUMENTS:
        return 0
    if share is Share.NEW or not new_work_waits:
        return None
    return ceil(slots / (5 if share is Share.REPROCESSING else 10))

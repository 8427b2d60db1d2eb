"""The states of an image and of a description, and their transitions."""

from enum import StrEnum

from domain.audit.events import EntityKind
from domain.state_machine import ANYONE, AUTOMATIC, MANUAL, PERSON, define_machine


class ImageState(StrEnum):
    IMAGE_EXTRACTED = "IMAGE_EXTRACTED"
    HASHED = "HASHED"
    DUPLICATE_CHECKED = "DUPLICATE_CHECKED"
    DUPLICATE_LINKED = "DUPLICATE_LINKED"
    UNIQUE = "UNIQUE"
    IGNORED = "IGNORED"
    NEEDS_INTERPRETATION = "NEEDS_INTERPRETATION"
    INTERPRETED = "INTERPRETED"
    NEEDS_HITL = "NEEDS_HITL"
    CANONICALIZED = "CANONICALIZED"
    REPROCESSING = "REPROCESSING"
    READY = "READY"
    BLOCKED = "BLOCKED"
    FAILED = "FAILED"


class DescriptionState(StrEnum):
    DRAFT = "DRAFT"
    READY = "READY"
    REPROCESSING = "REPROCESSING"
    BLOCKED = "BLOCKED"
    FAILED = "FAILED"
    ARCHIVED = "ARCHIVED"


# A short alias keeps each transition on one line.
_I = ImageState

IN_FLIGHT = {
    _I.IMAGE_EXTRACTED,
    _I.HASHED,
    _I.DUPLICATE_CHECKED,
    _I.UNIQUE,
    _I.NEEDS_INTERPRETATION,
    _I.INTERPRETED,
    _I.CANONICALIZED,
    _I.REPROCESSING,
}
"""The states from which an image advances without a person."""

IMAGE = define_machine(
    EntityKind.IMAGE,
    _I.IMAGE_EXTRACTED,
    ({_I.IMAGE_EXTRACTED}, {_I.HASHED}, AUTOMATIC),
    ({_I.HASHED}, {_I.DUPLICATE_CHECKED}, AUTOMATIC),
    ({_I.DUPLICATE_CHECKED}, {_I.DUPLICATE_LINKED, _I.UNIQUE, _I.BLOCKED}, AUTOMATIC),
    ({_I.BLOCKED}, {_I.DUPLICATE_LINKED}, PERSON),
    ({_I.BLOCKED}, {_I.HASHED}, ANYONE),  # rejected, or the candidate is gone: check again
    ({_I.DUPLICATE_LINKED}, {_I.UNIQUE}, ANYONE),  # unlinked, or promoted to canonical
    ({_I.READY}, {_I.DUPLICATE_LINKED}, PERSON),  # replaced as canonical
    ({_I.UNIQUE}, {_I.NEEDS_INTERPRETATION}, AUTOMATIC),
    ({_I.NEEDS_INTERPRETATION}, {_I.INTERPRETED}, AUTOMATIC),
    ({_I.INTERPRETED}, {_I.CANONICALIZED, _I.NEEDS_HITL}, AUTOMATIC),
    ({_I.NEEDS_HITL}, {_I.CANONICALIZED}, PERSON),
    ({_I.CANONICALIZED}, {_I.READY}, AUTOMATIC),
    (set(_I), {_I.IGNORED, _I.FAILED}, ANYONE),
    ({_I.IGNORED}, {_I.HASHED}, PERSON),  # restored
    ({_I.FAILED}, {_I.IMAGE_EXTRACTED, _I.HASHED, _I.UNIQUE}, MANUAL),  # a retry
    ({_I.FAILED}, {_I.READY, _I.DUPLICATE_LINKED}, MANUAL),  # a retry, after a rollback
    ({_I.READY}, {_I.NEEDS_INTERPRETATION}, MANUAL | AUTOMATIC),  # its description is purged or withdrawn
    ({_I.READY, _I.CANONICALIZED, _I.DUPLICATE_LINKED, _I.BLOCKED, _I.IGNORED}, {_I.REPROCESSING}, PERSON),
    ({_I.REPROCESSING}, {_I.READY, _I.BLOCKED, _I.NEEDS_HITL, _I.DUPLICATE_LINKED}, AUTOMATIC),
)

DESCRIPTION = define_machine(
    EntityKind.DESCRIPTION,
    DescriptionState.DRAFT,
    ({DescriptionState.DRAFT}, {DescriptionState.READY}, ANYONE),
    ({DescriptionState.READY}, {DescriptionState.REPROCESSING}, MANUAL),
    ({DescriptionState.REPROCESSING}, {DescriptionState.READY, DescriptionState.BLOCKED}, AUTOMATIC),
    ({DescriptionState.REPROCESSING}, {DescriptionState.FAILED}, ANYONE),
    # The new version is rejected, or has become unnecessary.
    ({DescriptionState.BLOCKED}, {DescriptionState.READY}, ANYONE),
    ({DescriptionState.FAILED}, {DescriptionState.READY}, MANUAL),  # a retry
    (set(DescriptionState) - {DescriptionState.REPROCESSING}, {DescriptionState.ARCHIVED}, AUTOMATIC),
)

"""The states of a document and of a job, and their transitions."""

from enum import StrEnum

from domain.audit.events import EntityKind, Trigger
from domain.state_machine import ANYONE, AUTOMATIC, MANUAL, PERSON, define_machine


class DocumentState(StrEnum):
    INGESTED = "INGESTED"
    NORMALIZED = "NORMALIZED"
    TEXT_EXTRACTED = "TEXT_EXTRACTED"
    IMAGES_EXTRACTED = "IMAGES_EXTRACTED"
    PARTIALLY_PROCESSED = "PARTIALLY_PROCESSED"
    READY = "READY"
    BLOCKED = "BLOCKED"
    FAILED = "FAILED"
    REPROCESSING = "REPROCESSING"


class JobStatus(StrEnum):
    PENDING = "PENDING"
    PROCESSING = "PROCESSING"
    COMPLETED = "COMPLETED"
    PARTIAL_SUCCESS = "PARTIAL_SUCCESS"
    FAILED = "FAILED"


_D = DocumentState
READING = {_D.INGESTED, _D.NORMALIZED, _D.TEXT_EXTRACTED}
"""A document whose images are not yet known."""
OUTCOMES = {_D.IMAGES_EXTRACTED, _D.PARTIALLY_PROCESSED, _D.READY, _D.BLOCKED}
"""The states that the completion rules choose between. Any may follow any other."""

DOCUMENT = define_machine(
    EntityKind.DOCUMENT,
    _D.INGESTED,
    ({_D.INGESTED}, {_D.NORMALIZED}, AUTOMATIC),
    ({_D.NORMALIZED}, {_D.TEXT_EXTRACTED}, AUTOMATIC),
    ({_D.TEXT_EXTRACTED}, {_D.IMAGES_EXTRACTED}, AUTOMATIC),
    (OUTCOMES, OUTCOMES, AUTOMATIC),
    (OUTCOMES, {_D.READY}, MANUAL),  # a manager's override
    (set(_D), {_D.FAILED}, ANYONE),
    ({_D.FAILED}, READING | OUTCOMES, MANUAL),  # a retry resumes the failed step
    ({_D.FAILED}, {_D.INGESTED}, {Trigger.EXTERNAL}),  # a URL that could not be fetched is sent again
    ({_D.READY, _D.BLOCKED}, {_D.REPROCESSING}, PERSON),
    ({_D.REPROCESSING}, {_D.READY, _D.BLOCKED}, AUTOMATIC),
)

JOB_ENDINGS = {JobStatus.COMPLETED, JobStatus.PARTIAL_SUCCESS, JobStatus.FAILED}

JOB = define_machine(
    EntityKind.JOB,
    JobStatus.PENDING,
    ({JobStatus.PENDING}, {JobStatus.PROCESSING}, AUTOMATIC),
    ({JobStatus.PROCESSING}, JOB_ENDINGS, AUTOMATIC),
)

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


READING_STATES = {DocumentState.INGESTED, DocumentState.NORMALIZED, DocumentState.TEXT_EXTRACTED}
"""The states of a document that is still being read, and whose images are not yet known."""
OUTCOME_STATES = {
    DocumentState.IMAGES_EXTRACTED,
    DocumentState.PARTIALLY_PROCESSED,
    DocumentState.READY,
    DocumentState.BLOCKED,
}
"""The states that the completion rules choose between. Any may follow any other."""

DOCUMENT = define_machine(
    EntityKind.DOCUMENT,
    DocumentState.INGESTED,
    ({DocumentState.INGESTED}, {DocumentState.NORMALIZED}, AUTOMATIC),
    ({DocumentState.NORMALIZED}, {DocumentState.TEXT_EXTRACTED}, AUTOMATIC),
    ({DocumentState.TEXT_EXTRACTED}, {DocumentState.IMAGES_EXTRACTED}, AUTOMATIC),
    (OUTCOME_STATES, OUTCOME_STATES, AUTOMATIC),
    (OUTCOME_STATES, {DocumentState.READY}, MANUAL),  # a manager's override
    (set(DocumentState), {DocumentState.FAILED}, ANYONE),
    ({DocumentState.FAILED}, READING_STATES | OUTCOME_STATES, MANUAL),  # a retry resumes the failed step
    # A URL that could not be fetched is submitted again.
    ({DocumentState.FAILED}, {DocumentState.INGESTED}, {Trigger.EXTERNAL}),
    ({DocumentState.READY, DocumentState.BLOCKED}, {DocumentState.REPROCESSING}, PERSON),
    ({DocumentState.REPROCESSING}, {DocumentState.READY, DocumentState.BLOCKED}, AUTOMATIC),
)

FINAL_JOB_STATUSES = {JobStatus.COMPLETED, JobStatus.PARTIAL_SUCCESS, JobStatus.FAILED}

JOB = define_machine(
    EntityKind.JOB,
    JobStatus.PENDING,
    ({JobStatus.PENDING}, {JobStatus.PROCESSING}, AUTOMATIC),
    ({JobStatus.PROCESSING}, FINAL_JOB_STATUSES, AUTOMATIC),
)

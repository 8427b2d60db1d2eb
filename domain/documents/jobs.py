"""The limits on uploads, and the rules that derive a job's status from the states of its documents."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple, Self

from domain.documents.states import FINAL_JOB_STATUSES, DocumentState, JobStatus
from domain.errors import BadInput

MAX_BATCH_FILES = 100
MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 500 * MEGABYTE
MAX_PAGES = 20_000
# These cover all the files inside one submitted file, at every depth.
MAX_ATTACHED_FILES = 2_000
MAX_ATTACHED_BYTES = 4_000 * MEGABYTE
MAX_ATTACHMENT_DEPTH = 5
MAX_ERROR_LENGTH = 1000


class JobType(StrEnum):
    SINGLE = "SINGLE"
    BATCH = "BATCH"


class ProcessingStatus(StrEnum):
    """A document's coarse status within its job, derived from its pipeline state."""

    PENDING = "PENDING"
    PROCESSING = "PROCESSING"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"


def processing_status(state: DocumentState, settled: bool) -> ProcessingStatus:
    """Return a document's coarse status within its job.

    A settled document that has not failed is COMPLETED, even if it waits for a person.
    """
    if state is DocumentState.FAILED:
        return ProcessingStatus.FAILED
    if state is DocumentState.INGESTED:
        return ProcessingStatus.PENDING
    return ProcessingStatus.COMPLETED if settled else ProcessingStatus.PROCESSING


def job_status(*, total: int, pending: int, processed: int, failed: int) -> JobStatus:
    """Return the status that a job should have, given the counts of its documents."""
    if total and pending == total:
        return JobStatus.PENDING
    if processed + failed < total:
        return JobStatus.PROCESSING
    if not failed:
        return JobStatus.COMPLETED
    return JobStatus.PARTIAL_SUCCESS if processed else JobStatus.FAILED


def file_size_error(size: int, limit: int) -> BadInput | None:
    """Return the error for a file that is empty or larger than `limit` bytes, or else None."""
    if size == 0:
        return BadInput("is empty", "Copy or download it again.")
    if size > limit:
        return BadInput(
            f"is too large: {size / MEGABYTE:,.1f} MB, over the limit of {limit / MEGABYTE:g} MB",
            "Split it into smaller files.",
        )
    return None


def check_page_count(pages: int) -> int:
    """Return the page count, or raise `BadInput` if it is over the limit."""
    if pages > MAX_PAGES:
        raise BadInput(
            f"has {pages:,} pages, over the limit of {MAX_PAGES:,}", "Split it into smaller files."
        )
    return pages


class JobTally(NamedTuple):
    """The counts of a job's documents. Only a settled document counts as processed or failed."""

    total: int
    pending: int
    processed: int
    failed: int

    @classmethod
    def of(cls, documents: Iterable[tuple[DocumentState, bool]]) -> Self:
        """Count documents, each given as its state and whether it is settled."""
        counts = Counter((processing_status(state, settled), settled) for state, settled in documents)
        return cls(
            total=counts.total(),
            pending=counts[ProcessingStatus.PENDING, False],
            processed=counts[ProcessingStatus.COMPLETED, True],
            failed=counts[ProcessingStatus.FAILED, True],
        )


def job_transitions(current: JobStatus, tally: JobTally) -> list[JobStatus]:
    """Return the statuses that a job must move through, in order, to match the counts of its documents.

    A job always passes through PROCESSING before it ends. A job that has ended never changes again.
    """
    if current in FINAL_JOB_STATUSES:
        return []
    target = job_status(**tally._asdict())
    starts = current is JobStatus.PENDING and target is not JobStatus.PENDING
    return ([JobStatus.PROCESSING] if starts else []) + ([target] if target in FINAL_JOB_STATUSES else [])

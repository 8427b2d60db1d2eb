"""The limits of a batch, and the statuses that are derived from its documents."""

from enum import StrEnum

from domain.errors import BadInput
from domain.states import DocumentState, JobStatus

LARGEST_BATCH = 100
MEGABYTE = 1024 * 1024
LARGEST_FILE = 500 * MEGABYTE
MOST_PAGES = 20_000
LONGEST_ERROR = 1000


class JobType(StrEnum):
    SINGLE = "SINGLE"
    BATCH = "BATCH"


class ProcessingStatus(StrEnum):
    PENDING = "PENDING"
    PROCESSING = "PROCESSING"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"


def processing_status(state: DocumentState, settled: bool) -> ProcessingStatus:
    if state is DocumentState.FAILED:
        return ProcessingStatus.FAILED
    if state is DocumentState.INGESTED:
        return ProcessingStatus.PENDING
    return ProcessingStatus.COMPLETED if settled else ProcessingStatus.PROCESSING


def job_status(*, total: int, pending: int, processed: int, failed: int) -> JobStatus:
    if total and pending == total:
        return JobStatus.PENDING
    if processed + failed < total:
        return JobStatus.PROCESSING
    if not failed:
        return JobStatus.COMPLETED
    return JobStatus.PARTIAL_SUCCESS if processed else JobStatus.FAILED


def size_fault(size: int, limit: int) -> BadInput | None:
    """Why a file of this size is not taken in, if it is not."""
    if size == 0:
        return BadInput("is empty", "Copy or download it again.")
    if size > limit:
        return BadInput(
            f"is too large: {size / MEGABYTE:,.1f} MB, over the limit of {limit / MEGABYTE:g} MB",
            "Split it into smaller files.",
        )
    return None


def check_page_count(pages: int) -> int:
    if pages > MOST_PAGES:
        raise BadInput(
            f"has {pages:,} pages, over the limit of {MOST_PAGES:,}", "Split it into smaller files."
        )
    return pages

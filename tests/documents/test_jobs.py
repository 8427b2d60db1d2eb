import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from domain.documents.jobs import (
    MAX_FILE_BYTES,
    JobTally,
    file_size_error,
    job_status,
    job_transitions,
    processing_status,
)
from domain.documents.states import DocumentState, JobStatus

counts = st.integers(0, 3)


@given(counts, counts, counts, counts)
def test_a_job_ends_when_all_its_documents_have(pending, working, processed, failed):
    total = pending + working + processed + failed
    assume(total)
    status = job_status(total=total, pending=pending, processed=processed, failed=failed)
    ended = not pending and not working
    assert (status is JobStatus.PENDING) == (pending == total)
    assert (status is JobStatus.COMPLETED) == (processed == total)
    assert (status is JobStatus.FAILED) == (failed == total)
    assert (status is JobStatus.PARTIAL_SUCCESS) == (ended and processed > 0 and failed > 0)


@pytest.mark.parametrize(
    ("state", "settled", "status"),
    [
        ("INGESTED", False, "PENDING"),
        ("READY", False, "PROCESSING"),
        ("BLOCKED", True, "COMPLETED"),
        ("FAILED", True, "FAILED"),
    ],
)
def test_processing_status(state, settled, status):
    assert processing_status(DocumentState(state), settled) == status


def test_the_largest_file_is_exactly_500_mb():
    assert file_size_error(524_288_000, MAX_FILE_BYTES) is None
    assert "over the limit of 500 MB" in file_size_error(524_288_001, MAX_FILE_BYTES).cause


@pytest.mark.parametrize(
    ("status", "documents", "transitions"),
    [
        ("PENDING", [("INGESTED", False)], []),
        ("PENDING", [("INGESTED", False), ("NORMALIZED", False)], ["PROCESSING"]),
        ("PENDING", [("FAILED", True)], ["PROCESSING", "FAILED"]),
        ("PROCESSING", [("FAILED", False)], []),
        ("PROCESSING", [("BLOCKED", True), ("FAILED", True)], ["PARTIAL_SUCCESS"]),
        ("FAILED", [("READY", True)], []),
    ],
)
def test_a_job_never_skips_processing_and_never_reopens(status, documents, transitions):
    tally = JobTally.of((DocumentState(state), settled) for state, settled in documents)
    assert job_transitions(JobStatus(status), tally) == transitions

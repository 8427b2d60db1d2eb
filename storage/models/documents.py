"""Documents, what is read out of them, and the jobs that brought them."""

from typing import Any
from uuid import UUID

from tortoise import fields

from domain import states
from domain.audit import EntityKind
from domain.content import ContentType
from domain.kinds import DocumentKind
from domain.sources import SourceName
from domain.text import LONGEST_FILENAME
from domain.urls import without_keys
from domain.work import Step
from storage.models.base import Stateful, Walled, belongs_to, choice, optional_choice, sha256


class Job(Stateful):
    entity_kind = EntityKind.JOB
    machine = states.JOB

    state = choice(states.JobStatus)
    submitted_by = fields.TextField()
    total_documents = fields.IntField(default=0)
    documents_processed = fields.IntField(default=0)
    documents_failed = fields.IntField(default=0)
    completed_at = fields.DatetimeField(null=True)

    class Meta:
        indexes = (("corpus_id", "seq"),)


class Document(Stateful):
    entity_kind = EntityKind.DOCUMENT
    machine = states.DOCUMENT
    purged_by = "id"

    job: Job = belongs_to("Job")
    job_id: UUID
    filename = fields.CharField(max_length=LONGEST_FILENAME)
    # To match and sort by: SQLite knows the case of ASCII letters only.
    folded_name = fields.TextField()
    # The hash of its bytes; of name and size for a file that was not kept; of its URL until it is fetched.
    identity: str = sha256()
    blob: str | None = sha256(null=True)
    # The PDF that is read in its place: its scans as pages, or its unlocked copy.
    normalized_blob: str | None = sha256(null=True)
    file_size_bytes = fields.BigIntField()
    # Whole, with any key, so that a retry can fetch it. Show `shown_url` instead.
    source_url = fields.CharField(max_length=2000, null=True)
    # As its server named it.
    charset = fields.TextField(null=True)
    content_type = optional_choice(ContentType)
    content_hash: str | None = sha256(null=True)
    duplicate_of_id = fields.UUIDField(null=True)
    kind = optional_choice(DocumentKind)
    title = fields.TextField(null=True)
    # What its cites use. A patent's come from its record, but for those that are named in `edited`.
    short_name = fields.TextField(null=True)
    exhibit = fields.TextField(null=True)
    dated = fields.DateField(null=True)
    edited: list[str] = fields.JSONField(default=list)
    # By field of the patent record: the `values` that a person gave, `by` whom and `at` what time.
    corrections: dict[str, dict[str, Any]] = fields.JSONField(default=dict)
    # The labels in its own list of figures, and those of them that were not found.
    listed_figures: list[str] = fields.JSONField(default=list)
    missing_figures: list[str] = fields.JSONField(default=list)

    state = choice(states.DocumentState)
    state_reason = fields.TextField(null=True)
    generation = fields.IntField(default=1)
    # The highest there has been. A rollback lowers `generation`, and its numbers are not used again.
    generations = fields.IntField(default=1)
    settled = fields.BooleanField(default=False)
    busy_since = fields.DatetimeField(null=True)
    # The `by`, `reason`, `at` and `completion` of a manager's word that it is READY.
    override: dict[str, Any] | None = fields.JSONField(null=True)
    completion = fields.FloatField(default=0)
    page_count = fields.IntField(null=True)
    pages_read = fields.IntField(default=0)
    chunk_count = fields.IntField(null=True)
    error_message = fields.TextField(null=True)
    locked = fields.BooleanField(default=False)
    legends: list[str] = fields.JSONField(default=list)
    # The first legend found anywhere in it, in any generation; and the last generation that was searched.
    found_legend = fields.TextField(null=True)
    screened_generation = fields.IntField(default=0, db_default=0)
    # A manager's word on whether it is designated, which outranks its legends.
    designated = fields.BooleanField(null=True)
    failed_step = optional_choice(Step)
    # While it is FAILED: what a retry returns it to.
    earlier_state = optional_choice(states.DocumentState)
    processing_started_at = fields.DatetimeField(null=True)
    processing_completed_at = fields.DatetimeField(null=True)

    class Meta:
        unique_together = (("corpus", "identity"),)
        indexes = (("corpus_id", "seq"), ("corpus_id", "state"), ("corpus_id", "content_hash"))

    @staticmethod
    def named(filename: str) -> dict[str, Any]:
        return {"filename": filename, "folded_name": filename.casefold()}

    @property
    def source(self) -> SourceName:
        return SourceName(self.short_name or self.filename, self.exhibit, self.dated)

    @property
    def shown_url(self) -> str | None:
        """The URL that it came from, without the parts that may hold a key."""
        return without_keys(self.source_url) if self.source_url else None

    @property
    def legend(self) -> str | None:
        return self.found_legend or next(iter(self.legends), None)

    @property
    def is_designated(self) -> bool:
        return self.legend is not None if self.designated is None else self.designated

    def as_owner(self) -> dict[str, Any]:
        """The columns that tie a derived row to this generation of the document."""
        return {"corpus_id": self.corpus_id, "document_id": self.id, "generation": self.generation}


class JobFile(Walled):
    id = fields.UUIDField(primary_key=True)
    job: Job = belongs_to("Job")
    job_id: UUID
    document: Document = belongs_to("Document")
    document_id: UUID
    position = fields.IntField()
    filename = fields.CharField(max_length=LONGEST_FILENAME)
    duplicate = fields.BooleanField()


class Derived(Walled):
    """Read out of one generation of a document. Earlier generations stay, so old citations resolve."""

    purged_by = "document_id"

    id = fields.UUIDField(primary_key=True)
    document: Document = belongs_to("Document")
    document_id: UUID
    generation = fields.IntField()

    class Meta:
        abstract = True

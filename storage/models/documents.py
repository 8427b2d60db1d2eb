"""Documents, what is read out of them, and the jobs that brought them."""

from collections.abc import Mapping
from datetime import date
from functools import cached_property
from typing import Any, ClassVar, NamedTuple
from uuid import UUID

from tortoise import fields
from tortoise.expressions import Q

from domain.audit.events import EntityKind
from domain.documents.content import ContentType
from domain.documents.kinds import DocumentKind, Section
from domain.documents.sources import SourceName
from domain.documents.states import DOCUMENT, JOB, DocumentState, JobStatus
from domain.documents.urls import without_keys
from domain.text.normalisation import LONGEST_FILENAME
from domain.work import Step
from storage.models.base import Entity, Stateful, Walled, belongs_to, choice, optional_choice, sha256
from storage.models.declarations import DELETE_WITH_DOCUMENT, OnPurge, ProvenanceScope


class Job(Stateful):
    entity_kind = EntityKind.JOB
    machine = JOB
    on_purge = OnPurge(keep=("submitted_by",))
    provenance_fields = ()

    state = choice(JobStatus)
    submitted_by = fields.TextField()
    total_documents = fields.IntField(default=0)
    documents_processed = fields.IntField(default=0)
    documents_failed = fields.IntField(default=0)
    completed_at = fields.DatetimeField(null=True)

    class Meta:
        indexes = (("corpus_id", "seq"),)

    def describe_briefly(self) -> str:
        return f"Sent by {self.submitted_by}"

    @classmethod
    def in_provenance_of(cls, scope: ProvenanceScope) -> Q:
        return Q(id__in=scope.job_ids)


class Document(Stateful):
    entity_kind = EntityKind.DOCUMENT
    machine = DOCUMENT
    purged_by = "id"
    on_purge = DELETE_WITH_DOCUMENT
    blob_columns = ("blob", "normalized_blob")
    provenance_fields = ("kind", "content_type")
    unread_values: ClassVar[Mapping[str, Any]] = {
        "pages_read": 0,
        "chunk_count": None,
        "content_hash": None,
        "title": None,
        "legends": [],
        "listed_figures": [],
        "missing_figures": [],
        "completion": 0,
        "override": None,
    }
    """The columns that belong to one generation. Reprocessing resets them, and a rollback restores them."""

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

    state = choice(DocumentState)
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
    earlier_state = optional_choice(DocumentState)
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

    def describe_briefly(self) -> str:
        return self.filename

    @classmethod
    def in_provenance_of(cls, scope: ProvenanceScope) -> Q:
        return Q(id=scope.document_id) | Q(id__in=scope.source_document_ids)

    def provenance_facts(self) -> dict[str, object]:
        return super().provenance_facts() | {
            "sha256": self.blob,
            "text_sha256": self.content_hash,
            "source_url": self.shown_url,
            "page_count": self.page_count,
            "state_reason": self.state_reason,
            "override": "{by}, at {completion:.0%}: {reason}".format(**self.override)
            if self.override
            else None,
        }


class JobFile(Walled):
    on_purge = OnPurge(delete_with=("document_id",))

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
    plural: ClassVar[str | None] = None
    """What messages call its rows, if that is not the table's name with an s."""

    id = fields.UUIDField(primary_key=True)
    document: Document = belongs_to("Document")
    document_id: UUID
    generation = fields.IntField()

    class Meta:
        abstract = True


class Extracted(Derived, Entity):
    """An entity that was read out of a document's text. It is archived with its generation."""

    class Meta:
        abstract = True

    def node_status(self, document_generation: int | None = None) -> str:
        is_current = self.generation == document_generation and getattr(self, "current", True)
        return "CURRENT" if is_current else "ARCHIVED"


class RecordSummary(NamedTuple):
    """What a record says of its document, for cites and for the headers of charts."""

    short_name: str | None = None
    dated: date | None = None
    number: str | None = None
    title: str | None = None


class Record(Derived):
    """The facts that are read out of one kind of document, in one row for each generation."""

    by_kind: ClassVar[dict[DocumentKind, type["Record"]]] = {}
    document_kind: ClassVar[DocumentKind]

    class Meta:
        abstract = True

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        Record.by_kind[cls.document_kind] = cls

    @staticmethod
    async def of(document: Document, generation: int | None = None) -> "Record | None":
        """Return the record for the document's present kind, by default in its current generation."""
        model = Record.by_kind.get(document.kind) if document.kind else None
        if model is None:
            return None
        return await model.get_or_none(document_id=document.id, generation=generation or document.generation)

    @cached_property
    def sections(self) -> list[Section]:
        """The parts of the text that a search can be limited to."""
        return []

    def summary(self, document: Document) -> RecordSummary:
        """Return what the record says of its document, with any corrections that people have made."""
        return RecordSummary()

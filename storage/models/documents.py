"""The tables of documents and ingestion jobs, and the base classes of rows that are read from documents."""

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
from domain.documents.notices import READER_VERSION
from domain.documents.sources import SourceName
from domain.documents.states import DOCUMENT, JOB, DocumentState, JobStatus
from domain.documents.urls import without_credentials
from domain.text.normalisation import MAX_FILENAME_LENGTH
from domain.work import Step
from storage.models.base import Entity, Stateful, Walled, belongs_to, choice, optional_choice, sha256
from storage.models.declarations import DELETE_WITH_DOCUMENT, OnPurge, ProvenanceScope


class Job(Stateful):
    # One batch of uploaded files, with counts of its progress.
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
    # One file in a corpus, with its processing state.
    entity_kind = EntityKind.DOCUMENT
    machine = DOCUMENT
    purged_by = "id"
    on_purge = DELETE_WITH_DOCUMENT
    blob_columns = ("blob", "normalized_blob")
    provenance_fields = ("kind", "content_type")
    initial_generation_values: ClassVar[Mapping[str, Any]] = {
        "pages_read": 0,
        "chunk_count": None,
        "content_hash": None,
        "corrected_hash": None,
        "title": None,
        "legends": [],
        "listed_figures": [],
        "missing_figures": [],
        "completion": 0,
        "override": None,
        "reader_version": READER_VERSION,
    }
    """The initial values of the columns that belong to one generation.

    Reprocessing resets these columns, and a rollback restores them.
    """

    job: Job = belongs_to("Job")
    job_id: UUID
    filename = fields.CharField(max_length=MAX_FILENAME_LENGTH)
    # The case-folded filename, for matching and sorting. SQLite itself folds only ASCII letters.
    folded_name = fields.TextField()
    # The hash that detects a repeated upload: of the bytes, of the name and size if the file was not kept, or
    # of the URL until it is fetched.
    identity: str = sha256()
    blob: str | None = sha256(null=True)
    # The PDF that is read instead of the original: scanned images made into pages, or an unlocked copy.
    normalized_blob: str | None = sha256(null=True)
    file_size_bytes = fields.BigIntField()
    # The full URL, with any access key, so that a retry can fetch it. Show `shown_url` instead.
    source_url = fields.CharField(max_length=2000, null=True)
    # The character encoding that the URL's server declared.
    charset = fields.TextField(null=True)
    content_type = optional_choice(ContentType)
    # The hash of the text as read, and the document that had the same text first, if any. Corrections change
    # neither, so that a copy is still withheld and purged with its original.
    content_hash: str | None = sha256(null=True)
    duplicate_of_id = fields.UUIDField(null=True)
    # The hash of the text with people's corrections, if they have changed it.
    corrected_hash: str | None = sha256(null=True)
    # Raised whenever a word is corrected or confirmed, or that is undone, in any generation.
    correction_version = fields.IntField(default=0, db_default=0)
    kind = optional_choice(DocumentKind)
    # Whether the kind was given with the file. Null if that was before format 4, which began to record it.
    kind_given = fields.BooleanField(null=True)
    title = fields.TextField(null=True)
    # The name, exhibit number and date that cites use. A patent's record sets the name and the date, unless
    # `edited` lists them as set by a person.
    short_name = fields.TextField(null=True)
    exhibit = fields.TextField(null=True)
    dated = fields.DateField(null=True)
    edited: list[str] = fields.JSONField(default=list)
    # Corrections to the patent record, by field: the `values` that a person gave, `by` whom and `at` what
    # time.
    corrections: dict[str, dict[str, Any]] = fields.JSONField(default=dict)
    # The labels in the document's own list of figures, and those of them that were not found.
    listed_figures: list[str] = fields.JSONField(default=list)
    missing_figures: list[str] = fields.JSONField(default=list)

    state = choice(DocumentState)
    state_reason = fields.TextField(null=True)
    generation = fields.IntField(default=1)
    # The highest generation so far. A rollback lowers `generation`, but no number is used twice.
    generations = fields.IntField(default=1)
    # Whether no automatic work remains. The ledger recomputes this as a change closes.
    settled = fields.BooleanField(default=False)
    busy_since = fields.DatetimeField(null=True)
    # Set if a manager forced the document to READY: `by` whom, the `reason`, `at` what time and `completion`.
    override: dict[str, Any] | None = fields.JSONField(null=True)
    completion = fields.FloatField(default=0)
    page_count = fields.IntField(null=True)
    pages_read = fields.IntField(default=0)
    chunk_count = fields.IntField(null=True)
    # The `READER_VERSION` with which the reading of the current generation began.
    reader_version = fields.IntField(default=1, db_default=1)
    # The number of its `Attachment` rows, and whether it is a PDF that is only a cover for them.
    attachment_count = fields.IntField(default=0, db_default=0)
    is_portfolio = fields.BooleanField(default=False, db_default=False)
    error_message = fields.TextField(null=True)
    # Whether it is a PDF that waits for its password.
    locked = fields.BooleanField(default=False)
    legends: list[str] = fields.JSONField(default=list)
    # The first confidentiality legend found in any generation, and the last generation searched for one.
    found_legend = fields.TextField(null=True)
    screened_generation = fields.IntField(default=0, db_default=0)
    # A manager's decision on whether it is designated, which overrides its legends. Null if there is none.
    designated = fields.BooleanField(null=True)
    failed_step = optional_choice(Step)
    # While it is FAILED, the state that a retry returns it to.
    earlier_state = optional_choice(DocumentState)
    processing_started_at = fields.DatetimeField(null=True)
    processing_completed_at = fields.DatetimeField(null=True)

    class Meta:
        unique_together = (("corpus", "identity"),)
        indexes = (("corpus_id", "seq"), ("corpus_id", "state"), ("corpus_id", "content_hash"))

    @staticmethod
    def named(filename: str) -> dict[str, Any]:
        """Return the column values that give a document this filename."""
        return {"filename": filename, "folded_name": filename.casefold()}

    @property
    def source(self) -> SourceName:
        """The name, exhibit number and date by which cites refer to the document."""
        return SourceName(self.short_name or self.filename, self.exhibit, self.dated)

    @property
    def text_hash(self) -> str | None:
        """The hash of the text as it now is, with any corrections."""
        return self.corrected_hash or self.content_hash

    @property
    def chosen_kind(self) -> DocumentKind | None:
        """The kind, if a person gave or set it. Otherwise each reading of the document detects its kind."""
        # In an older store, PATENT may have been given because it was not detected.
        may_be_given = self.kind_given is None and self.kind is DocumentKind.PATENT
        return self.kind if "kind" in self.edited or self.kind_given or may_be_given else None

    @property
    def shown_url(self) -> str | None:
        """The document's source URL, without the parts that may hold an access key."""
        return without_credentials(self.source_url) if self.source_url else None

    @property
    def legend(self) -> str | None:
        """The first confidentiality legend that was found in the document, if any."""
        return self.found_legend or next(iter(self.legends), None)

    @property
    def is_designated(self) -> bool:
        """Whether the document is confidential. A manager's decision counts first, and then any legend."""
        return self.legend is not None if self.designated is None else self.designated

    @property
    def is_outdated(self) -> bool:
        """Whether the document's text comes from an older reader."""
        return self.content_hash is not None and self.reader_version < READER_VERSION

    def as_owner(self) -> dict[str, Any]:
        """Return the `corpus_id`, `document_id` and `generation` for a row read from this document."""
        return {"corpus_id": self.corpus_id, "document_id": self.id, "generation": self.generation}

    def describe_briefly(self) -> str:
        return self.filename

    @classmethod
    def in_provenance_of(cls, scope: ProvenanceScope) -> Q:
        return Q(id=scope.document_id) | Q(id__in=scope.source_document_ids)

    def provenance_facts(self) -> dict[str, object]:
        return super().provenance_facts() | {
            "sha256": self.blob,
            "text_sha256": self.text_hash,
            "source_url": self.shown_url,
            "page_count": self.page_count,
            "state_reason": self.state_reason,
            "override": "{by}, at {completion:.0%}: {reason}".format(**self.override)
            if self.override
            else None,
        }


class JobFile(Walled):
    # One file of a job, and the document that it became. A `duplicate` matched a document already in the
    # corpus.
    on_purge = OnPurge(delete_with={"document_id": "Document"})

    id = fields.UUIDField(primary_key=True)
    job: Job = belongs_to("Job")
    job_id: UUID
    document: Document = belongs_to("Document")
    document_id: UUID
    position = fields.IntField()
    filename = fields.CharField(max_length=MAX_FILENAME_LENGTH)
    duplicate = fields.BooleanField()


class Attachment(Walled):
    # One file that is embedded in a document, and the document that it became. The row outlasts the purge of
    # that document, so that reprocessing the parent does not extract the file again.
    on_purge = OnPurge(
        delete_with={"parent_id": "Document"},
        blank_with={"document_id": "Document"},
        blank={"filename": None, "document_id": None},
        keep=("legends",),
    )

    id = fields.UUIDField(primary_key=True)
    parent_id = fields.UUIDField(db_index=True)
    document_id = fields.UUIDField(null=True, db_index=True)
    position = fields.IntField()
    filename = fields.TextField(null=True)
    page = fields.IntField(null=True)
    size = fields.BigIntField()
    # Whether the corpus already had a document with these bytes.
    duplicate = fields.BooleanField()
    # The outermost document, to which the limits on embedded files apply, and how deep in it the file is.
    root_id = fields.UUIDField(db_index=True)
    depth = fields.IntField()
    # The parent's confidentiality legends, which go with every quotation from the file.
    legends: list[str] = fields.JSONField()


class Derived(Walled):
    """A row that belongs to one generation of a document. Earlier generations stay, so old cites resolve."""

    purged_by = "document_id"
    plural: ClassVar[str | None] = None
    """The plural noun that messages use for these rows, if it is not the table's name with an s."""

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
    """The record model of each kind of document. Subclasses register themselves."""
    document_kind: ClassVar[DocumentKind]

    class Meta:
        abstract = True

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        Record.by_kind[cls.document_kind] = cls

    @staticmethod
    async def of(document: Document, generation: int | None = None) -> "Record | None":
        """Return the document's record, such as its `Patent` row, or None if it has none.

        The model is chosen by the document's kind. `generation` defaults to the current one.
        """
        model = Record.by_kind.get(document.kind) if document.kind else None
        if model is None:
            return None
        return await model.get_or_none(document_id=document.id, generation=generation or document.generation)

    @staticmethod
    async def summary_of(document: Document) -> RecordSummary:
        """Return the summary of the document's current record, or an empty one if it has no record."""
        record = await Record.of(document)
        return record.summary(document) if record else RecordSummary()

    @cached_property
    def sections(self) -> list[Section]:
        """The parts of the text that a search can be limited to."""
        return []

    def summary(self, document: Document) -> RecordSummary:
        """Return what the record says of its document, with any corrections that people have made."""
        return RecordSummary()

"""Documents, what is read out of them, and the jobs that brought them."""

from typing import Any
from uuid import UUID

from pydantic import TypeAdapter
from tortoise import fields

from domain import states
from domain.audit import EntityKind
from domain.citations import Place, passage_place
from domain.content import ContentType, PageKind, PageReading, ReadMethod
from domain.kinds import DocumentKind
from domain.text import LONGEST_FILENAME
from domain.work import Step
from storage.models.base import Entity, Stateful, Walled, belongs_to, choice, optional_choice, sha256

_READING = TypeAdapter(PageReading)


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

    job: Job = belongs_to("Job")
    job_id: UUID
    filename = fields.CharField(max_length=LONGEST_FILENAME)
    # The hash of its bytes; of its name and size, for a file that was too small or large to keep.
    identity: str = sha256()
    blob: str | None = sha256(null=True)
    file_size_bytes = fields.BigIntField()
    source_url = fields.TextField(null=True)
    content_type = optional_choice(ContentType)
    content_hash: str | None = sha256(null=True)
    duplicate_of_id = fields.UUIDField(null=True)
    kind = optional_choice(DocumentKind)

    state = choice(states.DocumentState)
    state_reason = fields.TextField(null=True)
    generation = fields.IntField(default=1)
    settled = fields.BooleanField(default=False)
    completion = fields.FloatField(default=0)
    page_count = fields.IntField(null=True)
    pages_read = fields.IntField(default=0)
    chunk_count = fields.IntField(null=True)
    error_message = fields.TextField(null=True)
    failed_step = optional_choice(Step)
    processing_started_at = fields.DatetimeField(null=True)
    processing_completed_at = fields.DatetimeField(null=True)

    class Meta:
        unique_together = (("corpus", "identity"),)
        indexes = (("corpus_id", "seq"), ("corpus_id", "state"), ("corpus_id", "content_hash"))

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

    id = fields.UUIDField(primary_key=True)
    document: Document = belongs_to("Document")
    document_id: UUID
    generation = fields.IntField()

    class Meta:
        abstract = True


class Page(Derived):
    number = fields.IntField()
    width = fields.FloatField()
    height = fields.FloatField()
    kind = choice(PageKind)
    method = choice(ReadMethod)
    confidence = fields.FloatField(null=True)
    problem = fields.TextField(null=True)

    class Meta:
        unique_together = (("document", "generation", "number"),)


class PageContent(Derived):
    # Apart from Page, so that listing pages does not load every line on them.
    number = fields.IntField()
    content: dict[str, Any] = fields.JSONField()

    class Meta:
        table = "page_content"
        unique_together = (("document", "generation", "number"),)

    @property
    def reading(self) -> PageReading:
        return _READING.validate_python(self.content)

    @staticmethod
    def encode(reading: PageReading) -> Any:
        return _READING.dump_python(reading, mode="json")


class Text(Derived):
    text = fields.TextField()
    # [page, start, end] for each page that has text.
    page_spans: list[list[int]] = fields.JSONField()

    class Meta:
        unique_together = (("document", "generation"),)


class Chunk(Derived, Entity):
    entity_kind = EntityKind.CHUNK

    position = fields.IntField()
    text = fields.TextField()
    start = fields.IntField()
    end = fields.IntField()
    first_page = fields.IntField(null=True)
    last_page = fields.IntField(null=True)

    class Meta:
        unique_together = (("document", "generation", "position"),)

    @property
    def place(self) -> Place:
        return passage_place(self.first_page, self.last_page, self.start, self.end)


class Embedding(Derived):
    # Found by the hash of the text, so a vector can never be paired with words that it was not made from.
    text_hash: str = sha256()
    model = fields.CharField(max_length=200)
    dimensions = fields.IntField()
    # Little-endian float32, one row for each window of the text.
    vectors = fields.BinaryField()

    class Meta:
        unique_together = (("document", "generation", "text_hash", "model"),)

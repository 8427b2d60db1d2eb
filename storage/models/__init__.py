"""The tables. After changing one, write a migration: see docs/development.md."""

from storage.models.access import Grant, Secret, Token
from storage.models.base import Corpus, Entity, Stateful, Walled
from storage.models.documents import (
    Chunk,
    Derived,
    Document,
    Embedding,
    Job,
    JobFile,
    Page,
    PageContent,
    Text,
)
from storage.models.figures import Description, Diagram, Image, Task
from storage.models.records import AuditEvent, LineageRecord, Receipt, Work

ENTITIES: tuple[type[Entity], ...] = (Document, Image, Chunk, Diagram, Description, Task, Job)

__all__ = [
    "ENTITIES", "AuditEvent", "Chunk", "Corpus", "Derived", "Description", "Diagram", "Document", "Embedding",
    "Entity", "Grant", "Image", "Job", "JobFile", "LineageRecord", "Page", "PageContent", "Receipt", "Secret",
    "Stateful", "Task", "Text", "Token", "Walled", "Work",
]  # fmt: skip

"""The tables. After changing one, write a migration: see docs/development.md."""

from storage.models.access import Grant, Secret, Token
from storage.models.base import Corpus, Entity, Stateful, Walled
from storage.models.documents import Derived, Document, Job, JobFile
from storage.models.figures import Description, Diagram, Image, Task
from storage.models.records import AuditEvent, LineageRecord, Receipt, Work
from storage.models.texts import (
    Chunk,
    Cited,
    Embedding,
    Page,
    PageContent,
    Passage,
    Placement,
    Sentence,
    Text,
    TextBlock,
)

ENTITIES: tuple[type[Entity], ...] = (
    Document,
    Image,
    Chunk,
    TextBlock,
    Sentence,
    Diagram,
    Description,
    Task,
    Job,
)

__all__ = [
    "ENTITIES", "AuditEvent", "Chunk", "Cited", "Corpus", "Derived", "Description", "Diagram", "Document",
    "Embedding", "Entity", "Grant", "Image", "Job", "JobFile", "LineageRecord", "Page", "PageContent",
    "Passage", "Placement", "Receipt", "Secret", "Sentence", "Stateful", "Task", "Text", "TextBlock", "Token",
    "Walled", "Work",
]  # fmt: skip

"""The tables. After changing one, write a migration: see docs/development.md."""

from storage.models.access import AccessEvent, AccessLog, Grant, Secret, Token
from storage.models.base import Corpus, Entity, Stateful, Walled
from storage.models.charts import Chart, Evidence
from storage.models.documents import Derived, Document, Job, JobFile
from storage.models.figures import Comparison, Cutting, Description, Diagram, Image, Parting
from storage.models.graph import (
    Analysis,
    Event,
    EventRole,
    GraphEntity,
    GraphRun,
    GraphSettings,
    Mention,
    PhaseResult,
    Variation,
)
from storage.models.history import Purge, Reprocessing, Restoration, Revision
from storage.models.patents import Claim, Glossary, Limitation, PartList, Patent
from storage.models.records import AuditEvent, LineageRecord, ModelRequest, Receipt, Work, WorkerRecord
from storage.models.tasks import Task
from storage.models.texts import (
    Chunk,
    Cited,
    Draft,
    Embedding,
    Page,
    PageContent,
    Passage,
    Placement,
    Sentence,
    Text,
    TextBlock,
)

__all__ = [
    "AccessEvent", "AccessLog",
    "Analysis", "AuditEvent", "Chart", "Chunk", "Cited", "Claim", "Comparison", "Corpus",
    "Cutting", "Derived", "Description", "Diagram", "Document", "Draft", "Embedding", "Entity", "Event",
    "EventRole",
    "Evidence", "Glossary", "Grant", "GraphEntity", "GraphRun", "GraphSettings", "Image", "Job", "JobFile",
    "Limitation", "LineageRecord", "Mention", "ModelRequest", "Page", "PageContent", "PartList", "Parting",
    "Passage", "Patent", "PhaseResult", "Placement", "Purge", "Receipt", "Reprocessing", "Restoration",
    "Revision", "Secret", "Sentence", "Stateful", "Task", "Text", "TextBlock", "Token", "Variation", "Walled",
    "Work", "WorkerRecord",
]  # fmt: skip

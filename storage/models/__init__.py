"""The tables, in one module for each subject. After changing one, write a migration: see docs/development.md.

Start with `base`, which every model extends, and `declarations`, which says what a model must declare. Then
read `documents` and `passages`. The other subjects are `figures`, `review`, `reprocessing`, `search`,
`patents`, `charts`, `graph`, `llm`, `audit`, `access` and `runtime`.

A concrete model is described by a comment, because Tortoise would store a docstring in the schema. Every
module here is loaded, so a new one needs no registration. The names below are only a shorter way to import.
"""

from importlib import import_module
from pkgutil import iter_modules

from storage.models.access import AccessEvent, AccessLog, Grant, Secret, Token
from storage.models.audit import AuditEvent, LineageRecord, Purge, Restoration
from storage.models.base import Corpus, Entity, Stateful, Table, Walled
from storage.models.charts import Chart, Evidence
from storage.models.documents import Attachment, Derived, Document, Extracted, Job, JobFile, Record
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
from storage.models.llm import ModelRequest
from storage.models.passages import (
    Annotation,
    Chunk,
    Cited,
    Draft,
    Notice,
    Page,
    PageContent,
    Passage,
    Placement,
    Sentence,
    Text,
    TextBlock,
)
from storage.models.patents import Claim, Glossary, Limitation, PartList, Patent
from storage.models.reprocessing import Reprocessing, Revision
from storage.models.review import Task
from storage.models.runtime import Receipt, Work, WorkerRecord
from storage.models.search import Embedding

__all__ = [
    "AccessEvent", "AccessLog", "Analysis", "Annotation", "Attachment", "AuditEvent", "Chart", "Chunk",
    "Cited", "Claim", "Comparison", "Corpus", "Cutting", "Derived", "Description", "Diagram", "Document",
    "Draft", "Embedding", "Entity", "Event", "EventRole", "Evidence", "Extracted", "Glossary", "Grant",
    "GraphEntity", "GraphRun", "GraphSettings", "Image", "Job", "JobFile", "Limitation", "LineageRecord",
    "Mention", "ModelRequest", "Notice", "Page", "PageContent", "PartList", "Parting", "Passage", "Patent",
    "PhaseResult", "Placement", "Purge", "Receipt", "Record", "Reprocessing", "Restoration", "Revision",
    "Secret", "Sentence", "Stateful", "Table", "Task", "Text", "TextBlock", "Token", "Variation", "Walled",
    "Work", "WorkerRecord",
]  # fmt: skip


def _every_model() -> list[type[Table]]:
    """Import every module of this package, and return the concrete models, sorted by name."""
    modules = (import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__))
    members = (member for module in modules for member in vars(module).values())
    models = {each for each in members if isinstance(each, type) and issubclass(each, Table)}
    return sorted((model for model in models if not model._meta.abstract), key=lambda model: model.__name__)


__models__ = _every_model()
"""The list in which Tortoise looks for the models."""

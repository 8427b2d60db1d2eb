"""Images, the registry of diagrams, and the questions that they raise."""

from typing import Any
from uuid import UUID

from tortoise import fields

from domain import states
from domain.audit import EntityKind
from domain.figures import DescriptionSource, DiagramType
from domain.tasks import Decision, TaskPriority, TaskType
from storage.models.base import Entity, Stateful, belongs_to, choice, optional_choice, sha256
from storage.models.documents import Document
from storage.models.texts import Cited


class Diagram(Entity):
    entity_kind = EntityKind.DIAGRAM

    # Counts up within the corpus, so that a check can ask for what was registered after it looked.
    serial = fields.IntField()
    canonical_id = fields.UUIDField()
    description_id = fields.UUIDField(null=True)
    retired_at = fields.DatetimeField(null=True)

    class Meta:
        unique_together = (("corpus", "serial"),)


class Description(Entity):
    entity_kind = EntityKind.DESCRIPTION

    diagram: Diagram = belongs_to("Diagram")
    diagram_id: UUID
    version = fields.IntField()
    text = fields.TextField()
    source = choice(DescriptionSource)
    confidence = fields.FloatField()

    class Meta:
        unique_together = (("diagram", "version"),)


class Image(Cited, Stateful):
    entity_kind = EntityKind.IMAGE
    machine = states.IMAGE

    state = choice(states.ImageState)
    page = fields.IntField(null=True)
    box: list[float] | None = fields.JSONField(null=True)
    blob: str | None = sha256(null=True)
    caption = fields.TextField(null=True)
    label = fields.TextField(null=True)
    diagram_type = optional_choice(DiagramType)
    width = fields.IntField(null=True)
    height = fields.IntField(null=True)
    pixel_hash: str | None = sha256(null=True)
    perceptual_hash = fields.TextField(null=True)
    # [text, box, confidence] for each line read in it.
    lines: list[list[Any]] | None = fields.JSONField(null=True)
    diagram: Diagram | None = belongs_to("Diagram", null=True)
    diagram_id: UUID | None
    similarity = fields.FloatField(null=True)
    ignored_reason = fields.TextField(null=True)
    error_message = fields.TextField(null=True)

    class Meta:
        unique_together = (("document", "generation", "position"),)
        indexes = (("corpus_id", "seq"), ("corpus_id", "state"), ("corpus_id", "pixel_hash"))


class Task(Stateful):
    entity_kind = EntityKind.TASK
    machine = states.TASK

    state = choice(states.TaskStatus)
    type = choice(TaskType)
    priority = choice(TaskPriority)
    # The priority as a number, to sort by.
    urgency = fields.IntField()
    question = fields.TextField()
    document: Document = belongs_to("Document")
    document_id: UUID
    page = fields.IntField(null=True)
    image_id = fields.UUIDField(null=True, db_index=True)
    candidate_id = fields.UUIDField(null=True, db_index=True)
    similarity = fields.FloatField(null=True)
    decision = optional_choice(Decision)
    rationale = fields.TextField(null=True)
    ended_by = fields.TextField(null=True)
    ended_at = fields.DatetimeField(null=True)

    class Meta:
        indexes = (("corpus_id", "state", "urgency", "seq"),)

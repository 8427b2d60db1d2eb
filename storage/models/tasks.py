"""The questions that are put to people."""

from uuid import UUID

from tortoise import fields

from domain import states
from domain.audit import EntityKind
from domain.tasks import Decision, TaskPriority, TaskType, decisions_for
from storage.models.base import Stateful, belongs_to, choice, optional_choice
from storage.models.documents import Document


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
    comparison_id = fields.UUIDField(null=True)
    similarity = fields.FloatField(null=True)
    description_id = fields.UUIDField(null=True, db_index=True)
    decision = optional_choice(Decision)
    correction = fields.TextField(null=True)
    rationale = fields.TextField(null=True)
    ended_by = fields.TextField(null=True)
    ended_at = fields.DatetimeField(null=True)

    class Meta:
        indexes = (("corpus_id", "state", "urgency", "seq"),)

    @property
    def decisions(self) -> tuple[Decision, ...]:
        return decisions_for(self.type, about_image=self.image_id is not None)

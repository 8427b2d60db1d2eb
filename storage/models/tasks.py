"""The questions that are put to people."""

from tortoise import fields

from domain import states
from domain.audit import EntityKind
from domain.tasks import Decision, TaskPriority, TaskType, decisions_for
from storage.models.base import Stateful, choice, optional_choice
from storage.models.documents import Derived


class Task(Derived, Stateful):
    entity_kind = EntityKind.TASK
    machine = states.TASK

    state = choice(states.TaskStatus)
    type = choice(TaskType)
    priority = choice(TaskPriority)
    # The priority as a number, to sort by.
    urgency = fields.IntField()
    question = fields.TextField()
    page = fields.IntField(null=True)
    image_id = fields.UUIDField(null=True, db_index=True)
    candidate_id = fields.UUIDField(null=True, db_index=True)
    candidate_document_id = fields.UUIDField(null=True)
    comparison_id = fields.UUIDField(null=True)
    similarity = fields.FloatField(null=True)
    description_id = fields.UUIDField(null=True, db_index=True)
    has_fallback = fields.BooleanField(default=False)
    assignee = fields.TextField(null=True)
    decision = optional_choice(Decision)
    correction = fields.TextField(null=True)
    rationale = fields.TextField(null=True)
    ended_by = fields.TextField(null=True)
    ended_at = fields.DatetimeField(null=True)

    class Meta:
        indexes = (("corpus_id", "state", "urgency", "seq"),)

    @property
    def decisions(self) -> tuple[Decision, ...]:
        return decisions_for(self.type, about_image=self.image_id is not None, has_fallback=self.has_fallback)

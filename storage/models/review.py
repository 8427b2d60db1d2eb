"""The table of review tasks: the questions that are put to people."""

from tortoise import fields
from tortoise.expressions import Q

from domain.audit.events import EntityKind
from domain.decisions import DecisionRules
from domain.review.states import TASK, TaskStatus
from domain.review.tasks import Decision, TaskPriority, TaskType
from storage.models.base import Stateful, choice, optional_choice
from storage.models.declarations import PURGED_NOTICE, OnPurge, ProvenanceScope
from storage.models.documents import Derived


class Task(Derived, Stateful):
    # One question for a person about a document, an image or a description, with the decision once it is
    # made.
    entity_kind = EntityKind.TASK
    machine = TASK
    on_purge = OnPurge(
        delete_with={"document_id": "Document"},
        blank_with={"candidate_id": "Image", "description_id": "Description"},
        blank={
            "question": PURGED_NOTICE,
            "correction": None,
            "rationale": None,
            "candidate_id": None,
            "candidate_document_id": None,
            "comparison_id": None,
            "description_id": None,
        },
        keep=("assignee", "ended_by"),
    )
    provenance_fields = ("question", "decision", "ended_by", "ended_at", "rationale")

    state = choice(TaskStatus)
    type = choice(TaskType)
    priority = choice(TaskPriority)
    # The priority as a number, to sort by.
    urgency = fields.IntField()
    question = fields.TextField()
    page = fields.IntField(null=True)
    image_id = fields.UUIDField(null=True, db_index=True)
    # For a possible duplicate, the image that this one may be a copy of.
    candidate_id = fields.UUIDField(null=True, db_index=True)
    candidate_document_id = fields.UUIDField(null=True)
    comparison_id = fields.UUIDField(null=True)
    similarity = fields.FloatField(null=True)
    description_id = fields.UUIDField(null=True, db_index=True)
    # Whether the description has an earlier version to fall back on if this one is rejected.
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
    def decision_rules(self) -> DecisionRules:
        """The rules for which decisions this task accepts."""
        return DecisionRules(self.type, self.image_id is not None, self.has_fallback)

    def describe_briefly(self) -> str:
        return self.type.replace("_", " ").capitalize()

    @classmethod
    def in_provenance_of(cls, scope: ProvenanceScope) -> Q:
        return super().in_provenance_of(scope) | Q(description_id__in=scope.description_ids)

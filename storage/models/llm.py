"""The table of requests to language models."""

from tortoise import fields
from tortoise.expressions import Q

from domain.audit.events import EntityKind
from domain.llm.prompts import RequestStatus
from storage.models.base import Entity, choice, sha256
from storage.models.declarations import DELETE_WITH_DOCUMENT, ProvenanceScope


class ModelRequest(Entity):
    # One request to an LLM, with its reply or error, and what it cost.
    entity_kind = EntityKind.MODEL_REQUEST
    purged_by = "document_id"
    on_purge = DELETE_WITH_DOCUMENT
    provenance_fields = ("prompt_tokens", "completion_tokens", "cost_usd", "error")

    # The corpus's change counter when the request was sent, which orders requests.
    serial = fields.BigIntField()
    # Work ids are never reused, so a stored reply can only serve the work row that paid for it.
    work_id = fields.BigIntField(db_index=True)
    digest: str = sha256()
    subject_id = fields.UUIDField(db_index=True)
    document_id = fields.UUIDField(null=True, db_index=True)
    model = fields.TextField()
    prompt = fields.TextField()
    prompt_version = fields.IntField()
    message = fields.TextField()
    status = choice(RequestStatus)
    reply = fields.TextField(null=True)
    error = fields.TextField(null=True)
    prompt_tokens = fields.IntField(null=True)
    completion_tokens = fields.IntField(null=True)
    cost_usd = fields.FloatField(null=True)
    latency_ms = fields.IntField(null=True)

    class Meta:
        table = "model_request"
        indexes = (("corpus_id", "serial"),)

    def describe_briefly(self) -> str:
        return f"{self.model}: {self.prompt}, version {self.prompt_version}"

    def node_status(self, document_generation: int | None = None) -> str:
        return str(self.status)

    @classmethod
    def in_provenance_of(cls, scope: ProvenanceScope) -> Q:
        return super().in_provenance_of(scope) | Q(id__in=scope.request_ids)

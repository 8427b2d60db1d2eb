"""The tables of claim charts, and of the evidence in them."""

from uuid import UUID

from tortoise import fields

from domain.audit.events import EntityKind
from domain.charts.states import CHART, EVIDENCE, ChartStatus, EvidenceStatus
from storage.models.base import Stateful, belongs_to, choice
from storage.models.declarations import OnPurge
from storage.models.documents import Derived
from storage.models.passages import Cited
from storage.models.patents import Limitation


class Chart(Derived, Stateful):
    # One claim chart: some claims of a patent, set against references. `document` and `generation` name the
    # patent and the revision whose claims are charted.
    entity_kind = EntityKind.CHART
    machine = CHART
    on_purge = OnPurge(delete_with={"document_id": "Document"})
    provenance_fields = ("created_by",)

    state = choice(ChartStatus)
    # Null for the default name, which is built from the documents' current names whenever it is shown.
    name = fields.TextField(null=True)
    created_by = fields.TextField()
    claim_ids: list[str] = fields.JSONField()
    reference_ids: list[str] = fields.JSONField()
    # The limitations that have been searched for evidence to propose.
    searched_ids: list[str] = fields.JSONField(default=list)
    # People's notes, by limitation id.
    notes: dict[str, str] = fields.JSONField(default=dict)
    error_message = fields.TextField(null=True)

    class Meta:
        indexes = (("corpus_id", "seq"),)

    def describe_briefly(self) -> str:
        return self.name or f"Chart by {self.created_by}"


class Evidence(Cited, Stateful):
    # One quotation or image in a chart, offered for one limitation. `document` is the reference that it is
    # from.
    entity_kind = EntityKind.EVIDENCE
    machine = EVIDENCE
    on_purge = OnPurge(delete_with={"document_id": "Document", "chart_id": "Chart"})
    provenance_fields = ("text", "reason", "decided_by", "note")
    plural = "quotations in charts"

    state = choice(EvidenceStatus)
    chart: Chart = belongs_to("Chart")
    chart_id: UUID
    limitation: Limitation = belongs_to("Limitation")
    limitation_id: UUID
    text = fields.TextField(null=True)
    start = fields.IntField(null=True)
    end = fields.IntField(null=True)
    image_id = fields.UUIDField(null=True)
    numerals: list[str] = fields.JSONField(default=list)
    # Why it was proposed, and how well it fits. Both are null if a person added it.
    reason = fields.TextField(null=True)
    score = fields.FloatField(null=True)
    decided_by = fields.TextField(null=True)
    note = fields.TextField(null=True)

    class Meta:
        table = "evidence"

    def describe_briefly(self) -> str:
        return f"Evidence at {self.place.label}"

"""The knowledge graph, and the record of how each sentence was analysed."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any
from uuid import UUID

from tortoise import fields

from domain.audit.events import EntityKind
from domain.graph.findings import Finding, Generator, Karaka
from domain.graph.rules import Rules
from domain.graph.states import (
    ANALYSIS,
    GRAPH_RUN,
    PHASE,
    VARIATION,
    AnalysisStatus,
    GraphStatus,
    PhaseStatus,
    VariationStatus,
)
from storage.models.base import Stateful, Table, belongs_to, choice, sha256
from storage.models.declarations import DELETE_WITH_DOCUMENT, OnPurge
from storage.models.documents import Derived, Extracted
from storage.models.passages import Cited, Sentence

Stored = list[dict[str, Any]]


def stored(findings: Sequence[Finding]) -> Stored:
    return [asdict(each) for each in findings]


def findings_in(rows: Stored) -> list[Finding]:
    return [Finding(**each) for each in rows]


class GraphSettings(Table):
    # There is one row. Updating it is the lock on the count of sentences in progress, which spans corpora.
    on_purge = OnPurge(keep=("rules",))

    id = fields.IntField(primary_key=True)
    rules: dict[str, Any] = fields.JSONField(default=dict)
    revision = fields.BigIntField(default=0)

    class Meta:
        table = "graph_settings"


class GraphRun(Derived, Stateful):
    entity_kind = EntityKind.GRAPH_RUN
    machine = GRAPH_RUN
    on_purge = DELETE_WITH_DOCUMENT

    state = choice(GraphStatus)
    generator = choice(Generator)
    model = fields.TextField()
    # Whether it goes on by itself, and not step by step at a client's word.
    self_driven = fields.BooleanField()
    requested_by = fields.TextField()
    # Positions of sentences. Those before `next_position` have an analysis.
    next_position = fields.IntField()
    end_position = fields.IntField()
    total = fields.IntField()
    completed = fields.IntField(default=0)
    failed = fields.IntField(default=0)
    reused = fields.IntField(default=0)
    estimate: dict[str, Any] = fields.JSONField()
    waiting_for = fields.TextField(null=True)
    ended_at = fields.DatetimeField(null=True)

    class Meta:
        table = "graph_run"

    def describe_briefly(self) -> str:
        return f"Graph by {self.model}"

    @property
    def is_paused_by_person(self) -> bool:
        return self.state is GraphStatus.PAUSED and not self.waiting_for


class Analysis(Derived, Stateful):
    entity_kind = EntityKind.ANALYSIS
    machine = ANALYSIS
    on_purge = DELETE_WITH_DOCUMENT

    state = choice(AnalysisStatus)
    run: GraphRun = belongs_to("GraphRun")
    run_id: UUID
    sentence: Sentence = belongs_to("Sentence")
    sentence_id: UUID
    # Of the sentence's text, the generator and the model. A result is reused under the same key.
    key: str = sha256()
    # The settings as they were when it began.
    settings: dict[str, Any] = fields.JSONField(default=dict)
    phase = fields.TextField(null=True)
    # It counts towards the limit on sentences in progress until then.
    held_until = fields.DatetimeField(null=True)
    # By phase. A reused one has its own copy, so that it outlasts a purge of its source.
    results: dict[str, Stored] = fields.JSONField(default=dict)
    verified = fields.BooleanField(default=False)
    reused_from_id = fields.UUIDField(null=True)
    failure = fields.TextField(null=True)
    started_at = fields.DatetimeField(null=True)
    ended_at = fields.DatetimeField(null=True)

    class Meta:
        indexes = (("corpus_id", "key"), ("run_id", "state"), ("held_until",))

    @property
    def rules(self) -> Rules:
        return Rules(**self.settings)

    def describe_briefly(self) -> str:
        return "Reused analysis" if self.reused_from_id else "Analysis"


class PhaseResult(Derived, Stateful):
    entity_kind = EntityKind.PHASE
    machine = PHASE
    on_purge = DELETE_WITH_DOCUMENT

    state = choice(PhaseStatus)
    analysis: Analysis = belongs_to("Analysis")
    analysis_id: UUID
    name = fields.CharField(max_length=50)
    consensus = fields.BooleanField(null=True)
    best_id = fields.UUIDField(null=True)
    verified = fields.BooleanField(default=False)
    ended_at = fields.DatetimeField(null=True)

    class Meta:
        table = "phase_result"
        unique_together = (("analysis", "name"),)

    def describe_briefly(self) -> str:
        return f"Phase {self.name}"


class Variation(Derived, Stateful):
    entity_kind = EntityKind.VARIATION
    machine = VARIATION
    on_purge = DELETE_WITH_DOCUMENT

    state = choice(VariationStatus)
    phase: PhaseResult = belongs_to("PhaseResult")
    phase_id: UUID
    round = fields.IntField()
    number = fields.IntField()
    attempt = fields.IntField()
    parent_id = fields.UUIDField(null=True)
    request_id = fields.UUIDField(null=True)
    found: Stored | None = fields.JSONField(null=True)
    fidelity = fields.FloatField(default=0)
    feedback: list[str] = fields.JSONField(default=list)
    # Null until the scorer is asked. Then one for each temperature, each null until it is answered.
    marks: list[int | None] | None = fields.JSONField(null=True)

    class Meta:
        unique_together = (("phase", "round", "number", "attempt"),)

    @property
    def findings(self) -> list[Finding] | None:
        return None if self.found is None else findings_in(self.found)

    @property
    def scores(self) -> list[int]:
        return [] if None in (self.marks or [None]) else [mark or 0 for mark in self.marks or ()]

    @property
    def is_busy(self) -> bool:
        is_done = self.state in (VariationStatus.COMPLETED, VariationStatus.FAILED)
        return not is_done or None in (self.marks or ())

    def describe_briefly(self) -> str:
        round_ = f", round {self.round + 1}" if self.round else ""
        refinement = f", refinement {self.attempt}" if self.attempt else ""
        return f"Variation {self.number}{round_}{refinement}"


class GraphEntity(Extracted):
    entity_kind = EntityKind.ENTITY
    on_purge = DELETE_WITH_DOCUMENT

    key: str = sha256()
    # As it was first named.
    name = fields.TextField()
    head = fields.CharField(max_length=100)
    numeral = fields.CharField(max_length=20, null=True)
    # The first sentence to name it, and where. This orders entities.
    position = fields.BigIntField()
    # Whether a sentence's current analysis names it, and whether a verified one does.
    current = fields.BooleanField(default=True)
    verified = fields.BooleanField(default=False)

    class Meta:
        table = "graph_entity"
        unique_together = (("document", "generation", "key"),)
        indexes = (("corpus_id", "head"),)

    @property
    def title(self) -> str:
        return f"{self.name} {self.numeral}" if self.numeral else self.name

    def describe_briefly(self) -> str:
        return self.title


class Occurrence(Cited):
    # A span of the document's text that an analysis found. `position` is its sentence's.
    sentence: Sentence = belongs_to("Sentence")
    sentence_id: UUID
    start = fields.IntField()
    end = fields.IntField()
    text = fields.TextField()
    verified = fields.BooleanField()
    # False once another generator's analysis of the sentence has taken its place.
    current = fields.BooleanField(default=True)

    class Meta:
        abstract = True


class Mention(Occurrence):
    on_purge = DELETE_WITH_DOCUMENT

    entity: GraphEntity = belongs_to("GraphEntity")
    entity_id: UUID


class Event(Occurrence, Extracted):
    entity_kind = EntityKind.EVENT
    on_purge = DELETE_WITH_DOCUMENT

    analysis_id = fields.UUIDField()
    lemma = fields.TextField()
    # Of the verb as written, and of its lemma: an irregular one has two.
    stem = fields.CharField(max_length=100)
    lemma_stem = fields.CharField(max_length=100)
    negated = fields.BooleanField()

    class Meta:
        indexes = (("corpus_id", "stem"), ("corpus_id", "lemma_stem"))

    def describe_briefly(self) -> str:
        return f"{'not ' * self.negated}{self.text} ({self.place.label})"


class EventRole(Occurrence):
    on_purge = DELETE_WITH_DOCUMENT
    plural = "roles"

    event: Event = belongs_to("Event")
    event_id: UUID
    karaka = choice(Karaka)
    # Null for a pronoun.
    entity: GraphEntity | None = belongs_to("GraphEntity", null=True)
    entity_id: UUID | None

    class Meta:
        table = "event_role"

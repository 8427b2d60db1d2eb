"""The knowledge graph, and the record of how each sentence was analysed."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any
from uuid import UUID

from tortoise import fields

from domain import states
from domain.audit import EntityKind
from domain.graph.findings import Finding, Generator, Karaka
from domain.graph.rules import Rules
from storage.models.base import Entity, Stateful, Table, belongs_to, choice, sha256
from storage.models.documents import Derived
from storage.models.texts import Cited, Sentence

Stored = list[dict[str, Any]]


def stored(findings: Sequence[Finding]) -> Stored:
    return [asdict(each) for each in findings]


def findings_in(rows: Stored) -> list[Finding]:
    return [Finding(**each) for each in rows]


class GraphSettings(Table):
    # There is one row. Updating it is the lock on the count of sentences in progress, which spans corpora.
    id = fields.IntField(primary_key=True)
    rules: dict[str, Any] = fields.JSONField(default=dict)
    revision = fields.BigIntField(default=0)

    class Meta:
        table = "graph_settings"


class GraphRun(Derived, Stateful):
    entity_kind = EntityKind.GRAPH_RUN
    machine = states.GRAPH_RUN

    state = choice(states.GraphStatus)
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


class Analysis(Derived, Stateful):
    entity_kind = EntityKind.ANALYSIS
    machine = states.ANALYSIS

    state = choice(states.AnalysisStatus)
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


class PhaseResult(Derived, Stateful):
    entity_kind = EntityKind.PHASE
    machine = states.PHASE

    state = choice(states.PhaseStatus)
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


class Variation(Derived, Stateful):
    entity_kind = EntityKind.VARIATION
    machine = states.VARIATION

    state = choice(states.VariationStatus)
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
        is_done = self.state in (states.VariationStatus.COMPLETED, states.VariationStatus.FAILED)
        return not is_done or None in (self.marks or ())


class GraphEntity(Derived, Entity):
    entity_kind = EntityKind.ENTITY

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
    entity: GraphEntity = belongs_to("GraphEntity")
    entity_id: UUID


class Event(Occurrence, Entity):
    entity_kind = EntityKind.EVENT

    analysis_id = fields.UUIDField()
    lemma = fields.TextField()
    # Of the verb as written, and of its lemma: an irregular one has two.
    stem = fields.CharField(max_length=100)
    lemma_stem = fields.CharField(max_length=100)
    negated = fields.BooleanField()

    class Meta:
        indexes = (("corpus_id", "stem"), ("corpus_id", "lemma_stem"))


class EventRole(Occurrence):
    event: Event = belongs_to("Event")
    event_id: UUID
    karaka = choice(Karaka)
    # Null for a pronoun.
    entity: GraphEntity | None = belongs_to("GraphEntity", null=True)
    entity_id: UUID | None

    class Meta:
        table = "event_role"

"""The tables of the knowledge graph, and of how each sentence was analysed."""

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

StoredFindings = list[dict[str, Any]]
"""A list of findings, as JSON columns store it."""


def encode_findings(findings: Sequence[Finding]) -> StoredFindings:
    """Convert findings to their JSON form."""
    return [asdict(each) for each in findings]


def decode_findings(rows: StoredFindings) -> list[Finding]:
    """Rebuild findings from their JSON form."""
    return [Finding(**each) for each in rows]


class GraphSettings(Table):
    # The store's settings for building graphs, in a single row. Updating the row is also the lock on the
    # count of sentences in progress, which spans corpora.
    on_purge = OnPurge(keep=("rules",))

    id = fields.IntField(primary_key=True)
    rules: dict[str, Any] = fields.JSONField(default=dict)
    revision = fields.BigIntField(default=0)

    class Meta:
        table = "graph_settings"


class GraphRun(Derived, Stateful):
    # One run that builds the knowledge graph from a range of a document's sentences.
    entity_kind = EntityKind.GRAPH_RUN
    machine = GRAPH_RUN
    on_purge = DELETE_WITH_DOCUMENT

    state = choice(GraphStatus)
    generator = choice(Generator)
    model = fields.TextField()
    # Whether the run advances automatically, rather than one step at a time at a client's request.
    self_driven = fields.BooleanField()
    requested_by = fields.TextField()
    # Positions of sentences in the document. The run's sentences before `next_position` have an analysis.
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
        """Whether a person paused the run. A run that paused by itself records what it is waiting for."""
        return self.state is GraphStatus.PAUSED and not self.waiting_for


class Analysis(Derived, Stateful):
    # The analysis of one sentence in one graph run.
    entity_kind = EntityKind.ANALYSIS
    machine = ANALYSIS
    on_purge = DELETE_WITH_DOCUMENT

    state = choice(AnalysisStatus)
    run: GraphRun = belongs_to("GraphRun")
    run_id: UUID
    sentence: Sentence = belongs_to("Sentence")
    sentence_id: UUID
    # A hash of the sentence's text, the generator and the model. Analyses with the same key share a result.
    key: str = sha256()
    # The graph settings as they were when the analysis began.
    settings: dict[str, Any] = fields.JSONField(default=dict)
    phase = fields.TextField(null=True)
    # Until this time, it counts towards the limit on sentences in progress.
    held_until = fields.DatetimeField(null=True)
    # The findings, by phase. A reused analysis has its own copy, so that it outlasts a purge of its source.
    results: dict[str, StoredFindings] = fields.JSONField(default=dict)
    verified = fields.BooleanField(default=False)
    reused_from_id = fields.UUIDField(null=True)
    # Whether the sentence has been corrected since, and is yet to be analysed again.
    outdated = fields.BooleanField(default=False, db_default=False)
    failure = fields.TextField(null=True)
    started_at = fields.DatetimeField(null=True)
    ended_at = fields.DatetimeField(null=True)

    class Meta:
        indexes = (("corpus_id", "key"), ("run_id", "state"), ("held_until",))

    @property
    def rules(self) -> Rules:
        """The graph settings that apply to this analysis."""
        return Rules(**self.settings)

    def describe_briefly(self) -> str:
        return "Reused analysis" if self.reused_from_id else "Analysis"


class PhaseResult(Derived, Stateful):
    # One phase of a sentence's analysis, such as finding its entities, and which variation was best.
    entity_kind = EntityKind.PHASE
    machine = PHASE
    on_purge = DELETE_WITH_DOCUMENT

    state = choice(PhaseStatus)
    analysis: Analysis = belongs_to("Analysis")
    analysis_id: UUID
    name = fields.CharField(max_length=50)
    # Whether the variations agreed. Null until that has been checked.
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
    # One candidate answer in a phase of an analysis, with its scores.
    entity_kind = EntityKind.VARIATION
    machine = VARIATION
    on_purge = DELETE_WITH_DOCUMENT

    state = choice(VariationStatus)
    phase: PhaseResult = belongs_to("PhaseResult")
    phase_id: UUID
    round = fields.IntField()
    number = fields.IntField()
    # 0 for a first answer. A refinement has one more than the variation that it refines, `parent_id`.
    attempt = fields.IntField()
    parent_id = fields.UUIDField(null=True)
    request_id = fields.UUIDField(null=True)
    found: StoredFindings | None = fields.JSONField(null=True)
    fidelity = fields.FloatField(default=0)
    feedback: list[str] = fields.JSONField(default=list)
    # The scorer's score at each temperature. The list is null until scoring starts, and each score until it
    # comes.
    marks: list[int | None] | None = fields.JSONField(null=True)

    class Meta:
        unique_together = (("phase", "round", "number", "attempt"),)

    @property
    def findings(self) -> list[Finding] | None:
        return None if self.found is None else decode_findings(self.found)

    @property
    def scores(self) -> list[int]:
        """The scorer's scores, or an empty list until all of them have arrived."""
        return [] if None in (self.marks or [None]) else [mark or 0 for mark in self.marks or ()]

    @property
    def is_busy(self) -> bool:
        """Whether the variation is still being generated or scored."""
        is_done = self.state in (VariationStatus.COMPLETED, VariationStatus.FAILED)
        return not is_done or None in (self.marks or ())

    def describe_briefly(self) -> str:
        round_ = f", round {self.round + 1}" if self.round else ""
        refinement = f", refinement {self.attempt}" if self.attempt else ""
        return f"Variation {self.number}{round_}{refinement}"


class GraphEntity(Extracted):
    # One thing that a document's sentences name, such as "valve 104": a node of the knowledge graph.
    entity_kind = EntityKind.ENTITY
    on_purge = DELETE_WITH_DOCUMENT

    key: str = sha256()
    # The name that it was first mentioned by.
    name = fields.TextField()
    # The head noun of the name: "valve" in "control valve".
    head = fields.CharField(max_length=100)
    numeral = fields.CharField(max_length=20, null=True)
    # The position of its first mention, by sentence and then by offset. This orders entities.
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
        """The entity's name, followed by its reference numeral if it has one."""
        return f"{self.name} {self.numeral}" if self.numeral else self.name

    def describe_briefly(self) -> str:
        return self.title


class Occurrence(Cited):
    """A span of a document's text that an analysis found. `position` is that of its sentence."""

    sentence: Sentence = belongs_to("Sentence")
    sentence_id: UUID
    start = fields.IntField()
    end = fields.IntField()
    text = fields.TextField()
    verified = fields.BooleanField()
    # False once another generator's analysis of the sentence has replaced it.
    current = fields.BooleanField(default=True)

    class Meta:
        abstract = True


class Mention(Occurrence):
    # One place where a sentence names a graph entity.
    on_purge = DELETE_WITH_DOCUMENT

    entity: GraphEntity = belongs_to("GraphEntity")
    entity_id: UUID


class Event(Occurrence, Extracted):
    # One action or state that a verb in a sentence expresses. The span is the verb's.
    entity_kind = EntityKind.EVENT
    on_purge = DELETE_WITH_DOCUMENT

    analysis_id = fields.UUIDField()
    lemma = fields.TextField()
    # The stems of the verb as written and of its lemma, which differ for an irregular verb.
    stem = fields.CharField(max_length=100)
    lemma_stem = fields.CharField(max_length=100)
    negated = fields.BooleanField()

    class Meta:
        indexes = (("corpus_id", "stem"), ("corpus_id", "lemma_stem"))

    def describe_briefly(self) -> str:
        return f"{'not ' * self.negated}{self.text} ({self.place.label})"


class EventRole(Occurrence):
    # One participant in an event, with its kāraka: its semantic role, such as agent or instrument.
    on_purge = DELETE_WITH_DOCUMENT
    plural = "roles"

    event: Event = belongs_to("Event")
    event_id: UUID
    karaka = choice(Karaka)
    # The entity in the role, or null for a pronoun.
    entity: GraphEntity | None = belongs_to("GraphEntity", null=True)
    entity_id: UUID | None

    class Meta:
        table = "event_role"

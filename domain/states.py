"""The state machines, as data. The ledger refuses any move that is not listed here."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, TypeVar

from domain.errors import ErrorCode, Refusal


class Trigger(StrEnum):
    AUTOMATIC = "AUTOMATIC"
    HITL = "HITL"
    MANUAL = "MANUAL"
    EXTERNAL = "EXTERNAL"


class DocumentState(StrEnum):
    INGESTED = "INGESTED"
    NORMALIZED = "NORMALIZED"
    TEXT_EXTRACTED = "TEXT_EXTRACTED"
    IMAGES_EXTRACTED = "IMAGES_EXTRACTED"
    PARTIALLY_PROCESSED = "PARTIALLY_PROCESSED"
    READY = "READY"
    BLOCKED = "BLOCKED"
    FAILED = "FAILED"
    REPROCESSING = "REPROCESSING"


class ImageState(StrEnum):
    IMAGE_EXTRACTED = "IMAGE_EXTRACTED"
    HASHED = "HASHED"
    DUPLICATE_CHECKED = "DUPLICATE_CHECKED"
    DUPLICATE_LINKED = "DUPLICATE_LINKED"
    UNIQUE = "UNIQUE"
    IGNORED = "IGNORED"
    NEEDS_INTERPRETATION = "NEEDS_INTERPRETATION"
    INTERPRETED = "INTERPRETED"
    NEEDS_HITL = "NEEDS_HITL"
    CANONICALIZED = "CANONICALIZED"
    REPROCESSING = "REPROCESSING"
    READY = "READY"
    BLOCKED = "BLOCKED"
    FAILED = "FAILED"


class DescriptionState(StrEnum):
    DRAFT = "DRAFT"
    READY = "READY"
    REPROCESSING = "REPROCESSING"
    BLOCKED = "BLOCKED"
    FAILED = "FAILED"
    ARCHIVED = "ARCHIVED"


class ReprocessingStatus(StrEnum):
    RUNNING = "RUNNING"
    OVERDUE = "OVERDUE"
    COMPLETED = "COMPLETED"
    ABORTED = "ABORTED"
    FAILED = "FAILED"


class JobStatus(StrEnum):
    PENDING = "PENDING"
    PROCESSING = "PROCESSING"
    COMPLETED = "COMPLETED"
    PARTIAL_SUCCESS = "PARTIAL_SUCCESS"
    FAILED = "FAILED"


class TaskStatus(StrEnum):
    OPEN = "OPEN"
    RESOLVED = "RESOLVED"
    CLOSED = "CLOSED"


class GraphStatus(StrEnum):
    NOT_STARTED = "NOT_STARTED"
    IN_PROGRESS = "IN_PROGRESS"
    PAUSED = "PAUSED"
    COMPLETE = "COMPLETE"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"


class AnalysisStatus(StrEnum):
    PENDING = "PENDING"
    IN_PROGRESS = "IN_PROGRESS"
    COMPLETE = "COMPLETE"
    FAILED = "FAILED"


class PhaseStatus(StrEnum):
    NOT_STARTED = "NOT_STARTED"
    IN_PROGRESS = "IN_PROGRESS"
    COMPLETE = "COMPLETE"
    FAILED = "FAILED"


class VariationStatus(StrEnum):
    PENDING = "PENDING"
    GENERATING = "GENERATING"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"


class ChartStatus(StrEnum):
    PROPOSING = "PROPOSING"
    READY = "READY"
    FAILED = "FAILED"


class EvidenceStatus(StrEnum):
    PROPOSED = "PROPOSED"
    ACCEPTED = "ACCEPTED"
    REJECTED = "REJECTED"


State = TypeVar("State", bound=StrEnum)


@dataclass(frozen=True)
class Machine(Generic[State]):
    """Where an entity starts, and which triggers may take it from one state to another."""

    subject: str
    start: State
    moves: Mapping[tuple[State, State], frozenset[Trigger]]

    @property
    def states(self) -> list[State]:
        return list(type(self.start))

    def allows(self, source: State, target: State, trigger: Trigger) -> bool:
        return trigger in self.moves.get((source, target), ())

    def targets(self, source: State, trigger: Trigger) -> list[State]:
        return [target for target in type(source) if self.allows(source, target, trigger)]

    def in_order(self) -> list[tuple[State, State, list[Trigger]]]:
        """Every move, in the order in which the states and the triggers are declared."""
        pairs = ((one, other) for one in self.states for other in self.states)
        return [
            (*pair, [each for each in Trigger if each in self.moves[pair]])
            for pair in pairs
            if pair in self.moves
        ]

    def check(self, source: State, target: State, trigger: Trigger) -> None:
        if not self.allows(source, target, trigger):
            allowed = ", ".join(self.targets(source, trigger)) or "none"
            raise Refusal(
                ErrorCode.CONFLICT,
                f"The {self.subject} is {source} and cannot become {target}. Allowed from here: {allowed}.",
            )


def _machine(
    subject: str, start: State, *rules: tuple[set[State], set[State], set[Trigger]]
) -> Machine[State]:
    moves: dict[tuple[State, State], frozenset[Trigger]] = {}
    for sources, targets, triggers in rules:
        for move in ((source, target) for source in sources for target in targets if source != target):
            moves[move] = moves.get(move, frozenset()) | triggers
    return Machine(subject, start, moves)


_AUTOMATIC = {Trigger.AUTOMATIC}
_MANUAL = {Trigger.MANUAL}
_PERSON = {Trigger.HITL, Trigger.MANUAL}
_ANYONE = set(Trigger)

_D = DocumentState
READING = {_D.INGESTED, _D.NORMALIZED, _D.TEXT_EXTRACTED}
"""A document whose images are not yet known."""
OUTCOMES = {_D.IMAGES_EXTRACTED, _D.PARTIALLY_PROCESSED, _D.READY, _D.BLOCKED}
"""The states that the completion rules choose between. Any may follow any other."""

DOCUMENT = _machine(
    "document",
    _D.INGESTED,
    ({_D.INGESTED}, {_D.NORMALIZED}, _AUTOMATIC),
    ({_D.NORMALIZED}, {_D.TEXT_EXTRACTED}, _AUTOMATIC),
    ({_D.TEXT_EXTRACTED}, {_D.IMAGES_EXTRACTED}, _AUTOMATIC),
    (OUTCOMES, OUTCOMES, _AUTOMATIC),
    (OUTCOMES, {_D.READY}, _MANUAL),  # a manager's override
    (set(_D), {_D.FAILED}, _ANYONE),
    ({_D.FAILED}, READING | OUTCOMES, _MANUAL),  # a retry resumes the failed step
    ({_D.FAILED}, {_D.INGESTED}, {Trigger.EXTERNAL}),  # a URL that could not be fetched is sent again
    ({_D.READY, _D.BLOCKED}, {_D.REPROCESSING}, _PERSON),
    ({_D.REPROCESSING}, {_D.READY, _D.BLOCKED}, _AUTOMATIC),
)

_I = ImageState
IN_FLIGHT = {
    _I.IMAGE_EXTRACTED,
    _I.HASHED,
    _I.DUPLICATE_CHECKED,
    _I.UNIQUE,
    _I.NEEDS_INTERPRETATION,
    _I.INTERPRETED,
    _I.CANONICALIZED,
    _I.REPROCESSING,
}
"""An image that moves on without a person."""

IMAGE = _machine(
    "image",
    _I.IMAGE_EXTRACTED,
    ({_I.IMAGE_EXTRACTED}, {_I.HASHED}, _AUTOMATIC),
    ({_I.HASHED}, {_I.DUPLICATE_CHECKED}, _AUTOMATIC),
    ({_I.DUPLICATE_CHECKED}, {_I.DUPLICATE_LINKED, _I.UNIQUE, _I.BLOCKED}, _AUTOMATIC),
    ({_I.BLOCKED}, {_I.DUPLICATE_LINKED}, _PERSON),
    ({_I.BLOCKED}, {_I.HASHED}, _ANYONE),  # rejected, or the candidate is gone: check again
    ({_I.DUPLICATE_LINKED}, {_I.UNIQUE}, _ANYONE),  # unlinked, or promoted to canonical
    ({_I.READY}, {_I.DUPLICATE_LINKED}, _PERSON),  # replaced as canonical
    ({_I.UNIQUE}, {_I.NEEDS_INTERPRETATION}, _AUTOMATIC),
    ({_I.NEEDS_INTERPRETATION}, {_I.INTERPRETED}, _AUTOMATIC),
    ({_I.INTERPRETED}, {_I.CANONICALIZED, _I.NEEDS_HITL}, _AUTOMATIC),
    ({_I.NEEDS_HITL}, {_I.CANONICALIZED}, _PERSON),
    ({_I.CANONICALIZED}, {_I.READY}, _AUTOMATIC),
    (set(_I), {_I.IGNORED, _I.FAILED}, _ANYONE),
    ({_I.IGNORED}, {_I.HASHED}, _PERSON),  # brought back
    ({_I.FAILED}, {_I.IMAGE_EXTRACTED, _I.HASHED, _I.UNIQUE}, _MANUAL),  # a retry
    ({_I.FAILED}, {_I.READY, _I.DUPLICATE_LINKED}, _MANUAL),  # a retry, after a rollback
    ({_I.READY}, {_I.NEEDS_INTERPRETATION}, _MANUAL | _AUTOMATIC),  # its description is purged or withdrawn
    ({_I.READY, _I.CANONICALIZED, _I.DUPLICATE_LINKED, _I.BLOCKED, _I.IGNORED}, {_I.REPROCESSING}, _PERSON),
    ({_I.REPROCESSING}, {_I.READY, _I.BLOCKED, _I.NEEDS_HITL, _I.DUPLICATE_LINKED}, _AUTOMATIC),
)

_S = DescriptionState
DESCRIPTION = _machine(
    "description",
    _S.DRAFT,
    ({_S.DRAFT}, {_S.READY}, _ANYONE),
    ({_S.READY}, {_S.REPROCESSING}, _MANUAL),
    ({_S.REPROCESSING}, {_S.READY, _S.BLOCKED}, _AUTOMATIC),
    ({_S.REPROCESSING}, {_S.FAILED}, _ANYONE),
    ({_S.BLOCKED}, {_S.READY}, _ANYONE),  # the new version was turned down, or has lost its point
    ({_S.FAILED}, {_S.READY}, _MANUAL),  # a retry
    (set(_S) - {_S.REPROCESSING}, {_S.ARCHIVED}, _AUTOMATIC),
)

_R = ReprocessingStatus
UNDER_WAY = {_R.RUNNING, _R.OVERDUE}

REPROCESSING = _machine(
    "reprocessing",
    _R.RUNNING,
    ({_R.RUNNING}, {_R.OVERDUE}, _AUTOMATIC),
    ({_R.OVERDUE}, {_R.RUNNING}, _MANUAL),  # extended
    (UNDER_WAY, {_R.COMPLETED, _R.FAILED}, _AUTOMATIC),
    (UNDER_WAY, {_R.ABORTED}, _MANUAL),
)

JOB_ENDINGS = {JobStatus.COMPLETED, JobStatus.PARTIAL_SUCCESS, JobStatus.FAILED}

JOB = _machine(
    "job",
    JobStatus.PENDING,
    ({JobStatus.PENDING}, {JobStatus.PROCESSING}, _AUTOMATIC),
    ({JobStatus.PROCESSING}, JOB_ENDINGS, _AUTOMATIC),
)

TASK = _machine(
    "task",
    TaskStatus.OPEN,
    ({TaskStatus.OPEN}, {TaskStatus.RESOLVED}, {Trigger.HITL}),
    ({TaskStatus.OPEN}, {TaskStatus.CLOSED}, _ANYONE),
)

_G = GraphStatus
GRAPH_UNDER_WAY = {_G.IN_PROGRESS, _G.PAUSED}

GRAPH_RUN = _machine(
    "graph run",
    _G.IN_PROGRESS,
    (GRAPH_UNDER_WAY, GRAPH_UNDER_WAY, _AUTOMATIC | _MANUAL),
    (GRAPH_UNDER_WAY, {_G.CANCELLED}, _PERSON),
    (GRAPH_UNDER_WAY, {_G.COMPLETE, _G.FAILED}, _AUTOMATIC),
)

_A = AnalysisStatus
ANALYSIS = _machine(
    "analysis",
    _A.PENDING,
    ({_A.PENDING}, {_A.IN_PROGRESS}, _AUTOMATIC | _MANUAL),
    # From PENDING when it is reused.
    ({_A.PENDING, _A.IN_PROGRESS}, {_A.COMPLETE, _A.FAILED}, _AUTOMATIC | _MANUAL),
)

PHASE = _machine(
    "phase",
    PhaseStatus.IN_PROGRESS,
    ({PhaseStatus.IN_PROGRESS}, {PhaseStatus.COMPLETE, PhaseStatus.FAILED}, _AUTOMATIC | _MANUAL),
)

_V = VariationStatus
VARIATION = _machine(
    "variation",
    _V.PENDING,
    ({_V.PENDING}, {_V.GENERATING}, _AUTOMATIC),
    ({_V.PENDING, _V.GENERATING}, {_V.COMPLETED, _V.FAILED}, _AUTOMATIC),
)

CHART = _machine(
    "chart",
    ChartStatus.PROPOSING,
    ({ChartStatus.PROPOSING}, {ChartStatus.READY, ChartStatus.FAILED}, _AUTOMATIC),
    ({ChartStatus.READY}, {ChartStatus.PROPOSING}, _AUTOMATIC),  # a limitation was split
    ({ChartStatus.FAILED}, {ChartStatus.PROPOSING}, _AUTOMATIC | _MANUAL),
)

EVIDENCE = _machine(
    "evidence",
    EvidenceStatus.PROPOSED,
    (set(EvidenceStatus), {EvidenceStatus.ACCEPTED, EvidenceStatus.REJECTED}, _PERSON),
)

MACHINES: tuple[Machine[Any], ...] = (
    *(DOCUMENT, IMAGE, DESCRIPTION, REPROCESSING, TASK, JOB),
    *(GRAPH_RUN, ANALYSIS, PHASE, VARIATION),
    *(CHART, EVIDENCE),
)

"""The states of a graph run, an analysis, a phase and a variation, and their transitions."""

from enum import StrEnum

from domain.audit.events import EntityKind
from domain.state_machine import AUTOMATIC, MANUAL, PERSON, define_machine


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


_G = GraphStatus
GRAPH_UNDER_WAY = {_G.IN_PROGRESS, _G.PAUSED}

GRAPH_RUN = define_machine(
    EntityKind.GRAPH_RUN,
    _G.IN_PROGRESS,
    (GRAPH_UNDER_WAY, GRAPH_UNDER_WAY, AUTOMATIC | MANUAL),
    (GRAPH_UNDER_WAY, {_G.CANCELLED}, PERSON),
    (GRAPH_UNDER_WAY, {_G.COMPLETE, _G.FAILED}, AUTOMATIC),
)

_A = AnalysisStatus
ANALYSIS = define_machine(
    EntityKind.ANALYSIS,
    _A.PENDING,
    ({_A.PENDING}, {_A.IN_PROGRESS}, AUTOMATIC | MANUAL),
    # From PENDING when it is reused.
    ({_A.PENDING, _A.IN_PROGRESS}, {_A.COMPLETE, _A.FAILED}, AUTOMATIC | MANUAL),
)

PHASE = define_machine(
    EntityKind.PHASE,
    PhaseStatus.IN_PROGRESS,
    ({PhaseStatus.IN_PROGRESS}, {PhaseStatus.COMPLETE, PhaseStatus.FAILED}, AUTOMATIC | MANUAL),
)

_V = VariationStatus
VARIATION = define_machine(
    EntityKind.VARIATION,
    _V.PENDING,
    ({_V.PENDING}, {_V.GENERATING}, AUTOMATIC),
    ({_V.PENDING, _V.GENERATING}, {_V.COMPLETED, _V.FAILED}, AUTOMATIC),
)

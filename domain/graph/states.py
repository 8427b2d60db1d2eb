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


GRAPH_UNDER_WAY = {GraphStatus.IN_PROGRESS, GraphStatus.PAUSED}

GRAPH_RUN = define_machine(
    EntityKind.GRAPH_RUN,
    GraphStatus.IN_PROGRESS,
    (GRAPH_UNDER_WAY, GRAPH_UNDER_WAY, AUTOMATIC | MANUAL),
    (GRAPH_UNDER_WAY, {GraphStatus.CANCELLED}, PERSON),
    (GRAPH_UNDER_WAY, {GraphStatus.COMPLETE, GraphStatus.FAILED}, AUTOMATIC),
)

ANALYSIS = define_machine(
    EntityKind.ANALYSIS,
    AnalysisStatus.PENDING,
    ({AnalysisStatus.PENDING}, {AnalysisStatus.IN_PROGRESS}, AUTOMATIC | MANUAL),
    # An analysis ends straight from PENDING when an earlier one of the same sentence is reused.
    (
        {AnalysisStatus.PENDING, AnalysisStatus.IN_PROGRESS},
        {AnalysisStatus.COMPLETE, AnalysisStatus.FAILED},
        AUTOMATIC | MANUAL,
    ),
)

PHASE = define_machine(
    EntityKind.PHASE,
    PhaseStatus.IN_PROGRESS,
    ({PhaseStatus.IN_PROGRESS}, {PhaseStatus.COMPLETE, PhaseStatus.FAILED}, AUTOMATIC | MANUAL),
)

VARIATION = define_machine(
    EntityKind.VARIATION,
    VariationStatus.PENDING,
    ({VariationStatus.PENDING}, {VariationStatus.GENERATING}, AUTOMATIC),
    (
        {VariationStatus.PENDING, VariationStatus.GENERATING},
        {VariationStatus.COMPLETED, VariationStatus.FAILED},
        AUTOMATIC,
    ),
)

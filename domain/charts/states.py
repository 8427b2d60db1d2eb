"""The states of a chart and of its evidence, and their transitions."""

from enum import StrEnum

from domain.audit.events import EntityKind
from domain.state_machine import AUTOMATIC, MANUAL, PERSON, define_machine


class ChartStatus(StrEnum):
    PROPOSING = "PROPOSING"
    READY = "READY"
    FAILED = "FAILED"


class EvidenceStatus(StrEnum):
    PROPOSED = "PROPOSED"
    ACCEPTED = "ACCEPTED"
    REJECTED = "REJECTED"


CHART = define_machine(
    EntityKind.CHART,
    ChartStatus.PROPOSING,
    ({ChartStatus.PROPOSING}, {ChartStatus.READY, ChartStatus.FAILED}, AUTOMATIC),
    ({ChartStatus.READY}, {ChartStatus.PROPOSING}, AUTOMATIC),  # a limitation was split
    ({ChartStatus.FAILED}, {ChartStatus.PROPOSING}, AUTOMATIC | MANUAL),
)

EVIDENCE = define_machine(
    EntityKind.EVIDENCE,
    EvidenceStatus.PROPOSED,
    (set(EvidenceStatus), {EvidenceStatus.ACCEPTED, EvidenceStatus.REJECTED}, PERSON),
)

"""The states of a reprocessing, and their transitions."""

from enum import StrEnum

from domain.audit.events import EntityKind
from domain.state_machine import AUTOMATIC, MANUAL, define_machine


class ReprocessingStatus(StrEnum):
    RUNNING = "RUNNING"
    OVERDUE = "OVERDUE"
    COMPLETED = "COMPLETED"
    ABORTED = "ABORTED"
    FAILED = "FAILED"


UNDER_WAY = {ReprocessingStatus.RUNNING, ReprocessingStatus.OVERDUE}

REPROCESSING = define_machine(
    EntityKind.REPROCESSING,
    ReprocessingStatus.RUNNING,
    ({ReprocessingStatus.RUNNING}, {ReprocessingStatus.OVERDUE}, AUTOMATIC),
    ({ReprocessingStatus.OVERDUE}, {ReprocessingStatus.RUNNING}, MANUAL),  # extended
    (UNDER_WAY, {ReprocessingStatus.COMPLETED, ReprocessingStatus.FAILED}, AUTOMATIC),
    (UNDER_WAY, {ReprocessingStatus.ABORTED}, MANUAL),
)

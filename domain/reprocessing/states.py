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


_R = ReprocessingStatus
UNDER_WAY = {_R.RUNNING, _R.OVERDUE}

REPROCESSING = define_machine(
    EntityKind.REPROCESSING,
    _R.RUNNING,
    ({_R.RUNNING}, {_R.OVERDUE}, AUTOMATIC),
    ({_R.OVERDUE}, {_R.RUNNING}, MANUAL),  # extended
    (UNDER_WAY, {_R.COMPLETED, _R.FAILED}, AUTOMATIC),
    (UNDER_WAY, {_R.ABORTED}, MANUAL),
)

"""Exposes the status of a reprocessing, with its descriptions."""

from domain.reprocessing.states import ReprocessingStatus
from graphql_schema.core.enums import expose

expose(
    ReprocessingStatus,
    "The status of a reprocessing.",
    RUNNING="In progress.",
    OVERDUE="Still in progress after its deadline. Extend or abort it.",
    COMPLETED="The new results are in use, or wait for a person.",
    ABORTED="A person stopped it, and the earlier results remain in use.",
    FAILED="It could not be done, and the earlier results remain in use.",
)

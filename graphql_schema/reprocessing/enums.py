"""The descriptions of the enums of reprocessing."""

from domain.reprocessing.states import ReprocessingStatus
from graphql_schema.core.enums import expose

expose(
    ReprocessingStatus,
    "How far a reprocessing has come.",
    RUNNING="Under way.",
    OVERDUE="Still under way past its deadline. Extend or abort it.",
    COMPLETED="Its results are in use, or wait for a person.",
    ABORTED="A person ended it, and the earlier results stand.",
    FAILED="It could not be done, and the earlier results stand.",
)

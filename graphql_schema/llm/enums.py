"""The descriptions of the enums of requests to language models."""

from domain.llm import prompts
from graphql_schema.core.enums import expose

expose(
    prompts.RequestStatus,
    "What came of a request to a model.",
    "ModelRequestStatus",
    SENT="No answer has come, or its worker stopped first.",
    ANSWERED="The reply fits its schema.",
    INVALID="The reply does not fit its schema.",
    FAILED="There was no reply.",
)

"""Exposes the status of a request to a language model, with its descriptions."""

from domain.llm import prompts
from graphql_schema.core.enums import expose

expose(
    prompts.RequestStatus,
    "The outcome of a request to a language model.",
    "ModelRequestStatus",
    SENT="No reply has arrived yet, or the worker stopped before one did.",
    ANSWERED="The reply matches the expected JSON schema.",
    INVALID="The reply does not match the expected JSON schema.",
    FAILED="The request failed without a reply.",
)

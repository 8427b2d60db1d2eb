"""The GraphQL types, queries, mutations and subscriptions: one module for each subject."""

# First, so that every module finds the domain's enums already described.
from graphql_schema import enums, patent_enums

__all__ = ["enums", "patent_enums"]

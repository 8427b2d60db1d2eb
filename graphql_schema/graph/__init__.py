"""The knowledge graph: its facts, how they came to be, and the mutations that build it."""

from graphql_schema.graph import enums

__all__ = ["enums"]

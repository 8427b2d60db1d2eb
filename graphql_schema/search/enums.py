"""Exposes the enums of search hits, with their descriptions."""

from domain.search import matches
from graphql_schema.core.enums import expose

expose(
    matches.MatchKind,
    "How a hit was found.",
    KEYWORD="The hit contains words of the query.",
    VECTOR="The hit is close to the query in meaning.",
)
expose(
    matches.HitKind,
    "Whether a hit is a passage or a figure.",
    PASSAGE="A chunk of the text.",
    FIGURE="An image.",
)

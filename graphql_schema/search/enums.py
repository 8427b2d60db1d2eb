"""The descriptions of the enums of search."""

from domain.search import matches
from graphql_schema.core.enums import expose

expose(
    matches.MatchKind,
    "How a hit was found.",
    KEYWORD="It has words of the query.",
    VECTOR="It is close to the query in meaning.",
)
expose(matches.HitKind, "What a hit is.", PASSAGE="A chunk of the text.", FIGURE="An image.")

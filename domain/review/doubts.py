"""Chooses the doubts that a person is asked about, those in a patent's record and claims, and lists them."""

from collections.abc import Iterable, Sequence

from domain.documents.citations import CiteMap, Paragraph
from domain.documents.citations.doubts import DoubtedWord
from domain.patents.record import Fact

_QUESTION = "The record or the claims may have been misread. Are they right?"


def doubts_to_review(
    cite_map: CiteMap, facts: Iterable[Fact], claims: Iterable[Paragraph]
) -> dict[DoubtedWord, str]:
    """Return the doubts in these facts and claims, in order, each with the name of the part that it is in."""
    parts = [
        *((fact.start, fact.end, fact.field.replace("_", " ").capitalize()) for fact in facts),
        *((claim.start, claim.end, f"Claim {claim.number}") for claim in claims),
    ]
    found = {doubt: name for start, end, name in parts for doubt in cite_map.doubts_in(start, end)}
    return dict(sorted(found.items()))


def question_about(
    cite_map: CiteMap, doubts: dict[DoubtedWord, str], discrepancies: Sequence[str]
) -> str | None:
    """Return a task's question, followed by a line for each discrepancy and doubt. None if there are none."""
    words = (
        f"{part}, at {cite_map.place(doubt.start, doubt.end).label}: “{doubt.text}”"
        for doubt, part in doubts.items()
    )
    lines = [" ".join(line.split()) for line in (*discrepancies, *words)]
    return "\n".join([_QUESTION, *lines]) if lines else None


def is_settled(question: str, settled: Iterable[str]) -> bool:
    """Return whether everything that a question lists was listed in questions that a person has settled."""
    return set(question.split("\n")) <= {line for each in settled for line in each.split("\n")}

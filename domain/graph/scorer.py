"""The prompt that asks a language model to score a variation from 1 to 100."""

import re
from collections.abc import Sequence

from pydantic import BaseModel, Field

from domain.graph.findings import Finding
from domain.llm.prompts import Prompt


class Score(BaseModel):
    score: int = Field(description="From 1, useless, to 100, right and complete.", ge=1, le=100)


SCORER_PROMPT = Prompt(
    "graph-scorer",
    1,
    "You mark another model's work. `task` is what it was asked to find in `sentence`, and `answer` is "
    "what it found. Score the answer for being right and complete.",
    Score,
)


def findings_for_scorer(findings: Sequence[Finding], sentence: str) -> list[dict[str, object]]:
    """Return a variation's findings in the JSON form that the scorer is shown, without empty fields."""
    items = (
        {
            "text": each.text,
            "label": each.label,
            "negated": each.negated,
            "kriya": each.verb is not None and re.split(r"[^\w-]", sentence[each.verb :], maxsplit=1)[0],
        }
        for each in findings
    )
    return [{name: value for name, value in each.items() if value} for each in items]

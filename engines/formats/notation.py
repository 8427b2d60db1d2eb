"""How the parts of a formula are written on one line, so that it keeps its meaning."""

from collections.abc import Iterable

from domain.errors import BadInput
from domain.text.exponents import Level, at_level

DEEPEST_FORMULA = 100


def too_deep() -> BadInput:
    return BadInput(
        f"nests a formula over {DEEPEST_FORMULA} deep", "Save or print it as a PDF, and add that."
    )


def grouped(term: str) -> str:
    """In brackets, unless it is one sign or one number."""
    term = term.strip()
    return term if len(term) == 1 or term.isdecimal() else f"({term})"


def root(term: str, degree: str = "") -> str:
    """The brackets keep a degree from reading as the exponent of what stands before it."""
    return f"({at_level(degree, Level.RAISED)}√({term}))" if degree.strip() else f"√({term})"


def in_a_row(terms: Iterable[tuple[str, bool]]) -> str:
    """Each term comes with whether it is a fraction, which is set apart: 2 1/3 is not 21/3."""
    written: list[str] = []
    after_fraction = False
    for term, is_fraction in terms:
        if not term:
            continue
        before = written[-1][-1] if written else ""
        if (is_fraction and before.isalnum()) or (after_fraction and (term[0].isalnum() or term[0] in "(√")):
            written.append(" ")
        written.append(term)
        after_fraction = is_fraction
    return "".join(written)

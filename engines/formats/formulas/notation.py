"""The one-line notation for fractions and roots, shared by MathML and Word's equations."""

from collections.abc import Iterable

from domain.errors import BadInput
from domain.text.exponents import ScriptLevel, format_script

MAX_FORMULA_DEPTH = 100


def formula_too_deep_error() -> BadInput:
    return BadInput(
        f"nests a formula over {MAX_FORMULA_DEPTH} deep", "Save or print it as a PDF, and add that."
    )


def parenthesize(term: str) -> str:
    """Put a term in parentheses, unless it is one character or a whole number."""
    term = term.strip()
    return term if len(term) == 1 or term.isdecimal() else f"({term})"


def format_root(term: str, degree: str = "") -> str:
    """Write a root as √(x), or with a degree as (³√(x)).

    The outer parentheses keep the degree from reading as an exponent of the term before it.
    """
    return f"({format_script(degree, ScriptLevel.RAISED)}√({term}))" if degree.strip() else f"√({term})"


def join_terms(terms: Iterable[tuple[str, bool]]) -> str:
    """Join a formula's terms, which are given as (text, is_fraction) pairs.

    A space is put beside a fraction where needed, so that 2 followed by 1/3 does not read as 21/3.
    """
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

"""Recognises the start of a patent's claims, the start of each claim, and the end of a clause."""

import re

_INTRODUCTION = re.compile(
    r"(what (is|are|i|we) claim\w*|(i|we) (hereby )?claim\b|the (invention )?claim(s|ed)( (is|are)\b|:?$)"
    r"|it is claimed|having (thus |now )?described .{0,60}claim|(patent)?ansprüche:?$|revendications:?$"
    r"|(listing of |amendments to the )?claims?:?$|权 ?利 ?要 ?求 ?书?$|[【\[]?(特許)?請求の範囲)",
    re.IGNORECASE,
)
_CLAIM = re.compile(r"(?:Claim )?(\d{1,3}) ?[.．、] ?(?:[A-Z(\u3400-\u9fff])|[【\[]請求項 ?(\d{1,3}) ?[】\]]")
_FIRST_CLAIM = re.compile(r"1 ?[.．、] ?(An? |一种)|1\s?\.?[-–]\d+\.? \(cancel|[【\[]請求項")
_CLAUSE_END = re.compile(r"[;:；：](\s?(and|or|wherein|以及|和|或))?$|^(and|or)$")


def introduces_claims(text: str) -> bool:
    """Return whether the text starts with words that introduce the claims, such as "What is claimed is"."""
    return bool(_INTRODUCTION.match(text))


def starts_claims(text: str) -> bool:
    """Return whether the text opens a patent's claims section, with an introduction or with claim 1.

    A publication may go straight from its last paragraph to its first claim.
    """
    return introduces_claims(text) or bool(_FIRST_CLAIM.match(text))


def starts_claim(text: str) -> bool:
    """Return whether the text starts with a claim's number."""
    return bool(_CLAIM.match(text))


def ends_clause(text: str) -> bool:
    """Return whether the text ends a clause of a claim, as with a colon, a semicolon or "; and"."""
    return bool(_CLAUSE_END.search(text))

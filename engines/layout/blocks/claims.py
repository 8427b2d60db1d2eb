"""Recognises where a patent's claims begin, and where each claim does."""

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
    return bool(_INTRODUCTION.match(text))


def starts_claims(text: str) -> bool:
    """A publication may go straight from its last paragraph to its first claim."""
    return introduces_claims(text) or bool(_FIRST_CLAIM.match(text))


def starts_claim(text: str) -> bool:
    return bool(_CLAIM.match(text))


def ends_clause(text: str) -> bool:
    return bool(_CLAUSE_END.search(text))

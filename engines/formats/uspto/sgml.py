"""The conversion of a grant of 2001, which is SGML (ST.32, version 2.4), to the XML used from 2002.

SGML leaves empty elements unclosed, and this closes them. No other missing end tag is supplied, so a
truncated file still fails to parse.
"""

import re

# Declared EMPTY by the DTD. CLREF has content from 2002 on.
_EMPTY_NAMES = (
    "B221US B473US B597US CHEMCDX CHEMMOL CITED-BY-EXAMINER CITED-BY-OTHER CLREF COLSPEC CRF "
    "CUSTOM-CHARACTER DEL-E DEL-S DFREF EMI EMR FOR INS-E INS-S LSTREF MATHEMATICA PAREF SEQREF "
    "SPANSPEC TBLREF"
)
_EMPTY_TAGS = frozenset(_EMPTY_NAMES.split())
# SGML ignores the case of names. These are capitals in 2001, and small letters in the XML.
_TABLE_TAGS = ("TABLE", "TGROUP", "COLSPEC", "SPANSPEC", "THEAD", "TBODY", "ROW", "ENTRY")
_TAG = re.compile(r"<(?P<slash>/?)(?P<name>[A-Za-z][\w.-]*+)(?P<rest>[^<>]*+)>")
_ATTRIBUTE_NAME = re.compile(r"(?<=\s)[A-Z]++(?==)")
_SPACED_REFERENCE = re.compile(r"(&[A-Za-z]\w*+) ;")
# In SGML these two stand for themselves wherever no markup can follow.
_BARE_AMPERSAND = re.compile(r"&(?![A-Za-z#][\w.]{0,31};)")
_BARE_LESS_THAN = re.compile(r"<(?![A-Za-z/!?])")


def sgml_to_xml(grant: str) -> str:
    """Convert a grant's SGML to XML. It is safe to pass a grant that is XML already."""
    grant = _BARE_AMPERSAND.sub("&amp;", _SPACED_REFERENCE.sub(r"\1;", grant))
    grant = _BARE_LESS_THAN.sub("&lt;", grant)
    closed = {tag["name"] for tag in _TAG.finditer(grant) if tag["slash"]}

    def rewrite(tag: re.Match[str]) -> str:
        name, rest = tag["name"], tag["rest"]
        # MathML alone is in small letters, and has a hundred empty elements.
        if (name in _EMPTY_TAGS or name.islower()) and name not in closed and not rest.endswith("/"):
            rest += "/"
        if name in _TABLE_TAGS:
            name, rest = name.lower(), _ATTRIBUTE_NAME.sub(lambda it: it[0].lower(), rest)
        return f"<{tag['slash']}{name}{rest}>"

    return _TAG.sub(rewrite, grant)

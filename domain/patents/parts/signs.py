"""The forms of a reference sign: a numeral such as 10a, or a letter such as B'."""

import re
import unicodedata

NUMERAL = r"[A-Z]{0,2}\d{1,4}(?:[a-zA-Z]|-\d{1,2})?['′’″]{0,2}"
LETTER = r"[A-Za-z][\d¹²³⁴-⁹₀-₉]?['′’″]{0,3}"

_LETTER = re.compile(r"[A-Za-z]\d?'*")
_KEY = re.compile(r"([A-Za-z]*)(\d{0,9})(.*)", re.DOTALL)


def numeral_key(numeral: str) -> str:
    """Return a reference sign in normal form: in capitals, with any prime written as ' and any index level.

    Drawings and text often differ in these respects, so signs are compared by this key. A reference letter
    keeps its case, since A and a are different parts.
    """
    plain = re.sub("[′’]", "'", unicodedata.normalize("NFKC", numeral)).replace('"', "''")
    return plain if is_letter(plain) else plain.upper()


def is_letter(key: str) -> bool:
    """Return whether a key is that of a reference letter, such as A, b' or C2."""
    return bool(_LETTER.fullmatch(key))


def parent_numeral(key: str) -> str:
    """Return a numeral's key without its letter suffix or prime: 24 for 24B or 24'."""
    return re.sub(r"(?<=\d)'?[A-H]$", "", key.rstrip("'"))


def numeral_sort_key(key: str) -> tuple[str, int, str]:
    """Return a sort key that orders signs by prefix, number and suffix, so that 9 comes before 10A."""
    parts = _KEY.fullmatch(key)
    assert parts, "the pattern matches any text"
    return parts[1], int(parts[2] or 0), parts[3]

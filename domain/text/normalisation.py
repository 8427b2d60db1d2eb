"""The one normal form of text, and the names that files are known by."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence

from domain.errors import ErrorCode, Refusal

LONGEST_FILENAME = 255
LONGEST_NAME = 100

_LINE_END = re.compile(r"\r\n|[\r\v\x85\u2028]")
_PARAGRAPH_END = re.compile(r"[\f\u2029]")
# Control characters, byte-order marks and lone surrogates: no database stores all of them.
_UNSTORABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ufeff\ud800-\udfff]")
# The look-behind starts a match only where a run of spaces starts, which keeps long runs linear.
_TRAILING_SPACE = re.compile(r"(?<![^\S\n])[^\S\n]+$", re.MULTILINE)
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")
_BLANK_LINES = re.compile(r"\n{3,}")
_DIRECTION_MARKS = re.compile(r"[\u202a-\u202e\u2066-\u2069]")


def storable(text: str) -> str:
    """The text without the characters that a database would refuse or a terminal would obey."""
    return _UNSTORABLE.sub("", text)


def for_xml(text: str) -> str:
    return re.sub("[\v\f\ufffe\uffff]", "", storable(text))


def normalise(text: str) -> str:
    """NFC with Unix line ends, and no ligatures, trailing spaces or runs of blank lines.

    Not NFKC: that would turn 10⁶ into 106.
    """
    text = _PARAGRAPH_END.sub("\n\n", _LINE_END.sub("\n", text))
    text = unicodedata.normalize("NFC", _LIGATURE.sub(_spell_out, storable(text)))
    return _BLANK_LINES.sub("\n\n", _TRAILING_SPACE.sub("", text)).strip()


def _spell_out(ligature: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", ligature[0])


def content_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def clean_filename(name: str) -> str:
    """A name to show. It is never used as a path: files are stored by their content."""
    last_part = re.split(r"[/\\]", name)[-1]
    shown = " ".join(_DIRECTION_MARKS.sub("", normalise(last_part)).split())
    if len(shown) > LONGEST_FILENAME:
        ending = shown[-16:]
        shown = f"{shown[: LONGEST_FILENAME - len(ending) - 1]}…{ending}"
    return shown if shown.strip(".") else "unnamed"


def check_name(what: str, name: str) -> str:
    """A name that a user chose for a corpus, a token or a request."""
    if not name or name != name.strip() or len(name) > LONGEST_NAME or not name.isprintable():
        raise Refusal(
            ErrorCode.INVALID,
            f"{what} must be 1 to {LONGEST_NAME} printable characters, with no outer spaces.",
        )
    return name


def first_few(items: Sequence[str], most: int, between: str = ", ") -> str:
    """Joins up to `most` items for a message, and says how many are left out."""
    more = len(items) - most
    return between.join(items[:most]) + (f"{between}and {more:,} more" if more > 0 else "")

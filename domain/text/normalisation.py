"""Normalises text, cleans file names, and validates the names that users choose."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence

from domain.errors import ErrorCode, Refusal

MAX_FILENAME_LENGTH = 255
MAX_NAME_LENGTH = 100

_LINE_END = re.compile(r"\r\n|[\r\v\x85\u2028]")
_PARAGRAPH_END = re.compile(r"[\f\u2029]")
# Control characters, byte-order marks and lone surrogates, which some databases reject.
_UNSTORABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ufeff\ud800-\udfff]")
# The look-behind starts a match only where a run of spaces starts, which keeps long runs linear.
_TRAILING_SPACE = re.compile(r"(?<![^\S\n])[^\S\n]+$", re.MULTILINE)
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")
_BLANK_LINES = re.compile(r"\n{3,}")
_DIRECTION_MARKS = re.compile(r"[\u202a-\u202e\u2066-\u2069]")


def storable(text: str) -> str:
    """Remove the characters that a database would reject or a terminal would treat as commands."""
    return _UNSTORABLE.sub("", text)


def for_xml(text: str) -> str:
    """Remove the characters that XML does not allow, as well as those that `storable` removes."""
    return re.sub("[\v\f\ufffe\uffff]", "", storable(text))


def normalise(text: str) -> str:
    """Return the text in the normal form in which all text is stored.

    That is Unicode NFC with Unix line ends, and with ligatures expanded. Control characters, trailing spaces,
    extra blank lines and white space at either end are removed. NFKC is not used, because it would turn 10⁶
    into 106.
    """
    text = _PARAGRAPH_END.sub("\n\n", _LINE_END.sub("\n", text))
    text = unicodedata.normalize("NFC", _LIGATURE.sub(_expand_ligature, storable(text)))
    return _BLANK_LINES.sub("\n\n", _TRAILING_SPACE.sub("", text)).strip()


def content_hash(text: str) -> str:
    """Return the SHA-256 of the text's UTF-8 bytes, in hexadecimal."""
    return hashlib.sha256(text.encode()).hexdigest()


def clean_filename(name: str) -> str:
    """Return a file name that is safe to display: no folders or control characters, and of limited length.

    The result is never used as a path, since files are stored by the hash of their content.
    """
    last_part = re.split(r"[/\\]", name)[-1]
    shown = " ".join(_DIRECTION_MARKS.sub("", normalise(last_part)).split())
    if len(shown) > MAX_FILENAME_LENGTH:
        ending = shown[-16:]
        shown = f"{shown[: MAX_FILENAME_LENGTH - len(ending) - 1]}…{ending}"
    return shown if shown.strip(".") else "unnamed"


def check_name(what: str, name: str) -> str:
    """Return a name that a user chose, such as a corpus's or a token's, or refuse it if it is invalid.

    `what` opens the refusal's message, as in "An idempotency key".
    """
    if not name or name != name.strip() or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise Refusal(
            ErrorCode.INVALID,
            f"{what} must be 1 to {MAX_NAME_LENGTH} printable characters, with no space at either end.",
        )
    return name


def join_first_few(items: Sequence[str], most: int, between: str = ", ") -> str:
    """Join up to `most` items for a message, and say how many more there are."""
    more = len(items) - most
    return between.join(items[:most]) + (f"{between}and {more:,} more" if more > 0 else "")


def _expand_ligature(ligature: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", ligature[0])

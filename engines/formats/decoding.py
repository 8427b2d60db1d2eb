"""Bytes to text, in whichever encoding they were saved."""

import codecs
import re
import unicodedata
from collections.abc import Iterable

from domain.errors import BadInput

_SAMPLE = 65_536
# UTF-32 comes first: its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f\ufffd]")
_STRAY_BYTE = re.compile(r"[\udc80-\udcff]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_WESTERN = ("cp1252", "mac_roman", "cp1250")
_OTHERS = ["cp932", "euc_jp", "gb18030", "big5", "cp949", "cp1251", "koi8_r", "cp1253", "cp1255", "cp1256"]
_INSIDE_WORDS = "’‘“”–—…·×°±®™\xa0\xad"
_SELDOM_MEANT = "¤¦¨¬¯´¸ƒˆ˜ˇ˘˙˚˛˝ÐÞðþ‹›‚ŸÿÕÒÓ"
_SAVE_AS_UTF8 = "Save it as UTF-8, and add that."


def preview(head: bytes) -> str | None:
    """The start of a file, well enough decoded to tell its type; None if it is not text."""
    text = head.decode(_wide_encoding(head) or "latin-1", errors="replace")
    text = text.removeprefix("\ufeff").removeprefix("ï»¿")
    text = text.rstrip("\0") or text  # Some programs pad a file to a whole block.
    return None if len(_CONTROL.findall(text)) > len(text) / 50 else text


def decode(data: bytes, declared: codecs.CodecInfo | None = None) -> str:
    """Trusts a byte-order mark, then valid UTF-8, then the file's own declaration, and only then guesses.

    UTF-8 outranks a declaration because other text is all but never valid UTF-8 by chance, while editors
    often change a file's encoding and leave its declaration behind.
    """
    if wide := _wide_encoding(data[:_SAMPLE]):
        return _whole(data, wide, "replace").removeprefix("\ufeff")
    if b"\x1b$B" in data and data.isascii():  # Japanese in seven bits, which is valid UTF-8 too.
        return data.decode("iso2022_jp_ext", "replace")
    text = data.decode("utf-8-sig", "surrogateescape")
    strays = len(_STRAY_BYTE.findall(text))
    if not strays:
        return text
    marked = data.startswith(codecs.BOM_UTF8)
    if declared and declared.name != "utf-8" and not marked:
        return declared.decode(data, "replace")[0]
    if marked or len(_NOT_ASCII.findall(text)) >= 3 * strays:
        return _mend_utf8(data)
    return data.decode(_guess(data), "replace")


def declared_encoding(data: bytes, labels: Iterable[str] = ()) -> codecs.CodecInfo | None:
    """The first encoding that a browser would know, of these labels and then the file's XML declaration."""
    import webencodings

    own = re.findall(r"\A<\?xml[^>]*encoding=[\"']([\w:.-]+)", data[:200].decode("latin-1"))
    for encoding in filter(None, map(webencodings.lookup, [*labels, *own])):
        # A declaration that could be read byte by byte is not in UTF-16, whatever it says.
        if not encoding.name.startswith(("utf-16", "replacement", "x-user-defined")):
            return encoding.codec_info
    return None


def _whole(data: bytes, encoding: str, errors: str) -> str:
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    text = decoder.decode(data)
    if decoder.getstate()[0]:
        raise BadInput("is truncated: it ends in the middle of a character", "Download or copy it again.")
    return text


def _mend_utf8(data: bytes) -> str:
    """UTF-8 into which a few Windows characters were pasted."""
    text = _whole(data, "utf-8-sig", "surrogateescape")
    return _STRAY_BYTE.sub(lambda stray: bytes([ord(stray[0]) & 0xFF]).decode("cp1252", "replace"), text)


def _wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, known by its mark or else by where its zero bytes fall."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    head = head.rstrip(b"\0")
    zeros = [head[offset::4].count(0) for offset in range(4)]
    if sum(zeros) < max(1, len(head) / 200):
        return None
    if len(head) >= 8 and min(zeros[2:]) >= 0.95 * (len(head) // 4):
        return "utf-32-le"
    if len(head) >= 8 and min(zeros[:2]) >= 0.95 * (len(head) // 4):
        return "utf-32-be"
    even, odd = zeros[0] + zeros[2], zeros[1] + zeros[3]
    if max(even, odd) < 3 * min(even, odd):
        return None
    if sum(zeros) < len(head) / 4 and _reads_as_narrow(head):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _reads_as_narrow(head: bytes) -> bool:
    """Whether this is ordinary text with a stray zero, which as UTF-16 would turn into ideographs."""
    text = head.replace(b"\0", b"").decode("utf-8", "replace")
    return len(_CONTROL.findall(text)) < len(text) / 8


def _guess(data: bytes) -> str:
    # Statistics mislead on English with a few accents and section signs, the commonest case by far.
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())[:_SAMPLE]
    oddities = {encoding: _oddity(sample.decode(encoding, "replace")) for encoding in _WESTERN}
    western = min(_WESTERN, key=oddities.__getitem__)
    if oddities[western] <= 0.3:
        return western

    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=_OTHERS, preemptive_behaviour=False).best()
    if best is None:
        raise BadInput("is text in an encoding that could not be identified", _SAVE_AS_UTF8)
    return best.encoding


def _oddity(text: str) -> float:
    """The share of non-ASCII characters that stand where no writer in the Latin alphabet would put them."""
    text = f"  {text} "
    places = [match.start() for match in _NOT_ASCII.finditer(text)]
    return sum(_is_odd(*text[place - 2 : place + 2]) for place in places) / max(1, len(places))


def _is_odd(earlier: str, before: str, character: str, after: str) -> bool:
    if character == "\ufffd" or character in _SELDOM_MEANT:
        return True
    if not any(it.isascii() for it in (earlier, before, after)):
        return character != before
    if unicodedata.category(character) == "Lu":
        return before.islower() or (character != "Ø" and not before.isalpha() and not after.isalpha())
    if character.isalpha():
        return False
    return before.isalpha() and after.isalpha() and character not in _INSIDE_WORDS

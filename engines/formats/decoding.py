"""The detection of a file's text encoding, and the decoding of its bytes.

chardet is used because the other detectors misread far more short English files that Windows saved.
`benchmarks/decoding.py` compares them.
"""

import codecs
from collections.abc import Iterable
from typing import NamedTuple

from domain.errors import BadInput

_UNICODE_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be"
# The encodings that desktop programs save. With rarer ones in the list, some English files are misread.
_LEGACY_ENCODINGS = (
    "cp1252 latin-1 mac-roman cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 cp874 koi8-r koi8-u "
    "cp932 euc-jp iso2022-jp iso2022-jp-ext gb18030 big5 cp949"
)


class Sniffed(NamedTuple):
    """What chardet finds in a file's bytes."""

    encoding: str | None
    """The text encoding, or None if the bytes are not text."""
    mime_type: str
    """The type that a binary file's signature shows, such as "image/gif"."""


def sniff(data: bytes, labels: Iterable[str] = ()) -> Sniffed:
    """Return the encoding of a text file, or the MIME type of a binary one.

    `labels` are the charsets that the file's server and markup declare. They are ignored if the bytes are
    valid Unicode, since editors often change a file's encoding without updating its declaration.
    """
    import chardet
    import webencodings

    known = (each.codec_info.name for each in filter(None, map(webencodings.lookup, labels)))
    declared = next((name for name in known if not name.startswith(("utf", "replacement", "x-"))), None)
    candidates = (declared or _LEGACY_ENCODINGS).split()
    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=[*_UNICODE_ENCODINGS.split(), *candidates],
        no_match_encoding=candidates[0],
        prefer_superset=True,
        compat_names=False,
    )
    return Sniffed(found["encoding"], found["mime_type"] or "")


def decode(data: bytes, labels: Iterable[str] = ()) -> str:
    """Decode a whole file, replacing invalid bytes with U+FFFD. `labels` are its declared charsets.

    Raise `BadInput` if the file is not text, or ends in the middle of a character.
    """
    if (encoding := sniff(data, labels).encoding) is None:
        raise BadInput("is not text in any known encoding", "Save it as UTF-8, and add that.")
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    text = decoder.decode(data)
    if decoder.getstate()[0]:
        raise BadInput("is truncated: it ends in the middle of a character", "Download or copy it again.")
    return text

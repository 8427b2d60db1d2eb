"""Measures how often each encoding detector decodes a text file with no declared encoding exactly.

    uv run --with cchardet --with chardetng-py python -m benchmarks.decoding [--held-out]

The files are made from what a Debian system has: its licence texts, with a few legal signs and names put in,
and its programs' translations. The held-out half shares no source with the other.
"""

import argparse
import gettext
import random
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.table import Table

from engines.formats.decoding import decode

# Non-ASCII signs and names to insert into English text: one list for the development half, one for the
# held-out half.
INSERTS = (
    "§ 103|§§ 101 and 112|¶ 12|résumé|café|Müller|Nestlé|20 °C|5 µm|±2%|½ inch|£400|€90|©|Acme®|Acme™|"
    "“prior art”|isn’t|– see –|—|São Paulo|naïve|3×4|•|m²|…",
    "§ 271(a)|§ 1.56|¶¶ 4-9|exposé|façade|Schröder|L’Oréal|45°|10 µF|± 0.1|¼ turn|¥300|€15|© 2019|Zeta®|"
    "Zeta™|‘means’|applicant’s|pp. 3–7|—|Peña|vis-à-vis|2 × 8|Søren|cm³|Zürich",
)
LEGACY = {
    "Western": "de:cp1252 fr:cp1252 es:cp1252 sv:cp1252 pt:cp1252",
    "Central": "pl:cp1250 cs:cp1250 hu:cp1250 pl:iso8859_2",
    "Turkish": "tr:cp1254",
    "Baltic": "lt:cp1257 lv:cp1257 et:cp1257",
    "Cyrillic": "ru:cp1251 uk:cp1251 bg:cp1251 ru:koi8_r",
    "Greek, Hebrew, Arabic": "el:cp1253 he:cp1255 ar:cp1256",
    "Thai": "th:cp874",
    "CJK": "ja:cp932 ja:euc_jp ja:iso2022_jp zh_CN:gb18030 zh_TW:cp950 ko:cp949",
    "UTF-16, no mark": "de:utf_16_le fr:utf_16_be ru:utf_16_le ja:utf_16_le",
}
LENGTHS = (60, 300, 2000, 20_000)
FILES_PER_GROUP = 240

Sample = tuple[str, str, str]
"""A test file: the name of its group in the report, its text and its encoding."""


def in_half(path: Path, half: int) -> bool:
    """Return whether a source file belongs to the development half (0) or the held-out half (1).

    The name's first letters decide, so that versions of one licence or program stay together.
    """
    return zlib.crc32(path.name[:3].encode()) % 2 == half


def english_sample(rng: random.Random, half: int, prose: str, length: int) -> str:
    """Return a random excerpt of `prose` of about `length` characters, with some non-ASCII words inserted."""
    start = rng.randrange(len(prose) - min(length, 20_000))
    words = (prose * (2 + length // len(prose)))[start : start + length].split(" ")
    for insert in rng.sample(INSERTS[half].split("|"), rng.choice((1, 1, 2, 3, 6))):
        words.insert(rng.randrange(len(words)), insert)
    return " ".join(words)


def translations(language: str, encoding: str, half: int) -> list[str]:
    """Return the system's translated messages in a language that the encoding can represent."""
    found = []
    for path in sorted(Path(f"/usr/share/locale/{language}/LC_MESSAGES").glob("*.mo")):
        if in_half(path, half) and not path.name.startswith("iso"):
            with suppress(ValueError, IndexError), path.open("rb") as file:
                found += gettext.GNUTranslations(file)._catalog.values()  # type: ignore[attr-defined]
    sentences = (each for each in found if len(each) > 20 and not re.search(r"[%_<=\n\t]|--", each))
    return [each for each in sentences if each.encode(encoding, "replace").decode(encoding) == each]


def samples(half: int) -> Iterator[Sample]:
    """Yield the test files of one half. Every run yields the same files."""
    rng = random.Random(half)
    licences = [path for path in sorted(Path("/usr/share/common-licenses").iterdir()) if in_half(path, half)]
    prose = re.sub(" +", " ", "\n".join(path.read_text("ascii", "ignore") for path in licences))
    for at in range(FILES_PER_GROUP):
        for _ in range(3):
            yield "English, cp1252", english_sample(rng, half, prose, LENGTHS[at % 4]), "cp1252"
        unicode = rng.choice(("utf_8", "utf_8", "utf_8_sig", "utf_16"))
        yield "English, Unicode", english_sample(rng, half, prose, LENGTHS[at % 4]), unicode
    for at in range(20):
        yield "English, 1 MB", english_sample(rng, half, prose, 10**6), ("cp1252", "utf_8")[at % 2]
    for group, kinds in LEGACY.items():
        for language, encoding in (kind.split(":") for kind in kinds.split()):
            sentences = translations(language, encoding, half)
            for at in range(FILES_PER_GROUP // len(kinds.split())):
                text = ""
                while len(text) < LENGTHS[at % 4] or text.isascii():
                    text += rng.choice(sentences) + "\n"
                yield group, text, encoding


def decoders() -> dict[str, Callable[[bytes], str]]:
    """Return each detector under comparison, by name, as a function from bytes to text."""
    import cchardet
    import chardet
    import chardetng_py
    import charset_normalizer

    return {
        "Leadline": decode,
        "chardet, as it comes": lambda data: data.decode(chardet.detect(data)["encoding"]),
        "charset-normalizer": lambda data: str(charset_normalizer.from_bytes(data).best()),
        "chardetng-py": lambda data: data.decode(chardetng_py.detect(data, allow_utf8=True)),
        "cchardet": lambda data: data.decode(cchardet.detect(data)["encoding"]),
    }


def decodes_exactly(read: Callable[[bytes], str], text: str, encoding: str) -> bool:
    try:
        return read(text.encode(encoding)).removeprefix("\ufeff") == text
    except Exception:  # A refusal is a miss, however the library words it.
        return False


def report(files: list[Sample], candidates: dict[str, Callable[[bytes], str]]) -> None:
    """Print the share of each group's files that each detector decodes exactly."""
    groups: dict[str, list[int]] = {}
    for at, (group, _, _) in enumerate(files):
        groups.setdefault(group, []).append(at)
    groups["All under 200 characters"] = [at for at, (_, text, _) in enumerate(files) if len(text) < 200]
    groups["All"] = list(range(len(files)))
    marks = [
        [decodes_exactly(read, text, encoding) for _, text, encoding in files] for read in candidates.values()
    ]
    table = Table("Files", "Count", *candidates)
    for group, members in groups.items():
        shares = (sum(right[at] for at in members) / len(members) for right in marks)
        table.add_row(group, str(len(members)), *(f"{share:.1%}" for share in shares))
    Console(width=170).print(table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true")
    report(list(samples(int(parser.parse_args().held_out))), decoders())

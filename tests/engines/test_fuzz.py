"""Damaged files give a result or a `BadInput`. Set FUZZ_ROUNDS and FUZZ_SEED to search further."""

import io
import os
import random
import re
import zipfile
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import pymupdf
import pytest

from domain.documents.content import ContentType
from domain.errors import BadInput
from domain.text.normalisation import normalise
from engines.formats import detect, read_pictures, read_text
from engines.layout import assemble
from engines.pdf import count_pages, read_pages
from engines.sentences import split
from tests.support.files import drawing, pdf, web_page
from tests.support.word import disclosure_form

FIXTURES = Path(__file__).parents[1] / "fixtures"
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "120"))
SEED = os.environ.get("FUZZ_SEED", "0")
WORD_FILES = ("footnotes.docx", "tracked-changes.docx", "claim-chart.docx", "automatic-numbers.docx")

NUMBERS = (b"0", b"-1", b"7", b"255", b"65536", b"99999999999999999999", b"1e9", b"", "²".encode())
PIECES = (
    *(it.encode() for it in ("\0", "\t", "\n\n", "\r", "\f", "\x85", "\u2028", "\u0301", "\ufeff", "\xa0")),
    *(b"[0001]", b"&#xD800;", b"&a;", b"<", b">", b'"', b". ", b"\xff", b"##STR1##"),
)
TAG = re.compile(rb"<([\w:-]+)[^<>]*>")


def mutate(data, chance):
    for _ in range(chance.randint(1, 4)):
        data = chance.choice(MUTATIONS)(data or b" ", chance)
    return data


def change_byte(data, chance):
    at = chance.randrange(len(data))
    return data[:at] + chance.randbytes(1) + data[at + 1 :]


def cut_or_repeat(data, chance):
    at = chance.randrange(len(data))
    end = at + chance.choice((1, 8, 64, len(data)))
    return data[:at] + data[at:end] * chance.choice((0, 2, 5)) + data[end:]


def insert(data, chance):
    at = chance.randrange(len(data))
    return data[:at] + chance.choice(PIECES) + data[at:]


def change_number(data, chance):
    found = list(re.finditer(rb"(?<=[ \"\[])\d+", data))
    if not found:
        return data
    number = chance.choice(found)
    return data[: number.start()] + chance.choice(NUMBERS) + data[number.end() :]


def move_element(data, chance):
    """Puts one element in another's place or inside it. Most such changes get past an XML parser."""
    tags = list(TAG.finditer(data))
    if not tags:
        return insert(data, chance)
    (start, end), target = extent(data, chance.choice(tags)), chance.choice(tags)
    at, resume = chance.choice((extent(data, target), (target.end(), target.end())))
    return data[:at] + data[start:end] * chance.randint(0, 2) + data[resume:]


def extent(data, tag):
    closing = data.find(b"</" + tag[1] + b">", tag.end())
    is_empty = closing < 0 or tag[0].endswith(b"/>")
    return tag.start(), tag.end() if is_empty else closing + len(tag[1]) + 3


MUTATIONS = (change_byte, cut_or_repeat, insert, *[change_number] * 2, *[move_element] * 5)


def mutate_docx(data, chance):
    if chance.random() < 0.15:
        return mutate(data, chance)
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(output, "w") as archive:
        names = [
            it
            for it in source.namelist()
            if re.search(r"document\.|numbering|footnotes|header|comments|media/|^_rels", it)
        ]
        chosen = chance.choice([*names, *["word/document.xml"] * 4])
        for name in names:
            archive.writestr(name, mutate(source.read(name), chance) if name == chosen else source.read(name))
    return output.getvalue()


def mutate_pdf(data, chance):
    if chance.random() < 0.5:
        return mutate(data, chance)
    with pymupdf.open(stream=data) as document:
        stream = chance.choice(document[0].get_contents())
        document.update_stream(stream, mutate(document.xref_stream(stream), chance))
        return document.tobytes(no_new_id=True)


def fixtures(*names):
    return [(FIXTURES / name).read_bytes() for name in names]


def samples(kind):
    match kind:
        case "txt":
            [text] = fixtures("wrapped.txt")
            return [text.decode().encode(encoding) for encoding in ("utf-8", "utf-16", "cp1252")]
        case "html":
            return [*fixtures("product-page.html") * 3, web_page("valve", drawing(1), caption="FIG. 1")]
        case "xml":
            return fixtures("application.xml")
        case "docx":
            return [*fixtures(*WORD_FILES), *[disclosure_form()] * 2]
        case "pdf":
            return [pdf("valve", no_new_id=True)]


def read(path):
    content_type = detect(path)
    if content_type is ContentType.PDF:
        return assemble(read_pages(path, 1, min(count_pages(path), 2)))
    for picture in read_pictures(path, content_type):
        assert (picture.png is None) != (picture.problem is None)
    return read_text(path, content_type)


def check(document):
    text, blocks = document.text, document.blocks
    assert text.lstrip("\t") == normalise(text)  # A table's first cells may be empty.
    assert all(text[block.start : block.end].strip() for block in blocks)
    edges = [0, *(edge for block in blocks for edge in (block.start, block.end)), len(text)]
    assert edges == sorted(edges)
    assert not any(text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True))
    assert all(one.end <= other.start for one, other in pairwise(split(text, blocks)))


@pytest.mark.parametrize("kind", ["txt", "html", "xml", "docx", "pdf"])
def test_a_damaged_file_gives_a_result_or_a_clear_error(kind, tmp_path):
    originals, path = samples(kind), tmp_path / "upload"
    damage = {"docx": mutate_docx, "pdf": mutate_pdf}.get(kind, mutate)
    results = 0
    # A damaged page may go to OCR, which is slow.
    for number in range(ROUNDS // 8 if kind == "pdf" else ROUNDS):
        chance = random.Random(f"{SEED} {kind} {number}")
        path.write_bytes(damage(chance.choice(originals), chance))
        try:
            with suppress(BadInput):
                check(read(path))
                results += 1
        except Exception as error:
            error.add_note(f"Round {number} of seed {SEED}. The file is {path}")
            raise
    assert results, "No damaged file got as far as its reader"

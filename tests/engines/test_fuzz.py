"""Damaged files give a result or a `BadInput`. Set FUZZ_ROUNDS and FUZZ_SEED to search further."""

import io
import os
import random
import re
import zipfile
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np
import pymupdf
import pytest

from domain.documents.cells import Table
from domain.documents.content import ContentType, OcrName
from domain.errors import BadInput
from domain.text.normalisation import normalise
from engines.formats import detect, read_pictures, read_text
from engines.layout import assemble
from engines.ocr import load_engine
from engines.ocr.page.check_boxes import extract_check_boxes
from engines.ocr.page.ink import find_ink
from engines.ocr.page.redactions import extract_redactions
from engines.pdf import count_pages, extract_attachments, read_pages
from engines.sentences import split
from tests.support.files import drawing, pdf, web_page
from tests.support.legal_pages import spoken
from tests.support.word import disclosure_form

FIXTURES = Path(__file__).parents[1] / "fixtures"
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "120"))
SEED = os.environ.get("FUZZ_SEED", "0")
WORD_FILES = ("footnotes.docx", "tracked-changes.docx", "claim-chart.docx", "automatic-numbers.docx")
MARKED_PDFS = (
    *("redacted.pdf", "commented.pdf", "watermarked.pdf", "filled_form.pdf", "data-sheet.pdf", "hebrew.pdf"),
    *("misnamed-signs.pdf", "pleading.pdf", "condensed-deposition.pdf", "brief-with-footnotes.pdf"),
)
WEB_FORM = b"""<!DOCTYPE html><style>.a { color: #fff; font-size: 12px } @media (min-width: 900px) {
.b { position: absolute; left: -9999px; opacity: 0.5 } } .c { background: rgb(0 0 0 / 90%); color: black }
</style><header>CONFIDENTIAL</header><p>It <select><option>has<option selected="1">has not</select> been
<span class="a">never</span> sold <span class="b">at all</span> to <span class="c">Acme</span>.</p>
<label><input type="checkbox" checked="1"> Small entity</label><textarea rows="2">None</textarea>
<table><thead><tr><th rowspan="2">Part</th><th colspan="2">Volts</th></tr><tr><th>Min</th><th>Max</th></tr>
</thead><tr><td>Coil</td><td></td><td><input value="5"></td></tr></table><iframe srcdoc="<p>Note"></iframe>"""
XFA_FORM = b"""<xdp:xdp xmlns:xdp="http://ns.adobe.com/xdp/">
<template xmlns="http://www.xfa.org/schema/xfa-template/3.3/"><subform name="form" layout="tb">
<draw x="1in" y="2mm" w="90pt" h="9pt"><value><text>Data sheet</text></value></draw>
<subform name="inventor" layout="position"><occur min="1" max="9"/><field name="name" x="3in" y="1in">
<caption><value><text>Inventor</text></value></caption><bind match="dataRef" ref="$.name[0]"/></field>
</subform><field name="kind"><ui><choiceList/></ui><items><text>Regular</text></items>
<items save="1"><text>R</text></items></field><exclGroup name="home"><field name="us"><ui><checkButton/></ui>
<items><text>1</text></items></field></exclGroup><field name="note" presence="hidden"/></subform></template>
<xfa:datasets xmlns:xfa="http://www.xfa.org/schema/xfa-data/1.0/"><xfa:data><form><inventor><name>Roe</name>
</inventor><kind>R</kind><home>1</home><note>weak</note></form></xfa:data></xfa:datasets></xdp:xdp>"""

NUMBERS = (b"0", b"-1", b"7", b"255", b"65536", b"99999999999999999999", b"1e9", b"", "²".encode())
PIECES = (
    *(it.encode() for it in ("\0", "\t", "\n\n", "\r", "\f", "\x85", "\u2028", "\u0301", "\ufeff", "\xa0")),
    *(b"[0001]", b"&#xD800;", b"&a;", b"<", b">", b'"', b". ", b"\xff", b"##STR1##"),
)
# PyMuPDF refuses to save a file without its pages.
PAGE_TREE_KEYS = ("Pages", "Kids", "Count")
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


def mutate_pdf_object(data, chance):
    """Damages a page's content, or one object: an annotation, a field, a font or an embedded file."""
    with pymupdf.open(stream=data) as document:
        xref = chance.choice([*range(1, document.xref_length()), *document[0].get_contents() * 4])
        if document.xref_is_stream(xref) and chance.random() < 0.7:
            document.update_stream(xref, mutate(document.xref_stream(xref), chance))
        elif keys := [key for key in document.xref_get_keys(xref) if key not in PAGE_TREE_KEYS]:
            other = f"{chance.randrange(1, document.xref_length())} 0 R"
            values = (
                other,
                f"[{other} {xref} 0 R]",
                "null",
                "-1",
                "1e9",
                "[]",
                "[0 0 0 0]",
                "<<>>",
                "(a)",
                "/Off",
            )
            document.xref_set_key(xref, chance.choice(keys), chance.choice(values))
        return document.tobytes(no_new_id=True)


def mutate_xfa(packets, chance):
    with pymupdf.open(stream=pdf("valve")) as document:
        stream, catalog = document.get_new_xref(), document.pdf_catalog()
        document.update_object(stream, "<<>>")
        document.update_stream(stream, mutate(packets, chance) or b" ")
        document.xref_set_key(catalog, "AcroForm/XFA", f"{stream} 0 R")
        document.xref_set_key(catalog, "NeedsRendering", chance.choice(("true", "false")))
        return document.tobytes(no_new_id=True)


def fixtures(*names):
    return [(FIXTURES / name).read_bytes() for name in names]


def samples(kind):
    match kind:
        case "txt":
            [text] = fixtures("wrapped.txt")
            return [text.decode().encode(encoding) for encoding in ("utf-8", "utf-16", "cp1252")]
        case "transcript":
            pages = (
                [f"{page:04}", *map("{0[0]:>2}  {0[1]}".format, enumerate(spoken(page), 1))]
                for page in (7, 8)
            )
            return ["\n".join(row for rows in pages for row in rows).encode()]
        case "html":
            page = web_page("valve", drawing(1), caption="FIG. 1")
            return [*fixtures("product-page.html") * 2, *[WEB_FORM] * 2, page]
        case "xml":
            return fixtures("application.xml")
        case "docx":
            return [*fixtures(*WORD_FILES), *[disclosure_form()] * 2]
        case "pdf":
            return [pdf("valve", no_new_id=True)]
        case "marked pdf":
            return fixtures(*MARKED_PDFS)
        case "portfolio":
            return fixtures("portfolio.pdf")
        case "xfa":
            return [XFA_FORM]


def read(path):
    content_type = detect(path)
    if content_type is ContentType.PDF:
        pages = read_pages(path, 1, min(count_pages(path), 2))
        found = extract_attachments(path, path.parent, max_files=9, max_bytes=10**6, max_file_bytes=10**6)
        for file in found.files:
            assert (file.path is None) != (file.problem is None)
            if file.path:
                file.path.unlink()
        return assemble(pages)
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
    for block in blocks:
        cells = Table(text[block.start : block.end], block.start, block.shape).cells() if block.shape else ()
        assert all(text[cell.start : cell.end] == cell.text for cell in cells)


# How each kind is damaged, and its share of the rounds. A damaged page may go to OCR, which is slow.
KINDS = {
    "txt": (mutate, 1),
    "transcript": (mutate, 1 / 4),
    "html": (mutate, 1),
    "xml": (mutate, 1),
    "docx": (mutate_docx, 1),
    "pdf": (mutate_pdf, 1 / 8),
    "marked pdf": (mutate_pdf_object, 1 / 12),
    "portfolio": (mutate_pdf_object, 1 / 12),
    "xfa": (mutate_xfa, 1 / 12),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_file_gives_a_result_or_a_clear_error(kind, tmp_path):
    originals, path = samples(kind), tmp_path / "upload"
    (damage, share), results = KINDS[kind], 0
    for number in range(round(ROUNDS * share)):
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


def test_the_marks_found_among_random_blots_are_on_the_scan():
    engine = load_engine(OcrName.RAPIDOCR)
    for number in range(ROUNDS // 30):
        chance = random.Random(f"{SEED} scan {number}")
        page = pymupdf.open().new_page(width=300, height=200)
        page.insert_text((20, 30), spoken(1, count=10), fontname="tiro", lineheight=1.5)
        for _ in range(chance.randint(1, 12)):
            x, y, width = chance.uniform(-9, 300), chance.uniform(-9, 200), chance.choice((1, 9, 9, 60, 300))
            box = (x, y, x + width, y + chance.choice((0.5, 9, 9, 40, 200)))
            page.draw_rect(box, fill=chance.choice((None, (0,), (0.5,), (1,))), width=0.6)
        picture = np.asarray(page.get_pixmap(dpi=300, colorspace=pymupdf.csGRAY).pil_image())
        ink = extract_check_boxes(extract_redactions(find_ink(picture), engine), engine)
        boxes = [pymupdf.Rect(mark.area) for mark in ink.marks]
        assert all(box.intersects((0, 0, *picture.shape[::-1])) for box in boxes), f"Round {number} of {SEED}"

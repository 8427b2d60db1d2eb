import random
import subprocess
import sys

import pymupdf
import pytest

from domain.errors import BadInput
from engines.pdf import count_pages, cut_pictures, read_pages


@pytest.fixture
def three_pages(pdf):
    for word in ("first", "second", "third"):
        pdf.page(f"This is the {word} page.")
    return pdf.save().read_bytes()


def test_pages_are_counted(pdf, three_pages):
    assert count_pages(pdf.write(three_pages)) == 3


def test_a_locked_file_asks_for_its_password(pdf):
    pdf.page("Secret")
    with pytest.raises(BadInput, match="password"):
        count_pages(pdf.save(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="open", owner_pw="own"))


def test_a_file_that_only_restricts_editing_is_read(pdf):
    pdf.page("Not secret")
    path = pdf.save(encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="own")
    assert count_pages(path) == 1
    assert read_pages(path, 1, 1)[0].lines[0].text == "Not secret"


def test_no_cut_that_loses_content_passes_as_whole(pdf, three_pages, capfd):
    for length in range(20, three_pages.rindex(b"endobj"), 23):
        with pytest.raises(BadInput, match="truncated"):
            count_pages(pdf.write(three_pages[:length]))
    assert capfd.readouterr() == ("", "")


def test_a_file_that_lost_only_its_index_is_read(pdf, three_pages):
    path = pdf.write(three_pages[: three_pages.rindex(b"endobj") + 20])
    assert count_pages(path) == 3
    assert read_pages(path, 3, 3)[0].lines[0].text == "This is the third page."


def test_rubbish_is_called_damaged(pdf):
    with pytest.raises(BadInput, match="damaged"):
        count_pages(pdf.write(b"%PDF-1.7\n" + b"rubbish " * 50 + b"\n%%EOF\n"))


def test_a_file_without_pages_is_refused(pdf):
    page = pdf.page("Gone")
    data = pdf.save().read_bytes()
    kids = f"/Count 1/Kids[{page.xref} 0 R]".encode()
    assert kids in data
    with pytest.raises(BadInput, match="no pages"):
        count_pages(pdf.write(data.replace(kids, b"/Count 0/Kids[]".ljust(len(kids)))))


def test_importing_the_engines_loads_no_heavy_library():
    code = (
        "import sys, engines.pdf, engines.ocr, engines.layout, engines.figures;"
        "print(sorted({'numpy', 'cv2', 'pymupdf', 'onnxruntime', 'PIL'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_corrupted_file_gives_results_or_a_clear_error(pdf):
    pdf.page("The pump is shown below.").insert_image((72, 200, 372, 350), stream=pdf.png(pdf.picture()))
    sound, chance = pdf.save().read_bytes(), random.Random(1)
    for _ in range(25):
        data = bytearray(sound)
        for _ in range(4):
            data[chance.randrange(len(data))] = chance.randrange(256)
        path = pdf.write(data)
        try:
            pages = read_pages(path, 1, count_pages(path))
        except BadInput:
            continue
        assert all(picture.png or picture.problem for page in pages for picture in cut_pictures(path, page))

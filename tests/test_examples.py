"""The bundled examples show what the demo promises, when read by the real engines."""

import subprocess
import sys
from pathlib import Path

import pymupdf
import pytest

from domain.documents.content import ContentType, PageKind, ReadMethod
from engines.figures import Specimen, fingerprint
from engines.formats import detect
from engines.layout import assemble
from engines.pdf import count_pages, cut_pictures, read_pages

EXAMPLES = Path(__file__).parent.parent / "examples"
FILES = {
    "parent": EXAMPLES / "files" / "us99000001-watering-stand.pdf",
    "continuation": EXAMPLES / "files" / "us99000002-roller-valve.pdf",
    "manual": EXAMPLES / "files" / "sipstand-s2-manual.pdf",
}


@pytest.fixture(scope="module")
def pages():
    return {name: read_pages(path, 1, count_pages(path)) for name, path in FILES.items()}


@pytest.fixture(scope="module")
def prints(pages, tmp_path_factory):
    """The fingerprints of all pictures, by document, page and place on the page."""
    png, found = tmp_path_factory.mktemp("pictures") / "picture", {}
    for name, path in FILES.items():
        for page in pages[name]:
            for place, picture in enumerate(cut_pictures(path, page)):
                png.write_bytes(picture.png)
                found[name, page.number, place] = fingerprint(Specimen(png))
    return found


def test_the_examples_are_three_small_pdfs():
    assert set((EXAMPLES / "files").iterdir()) == set(FILES.values())
    assert {detect(path) for path in FILES.values()} == {ContentType.PDF}
    assert sum(path.stat().st_size for path in FILES.values()) < 600_000


@pytest.mark.parametrize(
    "places",
    [
        pytest.param([("parent", 2, 0), ("continuation", 2, 0)], id="the stand on its sheets"),
        pytest.param([("parent", 1, 0), ("continuation", 1, 0), ("manual", 1, 1)], id="the stand on covers"),
        pytest.param([("manual", page, 0) for page in (1, 2, 3)], id="the logo"),
    ],
)
@pytest.mark.slow
def test_pictures_recur_with_identical_pixels(prints, places):
    assert len(prints) == 10
    assert len({prints[place].pixel_hash for place in places}) == 1


def test_the_valve_with_a_roller_looks_nearly_like_the_one_with_a_blade(prints):
    blade, roller = (int(prints[name, 3, 0].perceptual_hash, 16) for name in ("parent", "continuation"))
    assert 0.82 <= 1 - (blade ^ roller).bit_count() / 256 <= 0.97


def test_only_the_service_bulletin_is_a_scan(pages):
    scanned = [(name, page.number) for name in FILES for page in pages[name] if page.method is ReadMethod.OCR]
    assert scanned == [("manual", 4)]
    assert "slide the orange shipping wedge under the balance arm" in assemble(pages["manual"]).text


@pytest.mark.parametrize("name", ["parent", "continuation"])
def test_the_patents_read_as_patents(pages, name):
    kinds = [PageKind.FRONT, PageKind.DRAWING, PageKind.DRAWING, PageKind.TEXT, PageKind.TEXT]
    assert [page.kind for page in pages[name]] == kinds
    text = " ".join(assemble(pages[name]).text.split())
    assert (
        " ".join((EXAMPLES / "wording" / f"{name}-claims.txt").read_text().replace(">", "").split()) in text
    )


@pytest.mark.slow
def test_the_committed_files_are_what_the_script_draws(tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "draw.py", tmp_path], check=True)
    for path in FILES.values():
        # Bytes and pixels can differ from one platform's compressor and rasteriser to another's.
        assert outline(tmp_path / path.name) == outline(path)


def outline(path):
    with pymupdf.open(path) as document:
        return [(page.get_text(), [image[2:4] for image in page.get_images()]) for page in document]

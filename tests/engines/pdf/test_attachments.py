"""The files that are embedded in a PDF are extracted, or reported with a reason."""

import zlib
from pathlib import Path

import pymupdf
import pytest

from engines.pdf import extract_attachments, has_attachments, read_pages

FIXTURES = Path(__file__).parents[2] / "fixtures"


def add_object(document, source):
    xref = document.get_new_xref()
    document.update_object(xref, source)
    return xref


def add_file(document, name, data, deflated=False):
    """Add a file specification and its stream, and return a reference to the specification."""
    stream = add_object(document, "<</Type/EmbeddedFile>>")
    document.update_stream(stream, data, compress=False)
    if deflated:
        document.xref_set_key(stream, "Filter", "/FlateDecode")
    source = f"<</Type/Filespec/UF{pymupdf.get_pdf_str(name)}/EF<</F {stream} 0 R>>>>"
    return f"{add_object(document, source)} 0 R"


def list_files(document, *files):
    names = "".join(f"({n}){file}" for n, file in enumerate(files))
    document.xref_set_key(document.pdf_catalog(), "Names", f"<</EmbeddedFiles<</Names[{names}]>>>>")


@pytest.fixture
def document():
    with pymupdf.open() as document:
        document.new_page()
        document.new_page()
        yield document


@pytest.fixture
def extract(tmp_path):
    def extract(document, max_files=10, max_bytes=10_000_000, max_file_bytes=3_000_000):
        path = tmp_path / "parent.pdf"
        document.save(path)
        found = extract_attachments(
            path, tmp_path, max_files=max_files, max_bytes=max_bytes, max_file_bytes=max_file_bytes
        )
        assert has_attachments(path) == bool(found.files)
        assert set(tmp_path.iterdir()) == {path} | {file.path for file in found.files if file.path}
        return found

    return extract


def test_a_portfolio_gives_its_exhibits(extract):
    found = extract(pymupdf.open(FIXTURES / "portfolio.pdf"))
    assert found.is_portfolio
    assert [file.name for file in found.files] == ["Exhibit A.pdf", "Exhibit B.pdf"]
    lines = read_pages(found.files[0].path, 1, 1)[0].lines
    assert "driven through a worm gear" in " ".join(line.text for line in lines)


def test_folders_and_a_nested_tree_that_loops(document, extract):
    root = add_object(document, "<<>>")
    first = add_object(document, f"<</Names[(<1>a){add_file(document, '<1>Prüfung.txt', b'one')}]>>")
    second = add_file(document, "..\\..\\b.txt", b"two")
    branch = add_object(document, f"<</Kids[<</Names[(<2>b){second}]>> {root} 0 R]>>")
    document.update_object(root, f"<</Kids[{first} 0 R {branch} 0 R]>>")
    document.xref_set_key(document.pdf_catalog(), "Names", f"<</EmbeddedFiles {root} 0 R>>")
    files = extract(document).files
    assert [(it.name, it.path.read_bytes(), it.size) for it in files] == [
        ("Prüfung.txt", b"one", 3),
        ("b.txt", b"two", 3),
    ]


def test_files_on_a_page_and_associated_files_come_once(document, extract):
    document[1].add_file_annot((50, 50), b"pinned", "note.txt")
    both = add_file(document, "invoice.xml", b"<a/>")
    list_files(document, both)
    document.xref_set_key(document.pdf_catalog(), "AF", f"[{both} {add_file(document, 'data.csv', b'1,2')}]")
    found = extract(document)
    assert [(it.name, it.page) for it in found.files] == [
        ("note.txt", 2),
        ("invoice.xml", None),
        ("data.csv", None),
    ]
    assert not found.is_portfolio


def test_a_producers_settings_and_links_are_not_attachments(document, extract):
    list_files(document, add_file(document, "Press.joboptions", b"<<>>"), "<</Type/Filespec/F(other.pdf)>>")
    assert extract(document).files == ()


def test_damaged_empty_and_missing_files_are_reported(document, extract):
    packed = zlib.compress(bytes(range(256)) * 50)
    list_files(
        document,
        add_file(document, "cut", packed[:-60], deflated=True),
        add_file(document, "noise", b"not deflated", deflated=True),
        add_file(document, "empty", b""),
        "<</F(lost)/EF<</F 999 0 R>>>>",
        add_file(document, "whole", packed, deflated=True),
    )
    problems = [file.problem for file in extract(document).files]
    assert problems == ["is damaged", "is damaged", "is empty", "is damaged", None]


def test_limits_on_size_and_count(document, extract):
    large = zlib.compress(bytes(20_000_000), 1)
    files = [add_file(document, "large", large, deflated=True)]
    list_files(document, *files, *(add_file(document, f"{n}", bytes(600)) for n in range(4)))
    found = extract(document, max_files=3, max_bytes=2000, max_file_bytes=1000)
    assert [file.problem for file in found.files] == [
        "is larger than 1,000 bytes",
        None,
        "is past the limit of 2,000 bytes for all embedded files",
    ]
    assert found.left_out == 2

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.detection import detect_kind
from domain.documents.content import PageKind
from domain.text.normalisation import clean_filename, normalise


@given(st.text(st.characters() | st.sampled_from("\r\n \t\x00\u0301e\ud800")))
def test_normalising_twice_changes_nothing_more(text):
    assert normalise(normalise(text)) == normalise(text)
    assert b"\x00" not in normalise(text).encode()


def test_exponents_survive():
    assert normalise("10⁶ cafe\u0301 \r\n\r\n\r\nend") == "10⁶ café\n\nend"


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("../../a.pdf", "a.pdf"),
        ("C:\\x\\a.pdf", "a.pdf"),
        ("..", "unnamed"),
        ("a\x1b\n\u202eb.txt", "a b.txt"),
    ],
)
def test_a_file_name_is_only_a_name(name, shown):
    assert clean_filename(name) == shown


def test_a_long_name_keeps_its_ending():
    shown = clean_filename("x" * 400 + ".pdf")
    assert (len(shown), shown[-4:]) == (255, ".pdf")


@pytest.mark.parametrize(
    ("text", "pages", "kind"),
    [
        ("UNITED STATES PATENT AND TRADEMARK OFFICE\nOffice Action Summary", [], "OFFICE_ACTION"),
        ("United States Patent\n[19]", [], "PATENT"),
        ("Offenlegungsschrift", [PageKind.FRONT], "PATENT"),
        ("UNITED STATES DISTRICT COURT. This concerns a United States patent.", [], "LEGAL_TEXT"),
        ("Owner’s Manual", [], "PRODUCT_DOC"),
        ("Minutes of a meeting", [], "OTHER"),
    ],
)
def test_kind(text, pages, kind):
    assert detect_kind(text, pages) == kind

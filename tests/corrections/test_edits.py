"""The pure rules of corrections: offsets, requests, anchors and the image of a word."""

import re
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.corrections.anchors import anchor_of, place_corrections
from domain.corrections.layout import corrected_cite_map
from domain.corrections.line_images import line_image
from domain.corrections.requests import CorrectionRequest, merge_edits, requested_edits
from domain.documents.cells import Table
from domain.documents.citations import CiteMap, NamedParts, NumberedLine
from domain.documents.cite_lookup import resolve_cite
from domain.documents.content import Box, ContentType, Line, PlacedLine, Word
from domain.documents.tables import TableShape
from domain.errors import Refusal
from domain.text.edits import Edit, Edits
from tests.support.corrections import span_of
from tests.support.misreading import doubts_in

PLAIN = CiteMap(ContentType.TXT)
TEXT = "The atmos-15pheric air of a a body, here.\n\nIt [redacted] shuts 15"


def request(text, marked, words):
    """Return the request for the part of `marked` that is in angle brackets."""
    return CorrectionRequest(*span_of(text, marked), words)


@pytest.mark.parametrize(
    ("marked", "words", "result"),
    [
        ("of a <a> body", "", "of a body,"),
        ("a <body>,", "", "of a a, here"),
        ("shuts <15>", "", "shuts"),
        ("atmos<-15>pheric", "", "atmospheric air"),
        ("of <>a", "ﬁne  ", "of fine a a"),
        ("body<,> here", "", "body here"),
        ("<The> atmos", " An ", "An atmos"),
        ("shuts <15>", "\xa0", "shuts"),
        ("<air>", None, "pheric air of"),
    ],
)
def test_a_request_changes_only_its_words_and_leaves_single_spaces(marked, words, result):
    edits = requested_edits(TEXT, PLAIN, [request(TEXT, marked, words)])
    corrected = edits.apply(TEXT)
    assert (result in corrected, "  " in corrected, corrected.strip()) == (True, False, corrected)
    assert edits.inverse().apply(corrected) == TEXT


@pytest.mark.parametrize(
    ("requests", "message"),
    [
        ([], "from 1 to"),
        ([(0, 999, "x")], "within the text"),
        ([(-1, 2, "x")], "within the text"),
        ([(0, 3, "x" * 201)], "at most 200"),
        ([(0, 3, "x"), (2, 5, "y")], "overlap"),
        ([(0, 3, "x\ty")], "control character"),
        ([(0, 0, None)], "some words"),
        ([(42, 42, "x")], "beside a word"),
        ([(36, 45, "x")], "within one paragraph"),
        ([(47, 50, "x")], "not a word on the page"),
        ([(0, 3, "The[?]")], "Leave it out"),
        ([(4, 4, " ")], "some words"),
    ],
)
def test_a_bad_request_is_refused(requests, message):
    with pytest.raises(Refusal, match=message):
        requested_edits(TEXT, PLAIN, [CorrectionRequest(*each) for each in requests])


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 6), st.text("ab .", max_size=6)), max_size=5))
def test_any_series_of_corrections_is_one_set_of_edits_that_keeps_spans_in_order(series):
    as_read = text = "one two three. four five six, seven eight nine ten"
    edits = Edits()
    for start, length, words in series:
        try:
            step = requested_edits(text, PLAIN, [CorrectionRequest(start, start + length, words)])
        except Refusal:
            continue
        merged = Edits(merge_edits(text, edits, step))
        kept = (each for each in edits if not merged.around(*each.span))
        text, edits = step.apply(text), Edits(each for each in (*kept, *merged) if each.before or each.after)
        assert (edits.apply(as_read), edits.inverse().apply(text)) == (text, as_read)
    spans = [edits.span(*each.span()) for each in re.finditer(r"\S+", as_read)]
    assert all(one.start <= one.end <= other.start for one, other in pairwise(spans))


def test_lines_tables_and_doubts_follow_and_no_cite_changes():
    lines = (NumberedLine(0, 12, 1, 15), NumberedLine(12, 27, 1, 16), NumberedLine(28, 41, 1, 17))
    doubts = tuple(doubts_in(TEXT, {"atmos-15pheric": [], "body,": ["body."]}))
    read = replace(PLAIN, lines=lines, doubts=doubts, tables=(Table(TEXT[43:], 43, TableShape()),))
    asked = [
        request(TEXT, "<-15>", ""),
        request(TEXT, "<>body", "big "),
        request(TEXT, "<shuts>", "opens up"),
    ]
    edits = requested_edits(TEXT, read, asked)
    text, cite_map = edits.apply(TEXT), corrected_cite_map(read, edits, NamedParts())
    assert [text[each.start : each.end] for each in cite_map.lines] == [
        "The atmos",
        "pheric air of a",
        "a big body, here.",
    ]
    assert [text[each.start : each.end] for each in cite_map.doubts] == ["body,"]
    assert [(each.text, each.end) for each in cite_map.tables] == [("It [redacted] opens up 15", len(text))]
    old_cite = read.place(43, 45).label
    assert text[slice(*resolve_cite(old_cite, cite_map, len(text)))] == "It"
    assert cite_map.place(text.index("It"), text.index("It") + 2).label == old_cite == "characters 44-45"


def test_a_correction_from_an_earlier_reading_leaves_the_rest_of_a_doubt():
    read = replace(PLAIN, doubts=tuple(doubts_in(TEXT, {"a a body,": ["a body,"]})))
    edits = Edits([Edit.of(TEXT, *span_of(TEXT, "of <a> a"), "the")])
    assert "of the a[?] body,[?] here" in corrected_cite_map(read, edits, NamedParts()).marked(
        edits.apply(TEXT)
    )


def page_of(printed):
    """Return the text, placed lines and lines of a page with one line. Each word's ink is at its place in
    `printed`, where ~ stands for ink that was not read."""
    text, words = "", []
    for each in re.finditer(r"[^\s~]+", printed):
        text += " " * bool(text)
        box = Box(each.start() / 100, 0.1, each.end() / 100, 0.11)
        words.append(Word(len(text), len(text) + len(each[0]), box, 1))
        text += each[0]
    return text, [PlacedLine(0, len(text), 1, 0)], {1: [Line(text, Box(0, 0.1, 1, 0.11), 1, tuple(words))]}


@pytest.mark.parametrize(
    ("printed", "marked", "words", "again", "result"),
    [
        ("a va1ve or a va1ve", "or a <va1ve>", "valve", "a va1ve or a va1ve", "a va1ve or a valve"),
        ("a va1ve or a va1ve", "or a <va1ve>", "valve", "~ ~~~~~ of a vaive", "of a valve"),
        ("the va1ve shuts", "<va1ve>", "valve", "tbe va1ve sbuts", "tbe valve sbuts"),
        ("the va1ve shuts", "<va1ve>", "valve", "tbe vaive sbuts", None),
        ("the va1ve shuts", "<va1ve>", "valve", "the ~~~~~ shuts the va1ve shuts", None),
        ("it is ~~~ sbut now", "<sbut>", "shut", "it is not sbut now", "it is not shut now"),
        ("it is ~~~ sbut now", "<sbut>", "shut", "it is not sbul now", None),
        ("of a a body", "a <a >body", "", "of a a body", "of a body"),
        ("of a a body", "a <a >body", "", "of a ~ body", "of a body"),
        ("is ~~~ shut", "<>shut", "not ", "is ~~~ shut", "is not shut"),
        ("is ~~~ shut", "<>shut", "not ", "is not shut", "is not shut"),
        ("is ~~~ shut", "<shut>", "not shut", "is not shut", "is not shut"),
        ("is ~~~ shut", "<shut>", "not shut", "ls not shut", None),
    ],
)
def test_a_correction_follows_its_ink_to_a_new_reading_or_is_lost(printed, marked, words, again, result):
    text, *page = page_of(printed)
    anchor = anchor_of(text, Edit.of(text, *request(text, marked, words)), *page)
    text, *page = page_of(again)
    (edit,) = place_corrections(text, [(anchor, words)], *page)
    assert (edit and Edits([edit]).apply(text)) == result


def test_without_pages_a_correction_follows_its_context_unless_that_is_repeated():
    once = "Then the operator turns the handle, and the va1ve shuts until the handle is turned back again. "
    for text, is_found in ((once, True), (once * 2, False)):
        anchor = anchor_of(text, Edit.of(text, *request(text, "<va1ve>", "valve")), [], {})
        assert place_corrections(text, [(anchor, "valve")], [], {})[0].start == anchor.start
        (moved,) = place_corrections(f"Title. {once}", [(anchor, "valve")], [], {})
        assert (moved and moved.start) == (anchor.start + 7 if is_found else None)


def test_a_words_image_is_upright_on_a_turned_page():
    upright = line_image(Box(0.02, 0.5, 0.1, 0.51), 600, 800, 0)
    turned = line_image(Box(0.5, 0.9, 0.51, 0.98), 800, 600, 90)
    assert (*turned.words, turned.ratio) == pytest.approx((*upright.words, upright.ratio))
    assert turned.crop == pytest.approx((0.494, 0.78, 0.516, 1))

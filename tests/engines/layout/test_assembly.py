import re
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from domain.documents.content import Box, Line, LineRole, PageKind, PageReading, ReadMethod
from domain.text.normalisation import normalise
from engines.layout import assemble


def page(number, *texts, head=None, problem=None):
    """Return a page whose lines, of up to 40 characters, end near the foot. Leading spaces indent a line."""
    lines = [Line(head, Box(0.3, 0.04, 0.7, 0.05), 1.0)] if head else []
    for n, text in enumerate(texts):
        top, indent = 0.75 + 0.014 * n, len(text) - len(text.lstrip(" "))
        lines.append(
            Line(text[indent:], Box(0.1 + indent / 100, top, 0.1 + len(text) / 100, top + 0.011), 1.0)
        )
    return PageReading(number, 612, 792, PageKind.TEXT, ReadMethod.TEXT_LAYER, tuple(lines), problem=problem)


def test_an_indent_starts_a_paragraph():
    lines = (
        "  The valve has a housing with an inlet",
        "and an outlet at its two opposite ends.",
        "  A lever opens it.",
    )
    assert assemble([page(1, *lines)]).text == (
        "The valve has a housing with an inlet and an outlet at its two opposite ends.\n\nA lever opens it."
    )


def test_a_paragraph_runs_over_pages_and_past_their_heads():
    document = assemble(
        [
            page(1, "The valve has a housing with an", head="Valve manual, page 1"),
            page(2),
            page(3, "inlet and an outlet.", head="Valve manual, page 3"),
        ]
    )
    assert document.text == "The valve has a housing with an inlet and an outlet."
    assert [(span.page, document.text[span.start : span.end]) for span in document.pages] == [
        (1, "The valve has a housing with an"),
        (3, "inlet and an outlet."),
    ]


def test_no_sentence_is_made_across_an_unread_page():
    pages = [page(1, "The valve must"), page(2, problem="Damaged."), page(3, "be opened.")]
    assert assemble(pages).text == "The valve must\n\nbe opened."


def test_numbered_headings_are_not_running_heads():
    pages = [page(n, "It was heated.", head=f"Example {n}") for n in (1, 2, 3)]
    assert assemble(pages).text.count("Example") == 3


def test_hyphens_follow_the_documents_own_spelling():
    lines = (
        "the housing holds a spring-loaded dia-",
        "phragm, and in the same small hous-",
        "ing there is a second, weaker spring-",
        "loaded pin",
    )
    assert assemble([page(1, *lines)]).text == (
        "the housing holds a spring-loaded diaphragm, and in the same small housing there is a second, "
        "weaker spring-loaded pin"
    )


def test_hyphens_stay_in_a_document_that_breaks_no_words():
    assert assemble([page(1, "a semi\xad", "conductor with a self-", "aligned gate")]).text == (
        "a semiconductor with a self-aligned gate"
    )


def test_chinese_lines_join_without_a_space():
    assert assemble([page(1, "传感器取得关于", "用户的影像。")]).text == "传感器取得关于用户的影像。"


def test_placed_lines_point_back_to_the_letter():
    source = page(1, "a hous-", "ing and a hous\xading for a semi\xad", "conductor")
    document = assemble([source])
    assert [
        (line.position, line.offset, document.text[line.start : line.end]) for line in document.lines
    ] == [
        (0, 0, "a hous"),
        (1, 0, "ing and a hous"),
        (1, 15, "ing for a semi"),
        (2, 0, "conductor"),
    ]


LINES = st.tuples(
    st.lists(
        st.sampled_from([*"ae-. 1\xad\u0301\u1100\u1161\u11a8\n\t\x00\u2029A弁", "[0001]", "[0002]"]),
        max_size=6,
    ).map("".join),
    st.sampled_from(LineRole),
    st.floats(0, 0.9),
    st.floats(0, 0.9),
    st.sampled_from([0, 0.01, 0.1]),
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.lists(LINES, max_size=6), max_size=3))
def test_the_text_is_normal_and_every_kind_of_span_holds_all_of_it(contents):
    pages = [
        replace(
            page(n),
            lines=tuple(
                Line(text, Box(x, y, x + side, y + side), 1.0, role=role) for text, role, x, y, side in lines
            ),
        )
        for n, lines in enumerate(contents, 1)
    ]
    document = assemble(pages)
    # A table that opens the text keeps its empty first cells.
    assert normalise(document.text) == document.text.lstrip("\t")
    assert [marks.page for marks in document.marks] == [page.number for page in pages]
    for spans in (document.pages, document.blocks, document.lines):
        held = "".join(document.text[span.start : span.end] for span in spans)
        assert "".join(held.split()) == "".join(document.text.split())
    for placed in document.lines:
        source = pages[placed.page - 1].lines[placed.position].text
        source = re.sub("-\xad$", "--", source)
        if normalise(source.replace("\xad", "")) == source.replace("\xad", "") and "\n" not in source:
            assert source.startswith(document.text[placed.start : placed.end], placed.offset)

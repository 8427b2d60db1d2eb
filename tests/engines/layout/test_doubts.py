"""The last choice among a suspect word's readings, and the doubts that are left."""

import pytest

from domain.documents.content import Box, Candidate, Line, ReadMethod, Suspect, Word
from domain.documents.highlights import placed_words
from engines.layout import assemble
from tests.support.readings import FULL, column, reading

SURE, AGREED = 7.6, 15.0
"""The support of one sure reading by OCR, and of two with the hidden layer's."""


def scanned(*texts, suspects):
    """Return a page whose `suspects` give, for a word of the text, each reading and its support."""
    entries = []
    for text in texts:
        found = (
            Suspect(text.index(word), tuple(Candidate(*it) for it in readings.items()))
            for readings in suspects
            if (word := next(iter(readings))) in text.split() or word == text
        )
        entries.append((text, {"suspects": tuple(sorted(found))}))
    return reading(1, column(*entries), method=ReadMethod.OCR)


def doubts_of(document):
    return [(document.text[it.start : it.end], *it.other_readings) for it in document.doubts]


@pytest.mark.parametrize(
    ("readings", "chosen", "doubts"),
    [
        ({"cotrrespond": 7.5, "correspond": 5.0}, "correspond", []),
        ({"dāta": 7.5, "data": 4.0}, "data", []),
        ({"air,and": 7.5, "air, and": 5.0}, "air, and", []),
        ({"valves.": 7.2, "valves,": 6.0}, "valves,", []),
        ({"cotrrespond": 10.6}, "cotrrespond", [("cotrrespond",)]),
        ({"cotrrespond": AGREED}, "cotrrespond", []),
        ({"azulenium": 10.6}, "azulenium", []),
        ({"1620": 7.0, "1020": 6.5}, "1620", [("1620", "1020")]),
        ({"1.5": 7.5, "15": 3.0}, "1.5", []),
        ({"46oM": 10.6}, "46oM", [("46oM",)]),
        ({"r_(b)": SURE, "r": 2.0}, "r_(b)", []),
        ({"eds.,": SURE, "eds.": 3.0}, "eds.,", []),
    ],
)
def test_a_reading_is_chosen_but_never_invented(readings, chosen, doubts):
    sentence = "so that the {} will then be held in place"
    document = assemble([scanned(sentence.format(next(iter(readings))), suspects=[readings])])
    assert (document.text, doubts_of(document)) == (sentence.format(chosen), doubts)


def test_the_document_chooses_among_the_readings_of_a_numeral():
    known = [f"{FULL} and the housing 12 is"] * 3
    document = assemble([scanned(*known, "on the housing 72 as shown", suspects=[{"72": 7.0, "12": 6.5}])])
    assert doubts_of(document) == [("12", "72")]


def test_a_doubled_word_is_in_doubt():
    page = reading(
        1, column(("it is made of a a body", {"suspects": (Suspect(14, (Candidate("a", 10.6),)),)}))
    )
    assert doubts_of(assemble([page])) == [("a",)]


def test_a_stop_that_was_a_hyphen_joins_a_word():
    page = scanned(f"{FULL} opera.", "tion of it", suspects=[{"opera.": SURE, "opera-": 4.1}])
    document = assemble([page])
    assert (document.text, document.doubts) == (f"{FULL} operation of it", ())


def test_a_doubt_covers_the_whole_of_a_broken_word():
    page = scanned(f"{FULL} in-", "serting it", suspects=[{"serting": 5.0, "verting": 7.0}])
    [doubt] = doubts_of(assemble([page]))
    assert sorted(doubt) == ["inserting", "inverting"]


@pytest.mark.parametrize(("read", "chosen"), [("cotrrespond", "correspond"), ("dificlt", "difficult")])
def test_every_word_keeps_its_box_when_a_reading_has_another_length(read, chosen):
    page = scanned(f"they are {read} to the parts", suspects=[{read: 6.0, chosen: 6.0}])
    document, text = assemble([page]), page.lines[0].text
    starts = [text.index(word) for word in text.split()[:-2]] + [len(text) - 9, len(text) - 5]
    words = [
        Word(at, at + len(it), Box(n, 0, n, 0), 1)
        for n, (at, it) in enumerate(zip(starts, text.split(), strict=True))
    ]
    shown = [""] * len(words)
    for placed in document.lines:
        for word in placed_words(placed, Line(text, page.lines[0].box, 1, tuple(words))):
            shown[int(word.box.x0)] += document.text[word.start : word.end]
    assert shown == ["they", "are", chosen, "to", "the", "parts"]


def test_another_language_is_not_judged_as_english():
    text = "wobei die Feder das Ventil gegen seinen Sitz drückt und hält"
    document = assemble(
        [scanned(text, suspects=[{"drückt": SURE, "druckt": 4.0}, {"und": SURE, "and": 4.0}])]
    )
    assert (document.text, document.doubts) == (text, ())


def test_a_doubt_in_chinese_covers_only_the_character_in_question():
    page = scanned(
        "传感器取得关于用户的影像",
        suspects=[{"传感器取得关于用户的影像": 7.0, "传感器取得关干用户的影像": 6.8}],
    )
    assert doubts_of(assemble([page])) == [("于", "干")]


def test_typeset_text_has_a_doubt_only_where_it_is_unreadable():
    document = assemble([reading(1, column("a cotrrespond of a a e\ufffdcient, pump"))])
    assert doubts_of(document) == [("e\ufffdcient,",)]


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("field-", "magnet", "field-magnet"),
        ("there-", "after", "thereafter"),
        ("5,625,", "126;", "5,625,126;"),
    ],
)
def test_a_line_break_is_joined_by_the_word_list_or_the_form_of_a_number(end, start, joined):
    document = assemble([reading(1, column(f"{FULL} rotat-", f"ing {FULL} {end}", f"{start} it"))])
    assert document.text.endswith(f" {joined} it")

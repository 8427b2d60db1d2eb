from dataclasses import replace

import pytest

from domain.documents.content import Box, Line, Picture
from domain.figures.label_assignment import assign_labels
from domain.figures.label_evidence import FigureNumerals
from domain.figures.second_look import plan_second_look


def read(sheets):
    """Bars part the sheets. `-` has no label, `5?` is doubtful, `5/6` may be 6, `+` says continued."""
    pictures = []
    for page, sheet in enumerate(sheets.split("|"), 1):
        for figure in sheet.split():
            label, *others = figure.strip("?+").split("/")
            pictures.append(
                Picture(
                    None,
                    page,
                    label=None if label == "-" else label,
                    other_labels=tuple(others),
                    label_confidence=0.6 if "?" in figure else 1.0,
                    lines=(Line("(Continued)", Box(0, 0, 1, 1), 1.0),) * ("+" in figure),
                )
            )
    return pictures


@pytest.mark.parametrize(
    ("sheets", "listed", "labels", "missing"),
    [
        pytest.param("1 2|3", "1 2 3", "1 2 3", "", id="as read"),
        pytest.param("1|3", "1 2 3", "1 3", "2", id="announced but not drawn"),
        pytest.param("1|2|3|4", "1 2", "1 2 3 4", "", id="list cut short"),
        pytest.param("1 4|2|3", "", "1 4 2 3", "", id="out of order"),
        pytest.param("24|25", "", "24 25", "", id="extract"),
        pytest.param("1|2A 2B", "1 2", "1 2A 2B", "", id="drawn in parts"),
        pytest.param("1|2", "1 2A 2B", "1 2", "", id="drawn as panels"),
        pytest.param("1|2A", "1 2A 2B", "1 2A", "2B", id="one part missing"),
        pytest.param("1A|18|2", "1A 1B 2", "1A 1B 2", "", id="8 for B"),
        pytest.param("1|2G 2H 21|2J", "", "1 2G 2H 2I 2J", "", id="1 for I, by the numbering alone"),
        pytest.param("1|2|3|4|5|6|7|8|9|10|1|12", "", "1 2 3 4 5 6 7 8 9 10 11 12", "", id="lost digit"),
        pytest.param("1|2|7/3|4", "1 2 3 4", "1 2 3 4", "", id="second reading"),
        pytest.param("4|5|5|7", "4 5 6 7", "4 5 6 7", "", id="5 for 6"),
        pytest.param("1|2|2|2|3", "1 2 3", "1 2 2 2 3", "", id="over three sheets"),
        pytest.param("4|5|5+|7", "4 5 6 7", "4 5 5 7", "6", id="said to be continued"),
        pytest.param("1|-+|2", "1 2", "1 1 2", "", id="continued without a label"),
        pytest.param("1|-|-|4", "1 2 3 4", "1 2 3 4", "", id="elimination"),
        pytest.param("1|2 -|4", "1 2 3 4", "1 2 3 4", "", id="elimination on a shared sheet"),
        pytest.param("-", "1", "1", "", id="only figure"),
        pytest.param("1|-|4", "1 2 3 4", "1 - 4", "2 3", id="two to choose from"),
        pytest.param("1|-|2", "1 2 3", "1 - 2", "3", id="not in its place"),
        pytest.param("1|2|77|3", "1 2 3", "1 2 - 3", "", id="senseless"),
        pytest.param("1|2?|3", "", "1 2 3", "", id="doubtful but in its place"),
        pytest.param("1 2/7? 2|4", "1 2 4 7", "1 7 2 4", "", id="doubtful reading that another has"),
        pytest.param("1|3/2? 3?|4", "1 2 3 4", "1 2 3 4", "", id="shared out together"),
        pytest.param("1|2 2|3", "1 2 3", "1 2 - 3", "", id="twice on a sheet"),
        pytest.param("1|2|3|4|2", "1 2 3 4", "1 2 3 4 -", "", id="repeated far from its sheet"),
        pytest.param("", "1", "", "1", id="no sheets"),
    ],
)
def test_labels_are_settled(sheets, listed, labels, missing):
    settled = assign_labels(read(sheets), listed.split(), set())
    assert [label or "-" for label in settled.labels] == labels.split()
    assert settled.missing == missing.split()


def test_a_mention_bears_a_label_out_but_is_never_missing():
    assert assign_labels(read("1|40?"), ["1"], {"40", "41"}) == (["1", "40"], [])


def test_a_figure_is_known_by_the_numerals_of_its_passages():
    text = "Fig. 1 has a tub 10. Fig. 2 adds to tub 10 a lid 20 and pin 22. In Fig. 3, cam 30 lifts rod 32."
    pictures = [
        replace(picture, lines=tuple(Line(each, Box(0, 0, 1, 1), 1.0) for each in numerals.split()))
        for picture, numerals in zip(read("1 - - -"), ["10", "30 32", "10 20 22", "10"], strict=True)
    ]
    assert assign_labels(pictures, ["1", "2", "3"], set()).labels == ["1", None, None, None]
    assert assign_labels(pictures, ["1", "2", "3"], set(), FigureNumerals(text)).labels == [
        "1",
        "3",
        "2",
        None,
    ]


def test_only_sheets_near_a_missing_label_are_searched_again_with_the_lettering_of_others():
    pictures = [replace(each, label_boxes=(Box(0, 0, 1, 1),)) for each in read("1|2|3 4|6")]
    assert plan_second_look(pictures, list("123456")) == (["5"], {3: [1, 4], 4: [2, 3]})
    assert plan_second_look(pictures[:4], list("1234")) == ([], {})


def test_a_sheet_that_could_not_be_read_is_given_no_label():
    assert assign_labels([Picture(None, 1, problem="It is blank.")], ["1"], set()) == ([None], ["1"])

import pytest

from domain.documents.content import Box, Line, Picture
from domain.figures.label_assignment import assign_labels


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
        pytest.param("", "1", "", "1", id="no sheets"),
    ],
)
def test_labels_are_settled(sheets, listed, labels, missing):
    settled = assign_labels(read(sheets), listed.split(), set())
    assert [label or "-" for label in settled.labels] == labels.split()
    assert settled.missing == missing.split()


def test_a_mention_bears_a_label_out_but_is_never_missing():
    assert assign_labels(read("1|40?"), ["1"], {"40", "41"}) == (["1", "40"], [])


def test_a_sheet_that_could_not_be_read_is_given_no_label():
    assert assign_labels([Picture(None, 1, problem="It is blank.")], ["1"], set()) == ([None], ["1"])

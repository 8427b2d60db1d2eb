import time

import pytest

from domain.documents.content import Picture
from domain.figures.figure_list import announced_labels, correct_labels, find_figure_list
from domain.figures.labels import MAX_LABELS_IN_MENTION, caption_label, find_figure_mentions, is_part_of


@pytest.mark.parametrize(
    ("text", "mention", "labels"),
    [
        ("As FIG. 2A shows", "FIG. 2A", "2A"),
        ("see fig.3b, where", "fig.3b", "3B"),
        ("Figs. 1 and 2 show", "Figs. 1 and 2", "1 2"),
        ("FIGS. 1, 4, and 7 show", "FIGS. 1, 4, and 7", "1 4 7"),
        ("In FIGS. 1 and 2, 20 is a valve", "FIGS. 1 and 2", "1 2"),
        ("In FIG. 1, 20 is a valve", "FIG. 1", "1"),
        ("FIGS. 9A-9E are", "FIGS. 9A-9E", "9A 9B 9C 9D 9E"),
        ("FIGS. 9A–C are", "FIGS. 9A–C", "9A 9B 9C"),
        ("FIGS. 24 A-C are", "FIGS. 24 A-C", "24A 24B 24C"),
        ("FIGS. 4A and B are", "FIGS. 4A and B", "4A 4B"),
        ("FIG. 4A and a valve", "FIG. 4A", "4A"),
        ("FIGS. 3 through 5 are", "FIGS. 3 through 5", "3 4 5"),
        ("FIG. 3 to FIG. 5 are", "FIG. 3 to FIG. 5", "3 4 5"),
        ("FIGS. 1-3 and 5-6 are", "FIGS. 1-3 and 5-6", "1 2 3 5 6"),
        ("FIGS. 1-3B are", "FIGS. 1-3B", "1 2 3A 3B"),
        ("FIG. 3 to 40 degrees", "FIG. 3", "3"),
        ("Figure 4(b) is", "Figure 4(b)", "4B"),
        ("Figures 4(a)-(c) are", "Figures 4(a)-(c)", "4A 4B 4C"),
        ("the valve (FIG. 4) is", "FIG. 4", "4"),
        ("Figure 2-3 shows", "Figure 2-3", "2-3"),
        ("Figures 2-3 and 2-4 show", "Figures 2-3 and 2-4", "2-3 2-4"),
        ("in Figure 2.3.", "Figure 2.3", "2.3"),
        ("Figure A-1 shows", "Figure A-1", "A-1"),
        ("如图1所示", "图1", "1"),
        ("图9A～图9C显示", "图9A～图9C", "9A 9B 9C"),
        ("図２は", "図２", "2"),
        ("第3図は", "第3図", "3"),
        ("F1G. 7 is", "F1G. 7", "7"),
        ("FIG . 1O is", "FIG . 1O", "10"),
        ("FIG. lA is", "FIG. lA", "1A"),
        ("in FIG.\n12 the", "FIG.\n12", "12"),
        ("FIG. 5is a view", "FIG. 5", "5"),
        ("Figüre ¹3 is", "Figüre ¹3", "13"),
        ("Figs. 1ª to 3^(a), inclusive", "Figs. 1ª to 3^(a)", "1A 2A 3A"),
        ("Figs. 9, 10, 11 and 12 are", "Figs. 9, 10, 11 and 12", "9 10 11 12"),
        ("FIG. 3A-1 is", "FIG. 3A-1", "3A-1"),
    ],
)
def test_a_mention_names_its_figures(text, mention, labels):
    [found] = find_figure_mentions(text)
    assert (text[found.start : found.end], found.labels) == (mention, tuple(labels.split()))


@pytest.mark.parametrize(
    "text",
    [
        "config. 2",
        "the figure I drew",
        "a figure of 12",
        "figure 1,000",
        "Fig. 2024",
        "流程图700",
        "fig.\n\n4",
    ],
)
def test_other_words_and_numbers_are_no_mention(text):
    assert find_figure_mentions(text) == []


def test_roman_numerals_count_only_in_a_text_that_numbers_its_figures_so():
    mentions = find_figure_mentions(
        "Figure I is a plan, Figs. II to IV are sections, and Fig. X is a detail."
    )
    assert [each.labels for each in mentions] == [("1",), ("2", "3", "4"), ("10",)]
    assert [each.labels for each in find_figure_mentions("FIG. 10, FIG. II and FIG. 12")] == [
        ("10",),
        ("12",),
    ]


def test_a_range_is_bounded():
    assert find_figure_mentions("FIGS. 1-999")[0].labels == ("1",)
    assert (
        len(find_figure_mentions("FIGS. " + ", ".join(map(str, range(1, 500))))[0].labels)
        == MAX_LABELS_IN_MENTION
    )


@pytest.mark.parametrize(
    "unit", ["FIG. 1, ", "FIGS. 1-99. ", "Fig ", " ", "FIG. 1 and ", "In the drawings, FIG. 1 is "]
)
def test_the_time_grows_with_the_length(unit):
    def seconds(length):
        start = time.process_time()
        find_figure_list(unit * (length // len(unit)))
        return time.process_time() - start

    assert seconds(40_000) < 25 * seconds(5_000) + 0.05


@pytest.mark.parametrize(
    ("caption", "label"),
    [
        ("Figure 2-3: The rear panel", "2-3"),
        ("Fig. 4b. Detail", "4B"),
        ("Figure 1 - 3 ways to mount it", "1"),
        ("【図２】断面図", "2"),
        ("Figures 1 and 2", None),
        ("See Figure 3", None),
    ],
)
def test_a_caption_starts_with_its_label(caption, label):
    assert caption_label(caption) == label


def test_parts_belong_to_their_figure():
    assert [is_part_of(part, "9") for part in ("9A", "9-1", "91", "9")] == [True, True, False, False]


def clauses(text):
    return {each.label: text[each.start : each.end] for each in find_figure_list(text)}


def test_the_list_under_its_heading_is_announced():
    text = (
        "FIG. 9 of an earlier patent shows a tap.\n\nBRIEF DESCRIPTION OF THE DRAWINGS\n\n"
        "[0010] FIG. 1 is a view of a valve;\n\n"
        "[0011] FIG. 2A and FIG. 2B are sections of the valve of FIG. 1; and\n\n"
        "[0012] FIG. 3 is a chart of the flow in FIG. 2A.\n\n"
        "DETAILED DESCRIPTION\n\nFIG. 4 is not in the list."
    )
    sections = "FIG. 2A and FIG. 2B are sections of the valve of FIG. 1"
    assert clauses(text) == {
        "1": "FIG. 1 is a view of a valve",
        "2A": sections,
        "2B": sections,
        "3": "FIG. 3 is a chart of the flow in FIG. 2A.",
    }


def test_a_list_without_a_heading_ends_where_the_description_starts_over():
    text = (
        "In the accompanying drawings, Figure 1 is a plan of my churn, Fig. 2 a section, and Fig. 3 a detail "
        "of the dasher. Like letters mark like parts. Fig. 1 shows the tub A. Fig. 4 is no figure."
    )
    assert clauses(text) == {
        "1": "Figure 1 is a plan of my churn",
        "2": "Fig. 2 a section",
        "3": "Fig. 3 a detail of the dasher.",
    }


def test_an_entry_needs_no_mark_before_it():
    text = "In the drawings: Figure 1 is a plan of a loom Figure 2 is a view of what in Figure 1 is hidden."
    assert clauses(text)["2"] == "Figure 2 is a view of what in Figure 1 is hidden."


def test_figures_are_announced_by_the_list_by_mentions_and_by_gaps():
    text = "In the drawings, Fig. 1 is a plan; Fig. 2, a section. See Fig. 2a and Fig. 4, not Fig. 31."
    assert announced_labels(text) == ["1", "2", "2A", "4", "3"]


def test_a_design_patent_lists_its_views():
    text = "DESCRIPTION\n\nFIG. 1 is a front view of a cup; and,\n\nFIG. 2 is a rear view thereof.\n\n1 Claim"
    assert clauses(text) == {"1": "FIG. 1 is a front view of a cup", "2": "FIG. 2 is a rear view thereof."}


def test_chinese_and_japanese_lists_are_announced():
    assert clauses("附图说明\n\n图1是阀的示意图；\n\n图2是图1的剖视图。\n\n具体实施方式") == {
        "1": "图1是阀的示意图",
        "2": "图2是图1的剖视图。",
    }
    assert list(clauses("【図面の簡単な説明】\n\n【図１】弁の斜視図。\n\n【図２】弁の断面図。")) == ["1", "2"]


def test_a_figure_is_described_with_its_panels():
    whole = "FIG. 1 shows binding. FIG. 1A shows it in mice."
    assert clauses(f"DESCRIPTION OF THE FIGURES\n\n{whole}\n\nFIG. 2 shows doses.")["1"] == whole


def test_an_entry_that_opens_a_paragraph_needs_no_known_verb():
    text = "DESCRIPTION OF THE DRAWINGS\n\nFIG. 1 is a plan of a valve; and\n\nFIG. 2 in turn is a section."
    assert list(clauses(text)) == ["1", "2"]


@pytest.mark.parametrize(
    "text",
    [
        "Smith discloses a valve. Fig. 1 shows a side view of it. Fig. 2 shows a section.",
        "The drawings are objected to. Figure 1 should be marked as prior art.",
        "As seen in the drawings, Fig. 1 of Smith shows a valve.",
        "Figure 1: The front panel\n\nPress the button.\n\nFigure 2: The rear panel",
        "",
    ],
)
def test_other_documents_announce_nothing(text):
    assert find_figure_list(text) == []


def test_a_mentioned_figure_that_the_sheets_skip_is_missing_even_with_no_list():
    text = "The line in Fig. 1 is cut as in Fig. 2 and in Fig. 3, but not as in Fig. 9 of my other patent."
    pictures = [Picture(b"", page=1, label=label) for label in "23"]

    assert correct_labels(pictures, [True, True], text)[2] == ["1"]

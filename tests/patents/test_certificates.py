"""Reading the changes of a certificate of correction."""

import pytest

from domain.documents.citations import CiteMap, NumberedLine
from domain.documents.content import ContentType
from domain.patents.certificates import find_changes
from domain.patents.claims import find_claims

LINES = [
    "The pump has a fist valve 12 that",
    "opens when the the float 51 rises, and a",
    "second valve that opens with the valve 12.",
    "What is claimed is:",
    "1. A pump comprising said valve and a float that lifts it.",
    "2. The pump of claim 3, wherein the float is hollow.",
]
OPENING = (
    "\n\nCERTIFICATE OF CORRECTION\n\nIt is certified that error appears in the above-identified patent and"
    " that said Letters Patent is hereby corrected as shown below:\n\n"
)


def changes(instructions):
    """Each change as its line, the printed words and their replacement."""
    body = "\n".join(LINES)
    lines = tuple(
        NumberedLine(body.index(it), body.index(it) + len(it), 3, n) for n, it in enumerate(LINES, 10)
    )
    text = f"{body}{OPENING}{instructions}\n\nSigned and Sealed this First Day of May"
    cite_map = CiteMap(ContentType.PDF, lines=lines)
    return [
        (cite_map.place(it.printed.start - 1, it.printed.end).line, text[slice(*it.printed)], it.replacement)
        if it.printed
        else (None, None, it.replacement)
        for it in find_changes(text, cite_map, find_claims(text))
    ]


@pytest.mark.parametrize(
    "instruction",
    [
        'Column 3, line 10, "fist" should read --first--.',
        "In column 3, line 10, delete “fist” and insert -- first --, therefor.",
        'Col. 3, line 11, change "fist" to read —first—;',
        "Column 3\n\nLine 10: replace “fist with --first--",
        'Column 3, line 10, for "fist" read first.',
        'Colurnn 3, Iine 10, substitute --first-- for "fist".',
        'Col. 3, l. 10, "fist" should be replaced with --first--.\n\nPage 1 of 2\n\nBerg LLP',
        "Column 3, line 10, delete 'tfist\" and insert --first--.",
    ],
)
def test_each_wording_of_a_replacement(instruction):
    assert changes(instruction) == [(10, "fist", "first")]


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ('Column 3, line 11, delete "the" (second occurrence).', [(11, "the", "")]),
        ('Column 3, line 11, after "float" insert --ball--.', [(11, "", " ball")]),
        ('Column 3, lines 10 and 12, "12" should be --14--.', [(10, "12", "14"), (12, "12", "14")]),
        ('Claim 2, line 1, "claim 3" should read --claim 1--.', [(15, "claim 3", "claim 1")]),
        (
            'Column 3, line 10, change "fist" to --first--; line 11, change "51" to --57--.',
            [(10, "fist", "first"), (11, "51", "57")],
        ),
        (
            'Column 3, line 10, "fist" should be --first--; and "12" should be --14--, line 11, delete "51".',
            [(10, "fist", "first"), (10, "12", "14"), (11, "51", "")],
        ),
        ('Column 3, line 11, insert --ball-- after "float".', [(11, "", " ball")]),
        ('Column 3, line 11, delete the last occurrence of "the".', [(11, "the", "")]),
        ('Column 3, line 11, "rises" should read --after we add it--.', [(11, "rises", "after we add it")]),
        ('Claim 2, "of claim 3" should read --of\nClaim 1--.', [(15, "of claim 3", "of Claim 1")]),
        ('Column 3, line 10, "12" should be bold.', [(None, None, "")]),
        ('Column 3, line 10, "fist" should read --first. "12" should read --14--.', [(None, None, "")]),
        (
            'Column 3, line 10, "fist" should read --first--.\nCo#mn 4,\nLine 11, "51" should read --57--.',
            [(10, "fist", "first"), (None, None, "57")],
        ),
    ],
)
def test_other_kinds_of_change(instruction, expected):
    assert changes(instruction) == expected


@pytest.mark.parametrize(
    "instruction",
    [
        'Column 3, line 11, "the" should read --a--.',
        'Column 9, line 10, "fist" should read --a--.',
        'Column 3, line 10, "piston" should read --a--.',
        'Column 3, line 10, "valvet" should read --a--.',
        'Column 3, line 13, "the" (first occurrence) should read --a--.',
        'Claim 2, column 3, line 10, "fist" should read --a--.',
    ],
)
def test_a_change_whose_words_are_absent_or_ambiguous_is_kept_without_a_place(instruction):
    assert changes(instruction) == [(None, None, "a")]

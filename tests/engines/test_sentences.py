import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.documents.content import Block, BlockKind
from engines.sentences import split


def sentences(text, blocks=None):
    spans = split(text, blocks or [Block(BlockKind.PARAGRAPH, 0, len(text))])
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize("space", [" ", "\n", "\xa0"])
@pytest.mark.parametrize(
    "marked",
    [
        "Claims 1-4 are rejected under 35 U.S.C. § 103 over U.S. Pat. No. 98,765,432.|Both fail.",
        "FIG. 1 shows a 0.5 mm bore, at col. 4, ll. 12-18.|It appears again in FIG. 3.|Nozzles clog.",
        "Watt et al. (Ex. 1005) add a heater, e.g. A coil, in FIGS. 2A and 2B.|No claim is allowed.",
        "See Acme, Inc. v. Example Corp., 999 F.9th 101 (Fed. Cir. 2099).|Id. at 5.",
        "Application Ser. No. 99/123,456 was filed on Jan. 5, 2099.|It lapsed.",
        "It was shown by J. Watt and Thomas A. Edison.|Bolts lie on axis A.|Nuts do not.",
        "It was shown by Watt et al.|The seat is held at 25° C. for an hour, or at 30° C.|Yields rose.",
        "1. A valve comprising: a seat; and a disc.",
        "What is claimed is: 1. A valve.",
        "Claim 2. (Currently amended) The valve of claim 1.",
        "[0045] It has SEQ ID NO: 1.|E. coli makes it.|mRNA is read.",
        "See Proc. Natl. Acad. Sci. USA 79:1979 and J. Virol. Meth. 12, 34.",
        "It is known in the art.|Valves leak.|The answer is no.|The seat is in Ex. A at 3.",
        "He wrote “it leaks.”|Watts it?|It bends.¹|Springs . . . Do not.",
        "It is made of steel.|Mr. Watt agrees.|It is sold by Acme.|Dr. Bell agrees.|FIG. 2 does.",
        "It is sold by Acme.|FIG. 2 shows it.|U.S. Pat. No. 1 does too.",
    ],
    ids=lambda it: it[:30],
)
def test_a_stop_ends_a_sentence_only_where_a_reader_would(marked, space):
    expected = marked.replace(" ", space).split("|")
    assert sentences(space.join(expected)) == expected


@pytest.mark.parametrize(
    "marked",
    [
        "阀门打开。|水流出！|是吗？",
        "弁は「開く。」と記載されている。|１．５ｍｍである．|「閉じる。」|次に進む。",
    ],
)
def test_chinese_and_japanese_need_no_space(marked):
    assert sentences(marked.replace("|", "")) == marked.split("|")


def test_no_sentence_crosses_a_block_or_a_row():
    blocks = [Block(BlockKind.HEADING, 0, 5, level=1), Block(BlockKind.TABLE, 7, 21)]
    assert sentences("Seats\n\n\tnew\t5\nworn\t9 ", blocks) == ["Seats", "new\t5", "worn\t9"]


@given(st.text("aA1. \n\t?。)“[]:…", min_size=1))
def test_only_white_space_is_left_out(text):
    found = sentences(text)
    assert all(sentence and sentence == sentence.strip() for sentence in found)
    assert "".join("".join(found).split()) == "".join(text.split())


@pytest.mark.parametrize("piece", [".", ". ", "A. ", "a", ".)", " ", "。"])
def test_long_runs_take_linear_time(piece):
    started = time.process_time()
    sentences(f"A. {piece * 30_000}b")
    assert time.process_time() - started < 3

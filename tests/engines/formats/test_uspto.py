import unicodedata

import pytest

from domain.errors import BadInput

FRONT = (
    "Pub. No.:\tUS 2099/0123456 A1\nPub. Date:\tJan. 5, 2099\nAssignee:\tExample Company\n"
    "Appl. No.:\t99/123,456\nFiled:\tJul. 4, 2097"
)


def grant(description, prologue=""):
    return f"{prologue}<us-patent-grant><description>{description}</description></us-patent-grant>"


def test_an_application_reads_as_it_is_printed(blocks_of, sample):
    assert blocks_of(sample("application.xml")) == [
        ("HEADING", "Valve for dosing CO₂", 1),
        ("TABLE", FRONT),
        ("HEADING", "ABSTRACT", 1),
        ("PARAGRAPH", "A valve doses gas at 20 °C."),
        ("HEADING", "DETAILED DESCRIPTION", 1),
        ("PARAGRAPH", "[0001] In FIG. 1, a seat 12 lasts 10⁶ cycles. The flow is", "0001"),
        ("FORMULA", "Q=2 1/3 √(p_(in))", "0001"),
        ("PARAGRAPH", "where the gas is one of:", "0001"),
        ("PARAGRAPH", "[0002] argon; and", "0002"),
        ("PARAGRAPH", "[0003] neon.", "0003"),
        ("HEADING", "Trials", 2),
        ("TABLE", "Seat\t\tGap (μm)\nBrass\tnew\t5\n\tworn\t9"),
        ("PARAGRAPH", "What is claimed is:"),
        ("PARAGRAPH", "1. A valve comprising:\na seat; and\na flexible disc."),
        ("PARAGRAPH", "2. The valve of claim 1, coated with"),
        ("FORMULA", "[formula]"),
        ("PARAGRAPH", "or a salt of it."),
    ]


def test_a_grant_prints_no_paragraph_numbers(blocks_of):
    assert blocks_of(grant('<p num="0045">A valve.</p>')) == [("PARAGRAPH", "A valve.")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32-be"])
def test_saving_it_otherwise_changes_nothing(document_of, sample, encoding):
    text = sample("application.xml").decode().replace("gas", "gaz dosé")
    saved_again = unicodedata.normalize("NFD", text).replace("\n", "\r\n").encode(encoding)
    assert document_of(saved_again) == document_of(text)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("<p>a <?delete-start?><b>red</b></p><p><img/>old <?delete-end?>cap</p>", "a\n\ncap"),
        ("<p>a <del-start/>red <del-end/>cap</p>", "a cap"),
        ("<p>x<sub>i<sub2>1</sub2></sub></p>", "x_(i_(1))"),
        ('<p>a <img img-content="character"/> b</p>', "a \ufffd b"),
        ("<p>pin <o>CS</o></p>", "pin C̅S̅"),
        ("<p>if <maths><img/></maths> holds</p>", "if [formula] holds"),
        (
            "<p><math><mover><mi>x</mi><mi>_</mi></mover><mfenced><mi>a</mi><mi>b</mi></mfenced></math></p>",
            "x̅(a,b)",
        ),
        ("<p><math><mi>x</mi><mroot><mi>y</mi><mn>3</mn></mroot></math></p>", "x(³√(y))"),
        ("<p>5 &mgr;m, 3 &OHgr;, &lsqb;&deg;&rsqb; &unheard; &amp;lt;</p>", "5 μm, 3 Ω, [°] \ufffd &lt;"),
    ],
    ids=lambda it: it[:30],
)
def test_markup_keeps_its_meaning(text_of, content, expected):
    assert text_of(grant(content)) == expected


def test_the_forms_before_2005_are_read(blocks_of):
    application = (
        '<!DOCTYPE patent-application-publication SYSTEM "a.dtd" [<!ENTITY D1 SYSTEM "D1.TIF" NDATA TIF>]>'
        "<patent-application-publication><subdoc-description><paragraph><number>&lsqb;0001&rsqb;</number> H"
        "<highlight><subscript>2</subscript></highlight>O</paragraph></subdoc-description>"
        "</patent-application-publication>"
    )
    assert blocks_of(application) == [("PARAGRAPH", "[0001] H₂O", "0001")]
    patent = (
        "<PATDOC><SDOBI><B110><PDAT>09900001</PDAT></B110></SDOBI><SDOCL><H LVL='1'>Claims</H><CL><CLM>"
        "<PARA><PDAT>1. A valve with:</PDAT></PARA><CLMSTEP><PARA><PDAT>a seat.</PDAT></PARA></CLMSTEP>"
        "</CLM></CL></SDOCL></PATDOC>"
    )
    assert blocks_of(patent)[-2:] == [("HEADING", "Claims", 1), ("PARAGRAPH", "1. A valve with:\na seat.")]


def test_a_grant_of_2001_is_read_from_its_sgml(blocks_of, sample):
    assert blocks_of(sample("grant-2001.sgm")) == [
        ("HEADING", "Dosing valve", 1),
        ("TABLE", "Patent No.:\tUS 9,900,001 B1\nDate of Patent:\tJan. 2, 2001"),
        ("PARAGRAPH", "A seat & disc leave < 5 μm at the mark \ufffd shown."),
        ("FORMULA", "Q =2"),
        ("TABLE", "Seat\t\tGap\nBrass\tnew\t5"),
        ("PARAGRAPH", "1. A valve with a seat."),
        ("PARAGRAPH", "2. The valve of claim 1, in brass."),
    ]


def test_sgml_with_a_part_missing_is_refused(text_of, sample):
    whole = sample("grant-2001.sgm").rstrip()
    cut_short = [whole[:end] for end in range(len(whole) - 1, 300, -97)]
    with_a_hole = whole[: whole.index(b"<ROW>")] + whole[whole.index(b"<SDOCL>") :]
    for data in (*cut_short, with_a_hole):
        with pytest.raises(BadInput, match="truncated"):
            text_of(data)


def test_a_bulk_file_of_2001_is_told_where_to_split(text_of, sample):
    with pytest.raises(BadInput, match=r"bulk file.*<!DOCTYPE"):
        text_of(sample("grant-2001.sgm") * 2)


def test_a_sequence_listing_after_the_patent_is_no_second_patent(text_of):
    assert text_of(grant("<p>A valve.</p>") + '\n<?xml version="1.0"?><sequence-cwu/>') == "A valve."


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (grant("<p>One.</p>", '<?xml version="1.0"?>\n') * 2, "bulk file"),
        (grant("<p>&a;</p>", '<!DOCTYPE us-patent-grant [<!ENTITY a "expanded">]>'), "never expanded"),
        (
            grant("<p>&a;</p>", '<!DOCTYPE us-patent-grant [<!ENTITY a SYSTEM "other.txt">]>'),
            "never expanded",
        ),
        (grant("\n<p>One.</p>", "\n")[:-9], "truncated.*line 3"),
        (grant("<p>" * 150 + "</p>" * 150), "nests elements"),
        (grant("<p><?delete-start?>One.</p>"), "never ends"),
        ("<ep-patent-document lang='en'><p>One.</p></ep-patent-document>", "not a USPTO"),
    ],
    ids=lambda it: it[:14],
)
def test_a_refusal_names_the_cause(text_of, data, words):
    with pytest.raises(BadInput, match=words):
        text_of(data)


def test_a_document_type_on_disk_is_not_read(text_of, tmp_path):
    (tmp_path / "own.dtd").write_text('<!ENTITY word "expanded">')
    prologue = f'<!DOCTYPE us-patent-grant SYSTEM "{tmp_path / "own.dtd"}">'
    assert text_of(grant("<p>A &word;.</p>", prologue)) == "A \ufffd."

import unicodedata

import pytest

from domain.errors import BadInput

NOTE = "Interview summary\n\nThe “résumé parser” isn’t prior art under § 103 – see ¶ 12, at 20 °C."


@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be", "cp1252", "mac_roman"],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_text(text_of, encoding, line_end):
    assert text_of(NOTE.replace("\n", line_end).encode(encoding)) == NOTE


JAPANESE = "本発明は、植木鉢の重さに応じて水を供給する装置に関する。ばねがはりを上方に付勢している。"
CHINESE = "本发明涉及一种根据花盆重量自动浇水的装置，其中弹簧向上推动横梁，磁铁将横梁保持在下方位置。"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("The disc leaves a gap of 5 µm at the seat, as the examiner found.", "cp1252"),
        ("Each panel of 3×4 m² is held by a ½ inch bolt, which is tightened to within ±5%.", "cp1252"),
        ("Claims 1-4 stand rejected under 35 U.S.C. § 103 as obvious over Müller.", "cp1252"),
        ("Buluş, saksının ağırlığına göre bitkiyi sulayan bir düzenek ile ilgilidir.", "cp1254"),
        ("Išradimas susijęs su įrenginiu, kuris laisto augalą pagal vazono svorį.", "cp1257"),
        ("Izgudrojums attiecas uz ierīci, kas laista augu atkarībā no puķupoda svara.", "cp1257"),
        ("การประดิษฐ์นี้เกี่ยวข้องกับอุปกรณ์รดน้ำต้นไม้ตามน้ำหนักของกระถาง", "cp874"),
        ("Größe und Maße der Öffnung für das Gerät", "cp1252"),
        ("Größe und Maße der Öffnung für das Gerät", "mac_roman"),
        ("Urządzenie według zastrzeżenia, w którym sprężyna łączy dźwignię.", "cp1250"),
        ("Изобретение относится к устройству для полива растений в горшках.", "cp1251"),
        (JAPANESE, "cp932"),
        (JAPANESE, "euc_jp"),
        (JAPANESE, "iso2022_jp"),
        (f"{JAPANESE}\n{JAPANESE}", "utf-16"),
        ("Изобретение относится к устройству для полива.", "utf-16-be"),
        (CHINESE, "gb18030"),
    ],
    ids=lambda it: it[:10],
)
def test_legacy_encodings_are_recognised(text_of, text, encoding):
    assert text_of(text.encode(encoding)) == text


def test_unicode_forms_agree_and_superscripts_stay(text_of):
    assert text_of(unicodedata.normalize("NFD", "résumé 10⁶")) == "résumé 10⁶"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_first_accent_far_into_a_file_is_read(text_of, encoding):
    text = "The valve opens.\n\n" * 20_000 + "See § 103, and the café’s résumé."
    assert text_of(text.encode(encoding)) == text


@pytest.mark.parametrize("ending", ["", "."])
def test_a_stray_zero_byte_does_not_make_it_utf16(text_of, ending):
    assert text_of(NOTE.replace("\n", "\0\n", 1) + ending) == NOTE + ending


def test_terminal_colours_leave_no_trace(text_of):
    assert text_of("Test \x1b[1;32mpassed\x1b[0m at 20 °C.") == "Test passed at 20 °C."


def test_a_file_cut_inside_a_character_is_refused(text_of):
    with pytest.raises(BadInput, match="truncated"):
        text_of(NOTE.encode("utf-16")[:-1])


def test_wrapped_text_has_its_blocks_and_stays_as_typed(blocks_of, text_of, sample):
    data = sample("wrapped.txt")
    assert text_of(data) == data.decode().strip()
    assert [(kind, text[:10], *rest) for kind, text, *rest in blocks_of(data)] == [
        ("HEADING", "DETAILED D", 1),
        ("PARAGRAPH", "[0001] The", "0001"),
        ("PARAGRAPH", "[0002] The", "0002"),
        ("PARAGRAPH", "(a) a plai", "0002"),
        ("PARAGRAPH", "(b) a ribb", "0002"),
        ("PARAGRAPH", "Either dis"),
        ("PARAGRAPH", "Worn discs"),
        ("TABLE", "Seat\tGap\nn"),
    ]


def test_unwrapped_text_has_a_paragraph_to_a_line(blocks_of):
    assert [text for _, text in blocks_of("Summary\nA valve opens.\nIt then shuts.")] == [
        "Summary",
        "A valve opens.",
        "It then shuts.",
    ]


@pytest.mark.parametrize(
    ("paragraphs", "numbers"),
    [
        (["[0045] A valve.", "Claims", "1. A valve."], ["0045", None, None]),
        (["[0045] A valve.", "a) Seats", "mRNA is dosed."], ["0045", "0045", None]),
        (["The reference says:", "[0045] A valve."], [None, None]),
        (["[0999] A valve.", "[1000] A seat."], ["0999", "1000"]),
        (["[001] A valve.", "[002] A seat."], ["001", "002"]),
        (["【0007】", "弁が開く。"], ["0007", "0007"]),
        (["[2019] EWHC 1 is cited.", "[001] is the axis.", "[110] is another."], [None, None, None]),
        (["[0045]-[0047] show a valve.", "[0012] of the reference shows a seat."], [None, None]),
    ],
)
def test_a_paragraph_number_is_never_a_guess(document_of, paragraphs, numbers):
    assert [block.paragraph for block in document_of("\n\n".join(paragraphs)).blocks] == numbers

import pytest

from domain.patents.claims import find_claims, missing_claim_numbers
from domain.patents.limitations import limitation_label, only_names_a_claim
from domain.patents.reading import read_patent

STEPS = "BACKGROUND\n\nDo this:\n\n1. Open the lid.\n\n2. Add water.\n\n3. Shut the lid.\n\n"


def outline(text):
    return [(each.number, each.depends_on, text[each.body : each.end][-9:]) for each in find_claims(text)]


def test_claims_are_found_through_slips_of_ocr_and_end_before_what_follows():
    text = (
        f"{STEPS}It is not so limited. What is claimed is:\n\n1. A pump having a rotor.\n\n"
        "2.The pump of claim l, with a sequence of SEQ ID NO:\n\n53. "
        "3. The pump of claims 1 or 2, with a seal.\n\n"
        "4, A pump as in any preceding claim, in steel.\n\nS. The pump of any of claims 2-4, painted.\n\n"
        "* * * * *\n\nUNITED STATES PATENT AND TRADEMARK OFFICE CERTIFICATE OF CORRECTION\n\n"
        "6. The pump of claim 5, in brass."
    )
    assert outline(text) == [
        (1, (), " a rotor."),
        (2, (1,), " NO:\n\n53."),
        (3, (1, 2), "h a seal."),
        (4, (1, 2, 3), "in steel."),
        (5, (2, 3, 4), " painted."),
    ]
    assert [each.kind for each in read_patent(text).sections] == ["BACKGROUND", "CLAIMS", "CORRECTION"]


@pytest.mark.parametrize("speck", ["'", " ‘", ". ", " _ ", "-"])
def test_a_speck_after_its_number_does_not_hide_a_claim(speck):
    text = f"We claim:\n\n1. A pump.\n\n2.{speck}A valve.\n\n3. A seal."
    assert outline(text) == [(1, (), "A pump."), (2, (), "A valve."), (3, (), "A seal.")]


@pytest.mark.parametrize(
    "first",
    [
        "A method comprising:\n1. - A first step;\n2. - A second step.",
        "A pump as in FIG. 2. 'The Thing' is its name.",
        "A salt of\n2,'-Bipyridine.",
    ],
)
def test_not_every_sign_after_a_number_is_a_speck(first):
    assert outline(f"We claim:\n\n1. {first}\n\n2. A valve.\n\n3. A seal.")[1:] == [
        (2, (), "A valve."),
        (3, (), "A seal."),
    ]


def test_numbered_steps_are_no_claims():
    assert find_claims(STEPS) == []


def test_a_gap_in_the_numbering_is_kept():
    claims = find_claims("We claim:\n1. A pump.\n2. The pump of claim 1.\n5. The pump of claim 4.")
    assert missing_claim_numbers([each.number for each in claims]) == [3, 4]


def test_status_identifiers_and_a_canceled_range():
    read = read_patent(
        "Listing of Claims:\n\n1-2. (Canceled)\n\n3. (Currently Amended) A pump comprising: a rotor.\n\n"
        "4. (Withdrawn - currently amended) The pump of claim 3, in steel.\n\n5. (New) A seal.\n\nREMARKS"
    )
    assert [(claim.number, claim.status, len(spans)) for claim, spans in read.claims] == [
        *(
            (1, "CANCELED", 0),
            (2, "CANCELED", 0),
            (3, "CURRENTLY_AMENDED", 2),
            (4, "WITHDRAWN", 2),
            (5, "NEW", 1),
        )
    ]


@pytest.mark.parametrize(
    "text",
    [
        "(57) CLAIM\n\nThe ornamental design for a pump, as shown and described.\n\nDESCRIPTION",
        "請求の範囲\n\n[請求項1] ロータを備えるポンプ。\n\n国際調査報告",
        "权利要求书\n\n1.一种泵，包括转子。\n\n技术领域",
    ],
)
def test_a_single_claim_in_another_form(text):
    (claim,) = find_claims(text)
    assert (claim.number, text[claim.end - 1] in ".。") == (1, True)


@pytest.mark.parametrize(
    "claim",
    [
        "A pump comprising: | a rotor (10; 12); | a seal; and | a case.",
        "A pump, comprising:\n\n| a rotor,\n\n| wherein:\n\nit turns; and\n\n| it is sealed.",
        "The pump of claim 2, | wherein the ratio is 2:1; and | it has SEQ ID NO: 5.",
        "The pump of claim 2, further comprising: | a seal.",
        "A pump comprising | a rotor and a seal.",
    ],
)
def test_limitations(claim):
    text = f"We claim:\n\n1. {claim.replace('| ', '')}"
    ((_, spans),) = read_patent(text).claims
    assert [text[start:end] for start, end in spans] == [each.strip() for each in claim.split("|")]


def test_labels():
    assert [limitation_label(7, at) for at in (0, 1, 26, 27)] == ["7[pre]", "7[a]", "7[z]", "7[aa]"]


@pytest.mark.parametrize(
    ("claims", "found"),
    [
        ("[1. A pump.]|[2. The pump of claim 1.]|3. A tap.|4. The tap of claim [1] 3.", "1x 2x<1 3 4<3"),
        ("1. A pump.|[2. The pump of claim 1.]|3. The pump of claim [[2]] 1.", "1 2x<1 3<1"),
        ("1. A pump.|2. A tap.|8. The tap of claim 2.|4. The tap of claim 3.", "1 2 3<2 4<3"),
        ("A pump.|2. The pump of c1aim 1.|3. The pump of claim 1, 5 wherein it turns.", "1 2<1 3<1"),
        ("1. A pump.|2. A tap.|3. A kit as in any of the claims above.", "1 2 3<1<2"),
        ("1. Pumpe.|2. Hahn.|3. Satz nach einem der Ansprüche 1 bis 2.", "1 2 3<1<2"),
        ("A new and distinct variety of rose, as shown.", "1"),
        ("A pump.|A tap.", ""),
    ],
)
def test_reissues_lost_numbers_and_dependencies(claims, found):
    read = find_claims("What is claimed is:\n\n" + claims.replace("|", "\n\n"))
    assert found.split() == [
        "<".join([f"{each.number}{'x' * (each.status == 'CANCELED')}", *map(str, each.depends_on)])
        for each in read
    ]


@pytest.mark.parametrize(
    "claim",
    [
        "A method comprising:\n\na. heating to 100° C.\n\nb. cooling.\n\n(c) drying.",
        "A probe having the sequence\n\nATGCGTACGTTAGCTAGC\n\nand a label.",
    ],
)
def test_the_last_claim_is_whole(claim):
    text = f"We claim:\n\n1. {claim}\n\nREFERENCES CITED\n\nNone."
    assert [text[each.body : each.end] for each in find_claims(text)] == [claim]


def test_a_preamble_that_names_more_than_a_claim_needs_evidence():
    assert only_names_a_claim("The valve of claim 1, further comprising:")
    assert only_names_a_claim("A valve as in any one of the preceding claims,")
    assert not only_names_a_claim("A kit including a sheath and the valve of claim 1,")
    assert not only_names_a_claim("Use of the valve of claim 1")


def claims_of(text):
    read = read_patent(text.replace("|", "\n\n"))
    numbers = ["<".join(map(str, (each.number, *each.depends_on))) for each, _ in read.claims]
    return " ".join(numbers), [each for each in read.discrepancies if "claim" in each]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("I therefore claim the following: ¹3° 1. A pump.|55 2. A tap. 71 3. A seal.", "1 2 3"),
        ("I claim:|1. A pump that lifts water 2. A pump that sucks.|3'?. A pump that blows.", "1 2 3"),
        ("I claim:|1. A lift pump with a rod.|A. A lift pump with a cam.|3. A tap.", "1 2 3"),
        ("I claim:|6. A lift pump.|2. A tap.|Pumps of brass.|4. The tap of claim 2.", "1 2 3 4<2"),
        ("I claim:|1. A pump.|[redacted] The use of it.|In testimony whereof I sign.", "1 2"),
        ("I claim:|1. A pump.|2. A tap.|The invention is not limited to these.", "1 2"),
        (
            "I claim:|1. A pump that lifts.|ABSTRACT|A pump that lifts is shown. A pump that lifts is new.",
            "1",
        ),
        ("I claim:|1. A pump.|2. A tap.|One or more media comprising a program.", "1 2 3"),
        ("I claim:|1. A pump.|2. A tap.|?. A medium that stores a program.", "1 2 3"),
        ("What I claim is—|First. The rod A.|Second. The cam B.|3d. The tap C.|ADA OKAFOR.", "1 2 3"),
        ("Claim.|The rod A, as described.|ADA OKAFOR.|Witnesses:", "1"),
        (
            f"{'Words. ' * 300}|I claim:|1. A pump.|2. A tap.|DISCLAIMER.|1,000,001.—Of claim 3:|3. A rod.",
            "1 2",
        ),
        ("I claim:|1. A pump.|Remarks|The rejection of claim 1 is traversed.", "1"),
        ("I claim:|1. A pump.|In testimouy wliereof I set my hand.|ADA B. OKAFOR.", "1"),
        ("I claim:|1. A pump.|BEST AVAILABLE COPY.|A tap.|3. A rod.|4. A cam.", "1 2 3 4"),
        ("3 Claims. (Cl. 1—2)|I claim:|1. A pump.|2. A tap.|8. A seal.", "1 2 3"),
        ("3 Claims, No Drawings|I claim:|1. A pump.|2. A tap.|The seal for it.", "1 2 3"),
        ("1. Thecombination of a rod and a cam.|2. Thecombination of a tap.|Wituesses:", "1 2"),
        ("What I claim is—|The pump, substantially as described. 95 ADA OKAFOR.", "1"),
        (
            "Patentansprüche|1. Pumpe.|2. Pumpe nach Anspruch 1.|3. Hahn.|Claims|1. A pump.|2. A tap.|"
            "3. The tap of claim 2.|Revendications|1. Pompe.|2. Robinet.|3. Robinet de la revendication 1.",
            "1 2 3<2",
        ),
        (
            f"{'Words. ' * 300}|We claim:|1. A pump.|2. A tap.|EX PARTE REEXAMINATION CERTIFICATE|"
            "3. The tap of claim 2.",
            "1 2",
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_a_claim_whose_number_is_misread_lost_or_run_in_is_recovered(text, found):
    assert claims_of(text) == (found, [])


@pytest.mark.parametrize(
    "reference",
    ["clain 1", "c1aim l", "daim I", "cl aim 1", "clairn1", "ćlaim 35 1", "claim 1 35", "[redacted] 1", "1"],
)
def test_a_misread_reference_keeps_a_claim_dependent(reference):
    text = f"We claim:|1. A pump.|2. The pump of {reference}, wherein a link of chain 3 lies in drain 4."
    assert claims_of(text) == ("1 2<1", [])


@pytest.mark.parametrize(
    ("text", "discrepancy"),
    [
        (
            "3 Claims, 1 Drawing Sheet|I claim:|1. A pump.|2. A tap.",
            "The front page says 3 claims, but 2 were found.",
        ),
        ("I claim:|1. A lens of|r = 0.8\t\t2. A lens of", "Two columns were read as one at claim 2"),
        ("I claim:|1. A pump.|4. A tap.", "The numbering of the claims skips claims 2 and 3."),
        ("I claim:|1. A pump.|3. A tap.|4. A rod.|2. A cam.", "The claims are out of order at claim 2"),
        ("I claim:|1. A pump.|2. The pump of claim #, in brass.", "The reference in claim 2 is illegible"),
        (
            "I claim:|1. A pump.|2. The pump of [redacted], wherein it is red.",
            "The reference in claim 2 is illegible",
        ),
        ("I claim:|1. A pump.|2. The pump of claim 7.", "The reference in claim 2 is to a later claim"),
    ],
)
def test_what_still_disagrees_is_reported(text, discrepancy):
    assert [each[: len(discrepancy)] for each in claims_of(text)[1]] == [discrepancy]


@pytest.mark.parametrize(
    ("reference", "found"),
    [
        ("the preceding claim", "13<12"),
        ("any of the preceding claims 1 to 3", "13<1<2<3"),
        ("claims 1 and/or 2", "13<1<2"),
        ("claim 1 1", "13<11"),
        ("a store of claim data", "13"),
    ],
)
def test_each_wording_of_a_reference(reference, found):
    earlier = "".join(f"{n}. A pump.|" for n in range(1, 13))
    numbers, discrepancies = claims_of(f"I claim:|{earlier}13. A pump according to {reference}, in brass.")
    assert (numbers.split()[-1], discrepancies) == (found, [])


def test_an_abbreviation_does_not_end_the_claim_of_a_plant():
    claim = "A new and distinct rose named ‘Mrs. A. Berg’, as shown."
    text = f"I claim:\n\n{claim}"
    assert [text[each.start : each.end] for each, _ in read_patent(text).claims] == [claim]


def test_a_sole_claim_with_no_number_is_preferred_to_a_numbered_step():
    text = "1 Claim. (Cl. 1—2)\n\nDo this:\n\n1. The lid is shut.\n\nI claim:\n\nA pump."
    assert outline(text) == [(1, (), "A pump.")]

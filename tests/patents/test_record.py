"""A patent's record, claims, numerals and mapping, through the API."""

import pytest

from tests.support import files
from tests.support.patents import patent

CLAIMS = "patent { claims { number dependents { number } limitations { id label text citation { text } } } }"
CORRECT = """mutation($id: ID!, $field: PatentField!, $values: [String!]) {
  correctPatent(id: $id, field: $field, values: $values, reason: "See the page.") { errors { code } document {
    shortName date patent { facts { field value correctedBy citation { text } } } } } }"""
EDIT = """mutation($id: ID!, $changes: DocumentChanges!) { editDocument(id: $id, changes: $changes) {
  errors { code } document { patent { claims { number } } excerpt(start: 0, end: 4) { full } } } }"""


async def limitations(idle, document):
    return (await idle.field(document, "Document", CLAIMS))["patent"]["claims"][0]["limitations"]


async def test_a_correction_is_audited_renames_the_document_and_outlasts_reprocessing(idle):
    document = (await idle.worked_through({"a": patent(1, 2001)}))["a"]

    async def correct(field, *values):
        return (await idle.ask(CORRECT, id=document["id"], field=field, values=values or None))[
            "correctPatent"
        ]

    assert (await correct("PUBLICATION_DATE", "last May"))["errors"] == [{"code": "INVALID"}]
    await correct("INVENTOR", "Ada Berg")
    changed = (await correct("PUBLICATION_DATE", "2002-03-19"))["document"]
    assert (changed["shortName"], changed["date"]) == ("Berg '101", "2002-03-19")
    fact = changed["patent"]["facts"][-1]
    assert (fact["value"], fact["correctedBy"], fact["citation"]) == (
        "2002-03-19",
        "admin",
        {"text": "Mar. 19, 2001"},
    )
    await idle.do("reprocess", document)
    await idle.worked_through()
    assert (await correct("PUBLICATION_DATE"))["document"] | {"patent": None} == {
        "shortName": "Berg '101",
        "date": "2001-03-19",
        "patent": None,
    }
    history = (await idle.field(document, "Document", "history { nodes { action } }"))["history"]["nodes"]
    assert [each["action"] for each in history].count("RECORD_CORRECTED") == 3


async def test_cites_use_the_names_that_a_person_gives_and_only_a_patent_has_a_record(idle):
    document = (await idle.worked_through({"a.txt": b"Memo\n\n1. A pump.\n\n2. The pump of claim 1."}))[
        "a.txt"
    ]

    async def edit(**changes):
        return (await idle.ask(EDIT, id=document["id"], changes=changes))["editDocument"]["document"]

    assert await edit(shortName="Smith", exhibit="1003", date="2020-09-01") == {
        "patent": None,
        "excerpt": {"full": "Ex. 1003 (Smith, Sept. 1, 2020), characters 1-4"},
    }
    assert await edit(kind="PATENT", shortName=None, exhibit=None) == {
        "patent": {"claims": [{"number": 1}, {"number": 2}]},
        "excerpt": {"full": "a.txt (Sept. 1, 2020), characters 1-4"},
    }
    assert await edit(shortName=" ") is None
    await idle.worked_through()


async def test_limitations_are_split_and_merged_and_stay_so(idle):
    document = (await idle.worked_through({"a": patent(1, 2001, more="\n\n4. A seal.")}))["a"]
    found = await idle.field(
        document, "Document", "patent { missingClaims claims { dependents { number } } }"
    )
    assert (found["patent"]["missingClaims"], found["patent"]["claims"][0]) == (
        [3],
        {"dependents": [{"number": 2}]},
    )
    _, rotor, seal, last = await limitations(idle, document)

    async def change(mutation, limitation, arguments=""):
        query = f'mutation {{ {mutation}(id: "{limitation["id"]}"{arguments}) {{ errors {{ code }} }} }}'
        return [each["code"] for each in (await idle.ask(query))[mutation]["errors"]]

    assert [await change("splitLimitation", rotor, f", at: {at}") for at in (0, 4, 500, 13)] == [
        ["INVALID"]
    ] * 3 + [[]]
    assert [await change("mergeLimitation", each) for each in (last, seal, last)] == [
        ["INVALID"],
        [],
        ["CONFLICT"],
    ]
    await idle.do("reprocess", document)
    await idle.worked_through()
    assert [(each["label"], each["citation"]["text"][:24]) for each in await limitations(idle, document)] == [
        ("1[pre]", "A pump comprising:"),
        ("1[a]", "a steel rotor"),
        ("1[b]", "that turns in a housing;"),
        ("1[c]", "a rubber seal that press"),
    ]


@pytest.mark.slow
async def test_numerals_and_limitations_are_joined_to_figures_but_never_to_an_ignored_one(idle):
    pdf = (files.EXAMPLES / "us99000001-watering-stand.pdf").read_bytes()
    document = (await idle.worked_through({"a": pdf}))["a"]
    figure = next(each for each in document["images"] if each["label"] == "2")
    numerals = await idle.field(
        figure, "Image", "numerals { numeral name mentions(first: 1) { text column } }"
    )
    magnet = next(each for each in numerals["numerals"] if each["numeral"] == "128")
    assert (magnet["name"], magnet["mentions"][0]["text"]) == ("permanent magnet", "permanent magnet 128")
    selection = """patent { undescribedNumerals undrawnParts { numeral } claims { limitations { support {
      passages { citation { text } } figures { image { label } numerals { numeral } reason } } } } }"""

    async def mapped():
        found = (await idle.field(document, "Document", selection))["patent"]
        return found, found["claims"][0]["limitations"][6]["support"]

    found, pinching = await mapped()
    assert (found["undescribedNumerals"], found["undrawnParts"]) == ([], [])
    assert "pinch member" in pinching["passages"][0]["citation"]["text"]
    shown = {each["image"]["label"]: each["reason"] for each in pinching["figures"]}
    assert "pinch member 126" in shown["2"]
    await idle.do("ignoreImage", figure)
    found, pinching = await mapped()
    assert [each["image"]["label"] for each in pinching["figures"]] == ["1"]
    assert {"numeral": "134"} in found["undrawnParts"]

"""Corrections through the API: what follows them, how they are undone, and how they outlast reprocessing."""

import asyncio
import re

import pytest

from actors.search.queries import search
from api.cli.core.runner import Store
from api.cli.corrections import words as command_line
from api.cli.documents import show
from api.cli.patents import show as show_patent
from api.cli.search.search import print_hit
from domain.access.roles import Principal
from domain.errors import Refusal
from domain.text.normalisation import content_hash
from storage import models
from storage.models.corrections import Correction
from tests.charts.test_charts import CHART, change, create, evidence_in, exported
from tests.support.corrections import correct, span_of, undo
from tests.support.misreading import doubting, typeset
from tests.support.patents import patent

READINGS = {"PUNP": ["PUMP"], "clain": ["claim"], "rubher": ["rubber"]}
MISREAD = """(12) United States Patent

(10) Patent No.: US 99,000,101 B2

(54) LIFT PUNP

(75) Inventor: Ada Okafor, Austin, TX (US)

(45) Date of Patent: Mar. 19, 2001

DETAILED DESCRIPTION

A pump 10 has a a steel rotor 12 that turns in a hovsing 14.

What is claimed is:

1. A pump comprising: a rubber seal that presses against a rotor, a quartz thermometer with an alarm.

2. The pump of clain 1, wherein the rotor is steel.

CERTIFICATE OF CORRECTION

It is certified that error appears in the above-identified patent and that said Letters Patent is hereby \
corrected as shown below:

Claim 1, "quartz" should read --mercury--."""
ART = "A steel rotor turns in a housing. Its rubher seal presses against the rotor."
WHOLE = """text contentHash doubts { nodes { text start } } pages { start end words { start end box { x0 } } }
  sentences { nodes { id text start citation { label } } } chunks { nodes { id text } }
  patent { title parts { name } claims { id text dependsOn limitations { text } } }
  tasks(filter: {priorities: [LOW]}) { totalCount }"""
LIST = "corrections { nodes { id kind status before after lost by citation { text } } }"


@pytest.fixture
async def documents(idle, saved_stores):
    return await saved_stores.fill(idle, build_documents)


async def build_documents(idle):
    files = {"patent.pdf": typeset(MISREAD), "art.pdf": typeset(ART), "copy.txt": ART.encode()}
    return await idle.worked_through(files, cpu=doubting(idle.services.cpu, READINGS))


async def corrections_of(idle, document):
    return (await idle.field(document, "Document", LIST))["corrections"]["nodes"]


@pytest.mark.both_deployments
async def test_everything_follows_corrections_and_undoing_them_restores_it(idle, documents):
    document = documents["patent.pdf"]
    before = await idle.field(document, "Document", WHOLE)
    changes = {"<PUNP>": "PUMP HEAD", "a <a> steel": "", "<hovsing>": "casing", "<clain>": "claim"}
    made = await correct(idle, document, changes | {"rotor<,> a": "; and"})
    await idle.worked_through()
    after = await idle.field(document, "Document", WHOLE)
    assert "has a steel rotor 12 that turns in a casing 14." in after["text"]
    assert (after["patent"]["title"], after["doubts"]["nodes"]) == ("LIFT PUMP HEAD", [])
    assert {"name": "casing"} in after["patent"]["parts"]
    first, second = after["patent"]["claims"]
    assert (second["id"], second["dependsOn"]) == (before["patent"]["claims"][1]["id"], [1])
    assert first["limitations"][-1]["text"] == "a quartz thermometer with an alarm."
    assert (before["tasks"]["totalCount"], after["tasks"]["totalCount"]) == (1, 0)
    assert [hit["chunk"]["id"] for hit in await idle.search("casing")] == [after["chunks"]["nodes"][0]["id"]]
    assert await idle.search("hovsing") == []

    def left_edge(state, word):
        (page,) = state["pages"]
        return [it["box"]["x0"] for it in page["words"] if state["text"][it["start"] : it["end"]] == word]

    assert left_edge(after, "casing") == left_edge(before, "hovsing") != []
    assert left_edge(after, "steel") == left_edge(before, "steel")
    event = await models.AuditEvent.filter(action="WORDS_CORRECTED").order_by("seq").first()
    assert (event.actor, event.detail["before"], event.detail["after"]) == ("admin", "PUNP", "PUMP HEAD")
    for each in made["corrections"]:
        assert await undo(idle, each) == []
    await idle.worked_through()
    assert await idle.field(document, "Document", WHOLE) == before
    assert await undo(idle, each) == ["NOT_FOUND"]


async def test_a_chart_quotes_the_corrected_word_and_a_copy_stays_a_copy(idle, documents):
    art = documents["art.pdf"]
    await correct(idle, documents["patent.pdf"], {"rotor<,> a": "; and"})
    chart = await create(idle, documents["patent.pdf"], art)
    await correct(idle, art, {"<A> steel": "One", "<rubher>": "rubber"})
    now = await idle.worked_through()
    quoted = {each["quotation"] for each in evidence_in(await idle.field(chart, "Chart", CHART))}
    assert "Its rubber seal presses against the rotor." in quoted
    assert now["copy.txt"]["duplicateOf"] == {"filename": "art.pdf"}
    assert (await idle.do("purge", art))["errors"] == []
    await idle.worked_through()
    assert not await Correction.exists(document_id=art["id"])
    assert "rubber" not in str(await models.AuditEvent.filter(document_id=art["id"]).values_list("detail"))


async def test_stale_offsets_are_refused_and_confirmations_at_once_are_all_kept(idle, documents):
    document = documents["patent.pdf"]
    seen = await idle.field(document, "Document", "text contentHash")
    confirmed = await asyncio.gather(
        *(correct(idle, document, {f"<{it}>": None}) for it in ("PUNP", "clain"))
    )
    assert [each["corrections"][0]["status"] for each in confirmed] == ["CONFIRMED"] * 2
    state = await idle.field(document, "Document", "contentHash doubts { totalCount }")
    assert state == {"contentHash": seen["contentHash"], "doubts": {"totalCount": 0}}
    racing = await asyncio.gather(
        *(correct(idle, document, {"<PUNP>": it}, seen) for it in ("PUMPS", "PUMP"))
    )
    assert sorted(len(each["errors"]) for each in racing) == [0, 1]
    assert (await correct(idle, document, {"<steel>": "x"}, seen))["errors"][0]["code"] == "CONFLICT"
    assert [each["before"] for each in await corrections_of(idle, document)] == ["quartz", "clain", "PUNP"]
    await idle.worked_through()


async def test_a_certificates_change_is_offered_beside_the_printed_words_and_outlasts_reprocessing(
    idle, documents
):
    document = documents["patent.pdf"]
    (offer,) = await corrections_of(idle, document)
    assert (offer["status"], offer["after"], offer["citation"]) == ("OFFERED", "mercury", {"text": "quartz"})

    async def shown():
        selection = "patent { claims { citation { corrections(kind: CERTIFICATE) { status } } } }"
        claims = (await idle.field(document, "Document", selection))["patent"]["claims"]
        return [[each["status"] for each in claim["citation"]["corrections"]] for claim in claims]

    await idle.ask(f'mutation {{ dismissCorrection(id: "{offer["id"]}") {{ errors {{ code }} }} }}')
    assert await shown() == [[], []]
    assert (await undo(idle, offer), await shown()) == ([], [["OFFERED"], []])
    await idle.ask(f'mutation {{ acceptCorrection(id: "{offer["id"]}") {{ errors {{ code }} }} }}')
    await correct(idle, document, {"a <a> steel": "", "<clain>": "claim", "<PUNP>": None, "<12>": "12a"})
    listed, text = await corrections_of(idle, document), (await idle.worked_through())["patent.pdf"]["text"]
    # This one's ink is nowhere in the new reading.
    gone = await Correction.get(before="12", after="12a")
    gone.read_anchor["boxes"] = [[1, [0, 0, 0.01, 0.01]]]
    await gone.save()
    await idle.do("reprocess", document)
    assert (await correct(idle, document, {}, {"text": "", "contentHash": ""}))["errors"][0][
        "code"
    ] == "CONFLICT"
    now = (await idle.worked_through(cpu=doubting(idle.services.cpu, READINGS)))["patent.pdf"]
    assert (now["text"], await shown()) == (text.replace("12a", "12"), [["ACCEPTED"], []])
    lost = {"lost": True, "citation": None}
    assert await corrections_of(idle, document) == [
        it | lost if it["after"] == "12a" else it for it in listed
    ]
    assert await models.AuditEvent.filter(action="CORRECTION_LOST").count() == 1
    for each in listed:
        assert await undo(idle, each) == []
    state = await idle.field(document, "Document", "text doubts { totalCount }")
    assert state == {"text": document["text"], "doubts": {"totalCount": 2}}
    await idle.worked_through()


async def test_charts_and_the_command_line_show_a_certificates_change_until_it_is_dismissed(
    idle, documents, capfd
):
    document = documents["patent.pdf"]
    chart = await idle.field(await create(idle, document, documents["art.pdf"]), "Chart", CHART)
    assert "The changes that were read from it are shown" in chart["warnings"][0]
    (hit,) = await search(idle.services, await models.Corpus.get(name="default"), "thermometer", 1)
    text, cells = await exported(idle, chart)
    written = [text, "\n".join(cell.value for cell in cells)]
    for command in (
        show_patent.show("patent.pdf", None),
        show.show(idle, "patent.pdf", None, True, False, None, None),
        show.show(idle, "patent.pdf", None, False, False, None, "quartz thermometer"),
        print_hit(1, hit),
    ):
        await command
        written.append(" ".join(capfd.readouterr().out.split()))
    noted = "quartz [Certificate of correction, not yet checked: “quartz” should read “mercury”] thermometer"
    assert [noted in each for each in written] == [True] * 6

    (offer,) = await corrections_of(idle, document)
    await idle.ask(f'mutation {{ dismissCorrection(id: "{offer["id"]}") {{ errors {{ code }} }} }}')
    text, _ = await exported(idle, chart)
    assert ("mercury" in text, "Its changes may not be shown here" in text) == (False, True)


async def test_a_chart_refuses_stale_offsets_and_searches_a_gap_again(idle, documents):
    subject, art = documents["patent.pdf"], documents["art.pdf"]
    await correct(idle, subject, {"rotor<,> a": "; and"})
    made = await create(idle, subject, art)
    before = await idle.field(made, "Chart", CHART)
    row = before["rows"][-1]
    assert row["cells"][0]["gap"]
    await correct(idle, art, {"<steel rotor turns>": "quartz thermometer with an alarm is"})
    adding = {"limitationId": row["limitation"]["id"], "documentId": art["id"], "start": 0, "end": 7}
    assert await change(idle, "addQuotation", made, **adding, contentHash=content_hash(art["text"])) == [
        "CONFLICT"
    ]
    stale = content_hash(subject["text"])
    assert await change(idle, "splitLimitation", row["limitation"], at=2, contentHash=stale) == ["CONFLICT"]
    await idle.worked_through()
    after = await idle.field(made, "Chart", CHART)
    assert not after["rows"][-1]["cells"][0]["gap"]
    await correct(idle, subject, {"<quartz thermometer with an alarm>": "rubber seal"})
    await idle.worked_through()
    assert len(evidence_in(await idle.field(made, "Chart", CHART))) == len(evidence_in(after))


async def test_a_discrepancy_is_stored_and_asked_about_until_a_correction_ends_it(idle):
    misread = MISREAD.replace("99,000,101 B2", "unreadable").replace("clain", "claim")
    document = (await idle.worked_through({"a.txt": misread.encode()}))["a.txt"]
    selection = "patent { discrepancies } tasks { nodes { type question } }"
    found = await idle.field(document, "Document", selection)
    ((discrepancy,), (task,)) = found["patent"]["discrepancies"], found["tasks"]["nodes"]
    assert (task["type"], task["question"].split("\n")[1:]) == ("VERIFY_WORDS", [discrepancy])
    chart = await idle.field(await create(idle, document, document), "Chart", CHART)
    assert chart["warnings"][-1].endswith(discrepancy)
    await correct(idle, document, {"<unreadable>": "99,000,101 B2"})
    assert await idle.field(document, "Document", selection) == {
        "patent": {"discrepancies": []},
        "tasks": {"nodes": []},
    }


async def test_a_word_has_an_image_of_its_line(idle, documents):
    document = documents["art.pdf"]
    start, end = span_of(document["text"], "<rubher>")
    selection = f"excerpt(start: {start}, end: {end}) {{ lineImages {{ url ratio box {{ x0 x1 }} }} }}"
    (image,) = (await idle.field(document, "Document", selection))["excerpt"]["lineImages"]
    png = (await idle.http.get(image["url"])).content
    width, height = (int.from_bytes(png[at : at + 4]) for at in (16, 20))
    assert width / height == pytest.approx(image["ratio"], rel=0.05)
    assert image["box"]["x0"] < 0.5 < image["box"]["x1"]
    for crop in ("1,2", "0,0,nan,1", "0.5,0,0.5,1"):
        assert (await idle.http.get(re.sub("crop=.*", f"crop={crop}", image["url"]))).status_code == 400


async def test_the_command_line_corrects_the_one_place_that_it_is_given(idle, documents, capsys):
    store = Store(idle.services, idle.settings, Principal("ada", admin=True))
    target = command_line.Target("copy.txt", None, "rotor", None, None)
    with pytest.raises(Refusal, match=r"(?s)several places.*2\. characters 71-75"):
        await command_line.correct(store, target, "shaft", None)
    await command_line.correct(store, target._replace(occurrence=2), "shaft", "I looked.")
    await command_line.list_corrections("copy.txt", None)
    assert re.search(r"CORRECTED +characters 71-75 +rotor +shaft +ada +I looked", capsys.readouterr().out)


async def test_a_claim_that_a_correction_reveals_is_added_and_one_in_a_chart_is_not_lost(idle):
    more = "\n\nXx the seal is red."
    document = (await idle.worked_through({"a.txt": patent(1, 2001, more=more)}))["a.txt"]
    (made,) = (await correct(idle, document, {"<Xx>": "3. The pump of claim 2, wherein"}))["corrections"]
    assert await undo(idle, made) == []
    assert await models.Claim.all().count() == 2
    (made,) = (await correct(idle, document, {"<Xx>": "3. The pump of claim 2, wherein"}))["corrections"]
    assert "id" in await create(idle, document, document, claims=[3])
    assert await undo(idle, made) == ["CONFLICT"]
    await idle.worked_through()


async def test_reprocessing_detects_the_kind_again_unless_a_person_chose_it(idle):
    await idle.worked_through({name: patent(number, 2001) for number, name in enumerate("abc")})
    await models.Document.all().update(kind="OTHER", short_name=None)  # As an older detector left them.
    await models.Document.filter(filename="b").update(kind_given=True)
    await models.Document.filter(filename="c").update(edited=["kind"])
    for each in (await idle.documents()).values():
        await idle.do("reprocess", each)
    now = await idle.worked_through()
    assert [each["kind"] for each in now.values()] == ["PATENT", "OTHER", "OTHER"]
    assert (await idle.field(now["a"], "Document", "shortName"))["shortName"] == "Okafor '100"

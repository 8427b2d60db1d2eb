import io
from dataclasses import replace

import docx
import openpyxl
import pytest

from engines import pdf
from storage import models
from tests.support import files
from tests.support.faults import InterceptingPool
from tests.support.patents import patent
from tests.support.portfolios import holding

CREATE = """mutation($id: ID!, $against: [ID!]!, $claims: [Int!]) {
  createChart(id: $id, against: $against, claims: $claims) { errors { code message } chart { id } } }"""
CHART = """status warnings docx: url xlsx: url(format: XLSX)
  rows { limitation { id label } note onlyRefersBack
  cells { gap evidence { id version status quotation flag image { id }
  citation { label document { id } } } } }"""
CERTIFICATE = "\n\nCERTIFICATE OF CORRECTION\n\nIn claim 2, read brass."


async def create(idle, subject, *references, claims=None):
    ids = [each["id"] for each in references]
    payload = (await idle.ask(CREATE, id=subject["id"], against=ids, claims=claims))["createChart"]
    await idle.work_by_hand()
    return payload["chart"] or payload["errors"][0]


async def change(idle, mutation, entity, **arguments):
    literals = "".join(f", {name}: {value!r}".replace("'", '"') for name, value in arguments.items())
    query = f'mutation {{ {mutation}(id: "{entity["id"]}"{literals}) {{ errors {{ code }} }} }}'
    return [each["code"] for each in (await idle.ask(query))[mutation]["errors"]]


def evidence_in(chart):
    return [each for row in chart["rows"] for cell in row["cells"] for each in cell["evidence"]]


async def exported(idle, chart):
    """The text of the DOCX, and the cells of the XLSX."""
    word, sheet = [io.BytesIO((await idle.http.get(chart[form])).content) for form in ("docx", "xlsx")]
    document = docx.Document(word)
    paragraphs = [*document.sections[0].header.paragraphs, *document.paragraphs]
    texts = [
        each.text for each in (*paragraphs, *(cell for row in document.tables[0].rows for cell in row.cells))
    ]
    return "\n".join(texts), [
        cell for row in openpyxl.load_workbook(sheet).active for cell in row if cell.value
    ]


@pytest.fixture
async def documents(idle, saved_stores):
    return await saved_stores.fill(idle, build_documents)


async def build_documents(idle):
    art = b'=HYPERLINK("x") is a steel rotor that turns in a housing.\n\n'
    art += b"Its rubber seal presses against the rotor."
    return await idle.worked_through({"patent": patent(1, 2001, more=CERTIFICATE), "art": art})


@pytest.mark.slow
async def test_every_quotation_is_verbatim_at_its_cite_and_changed_sources_are_flagged(idle):
    documents = await idle.worked_through(
        {each.name[:10]: each.read_bytes() for each in files.EXAMPLES.iterdir()}
    )
    subject, art, manual = (documents[name] for name in ("us99000002", "us99000001", "sipstand-s"))
    made = await create(idle, subject, art, manual, claims=[1, 2])
    chart = await idle.field(made, "Chart", CHART)
    quoted = [each for each in evidence_in(chart) if each["quotation"]]
    assert (chart["status"], len(quoted) > 8) == ("READY", True)
    text, cells = await exported(idle, chart)
    for each in quoted:
        label = each["citation"]["label"]
        there = await idle.field(
            each["citation"]["document"], "Document", f'textAt(cite: "{label}") {{ text }}'
        )
        assert each["quotation"] in there["textAt"]["text"]
        assert f"“{each['quotation']}”" in text
        assert each["quotation"] in [cell.value for cell in cells]
    figure = next(each for each in evidence_in(chart) if each["image"])
    assert ", item" in figure["citation"]["label"]
    await idle.do("ignoreImage", figure["image"])
    assert await idle.field(figure, "Evidence", "flag") == {"flag": "SOURCE_IGNORED"}
    await idle.worked_through()
    await idle.do("reprocess", art)
    await idle.worked_through()
    after = evidence_in(await idle.field(made, "Chart", CHART))
    assert {each["flag"] for each in after if each["citation"]["document"] == {"id": art["id"]}} == {
        "SOURCE_REPROCESSED"
    }
    assert "has since been reprocessed" in (await exported(idle, chart))[0]


@pytest.mark.both_deployments
async def test_people_accept_reject_add_and_annotate(idle, documents):
    made = await create(idle, documents["patent"], documents["art"], claims=[1, 2])
    chart = await idle.field(made, "Chart", CHART)
    _, rotor, seal, thermometer, back, _ = chart["rows"]
    assert [row["cells"][0]["gap"] for row in (rotor, seal, thermometer, back)] == [False, False, True, False]
    assert (await exported(idle, chart))[0].count("Proposed, not yet reviewed") == len(evidence_in(chart))
    first, second = (row["cells"][0]["evidence"][0] for row in (rotor, seal))
    assert await change(idle, "acceptEvidence", first, expectedVersion=first["version"]) == []
    assert await change(idle, "rejectEvidence", first, expectedVersion=first["version"]) == ["CONFLICT"]
    await change(idle, "rejectEvidence", second)
    await change(idle, "annotateEvidence", first, note="@SUM(A1)")
    row = {"limitationId": thermometer["limitation"]["id"]}
    await change(idle, "annotateChartRow", made, **row, note="Ask the expert.")
    adding = row | {"documentId": documents["art"]["id"], "start": 57}
    outcomes = [await change(idle, "addQuotation", made, **adding, end=end) for end in (69, 69, 5000)]
    assert outcomes == [[], [], ["INVALID"]]

    chart = await idle.field(made, "Chart", CHART)
    assert [(each["status"], each["quotation"]) for each in chart["rows"][3]["cells"][0]["evidence"]] == [
        ("ACCEPTED", "Its rubber")
    ]
    text, cells = await exported(idle, chart)
    assert (chart["rows"][2]["cells"][0]["gap"], "seal presses" in text) == (True, False)
    for words in ("certificate of correction", "Note: Ask the expert.", "No evidence found.", "See claim 1."):
        assert words in text
    assert {cell.data_type for cell in cells} == {"s"}
    assert {"=HYP", "@SUM"} <= {cell.value[:4] for cell in cells}
    parents = await idle.field(first, "Evidence", "parents { nodes { source { nodeKind } } }")
    assert [each["source"]["nodeKind"] for each in parents["parents"]["nodes"]] == [
        "CHART",
        "LIMITATION",
        "DOCUMENT",
    ]
    assert await idle.faults() == []


async def test_a_chart_follows_a_split_and_a_merge(idle, documents):
    made = await create(idle, documents["patent"], documents["art"])
    rotor = (await idle.field(made, "Chart", CHART))["rows"][1]["limitation"]
    await change(idle, "splitLimitation", rotor, at=13)
    await idle.work_by_hand()
    rows = (await idle.field(made, "Chart", CHART))["rows"]
    assert [len(row["cells"][0]["evidence"]) for row in rows[1:]] == [1, 1, 1, 0]
    await change(idle, "annotateChartRow", made, limitationId=rows[2]["limitation"]["id"], note="Kept.")
    await change(idle, "mergeLimitation", rotor)
    merged = (await idle.field(made, "Chart", CHART))["rows"][1]
    assert (len(merged["cells"][0]["evidence"]), merged["note"]) == (2, "Kept.")


@pytest.mark.parametrize("fate", ["IGNORE", "CORRECT", "cancel", "forceReady", "reprocess"])
@pytest.mark.slow
async def test_the_warning_of_an_unread_page_outlasts_its_task(idle, cpu, fate):
    async def illegible_second(run, path, number, *rest):
        (page,) = await run(pdf.read_pages, path, number, *rest)
        return [replace(page, lines=(), problem="It is a blot.") if number == 2 else page]

    sent = {"patent": patent(1, 2001), "art": files.pdf("rotor", "seal")}
    documents = await idle.worked_through(sent, cpu=InterceptingPool(cpu, pdf.read_pages, illegible_second))
    art, warning = documents["art"], "Pages of art that could not be read or searched: 1."
    made = await create(idle, documents["patent"], art)
    if fate.isupper():
        text = "The gasket is of rubber." if fate == "CORRECT" else None
        assert (await idle.resolve(art["tasks"][0], fate, rationale="I looked.", text=text))["errors"] == []
    else:
        if fate == "cancel":  # Only a document that has work to do can be cancelled.
            await idle.do("forceReady", art)
        await idle.do(fate, art)
    assert await idle.field(made, "Chart", "warnings") == {"warnings": [warning]}
    after = (await idle.worked_through())["art"]
    chart = await idle.field(made, "Chart", CHART)
    assert warning in (await exported(idle, chart))[0]
    assert ("Unread pages that are left out: 1." in after["stateReason"]) == (
        fate in ("IGNORE", "forceReady")
    )
    later = await idle.field(await create(idle, documents["patent"], art), "Chart", "warnings")
    assert later["warnings"] == ([] if fate in ("CORRECT", "reprocess") else [warning])


async def test_what_cannot_be_charted_is_a_clear_error(idle, documents):
    subject, art = documents["patent"], documents["art"]
    assert [(await create(idle, *given, claims=claims))["message"] for given, claims in (
        ((art, subject), None), ((subject, art), [7]), ((subject,), None), ((subject, {"id": "x"}), None)
    )] == [
        "art is OTHER, not a patent, and so has no record and no claims.",
        "patent has no claim 7, or it is canceled. Its last is 2.",
        "Give from 1 to 20 documents to chart against.",
        "There is no such document in the patent's corpus.",
    ]  # fmt: skip


async def test_a_reference_s_embedded_files_and_older_reading_are_no_silent_gap(idle, documents):
    held = holding({"cam.txt": b"A cam.", "empty.txt": b""}, portfolio=False)
    letter = (await idle.worked_through({"letter": held}))["letter"]
    chart = await create(idle, documents["patent"], letter)
    await models.Document.filter(id=letter["id"]).update(reader_version=1, is_portfolio=True)
    refusal = await create(idle, documents["patent"], letter)
    assert refusal["message"] == "letter is a portfolio. Chart against its files: cam.txt."
    *_, older, unread, embedded = (await idle.field(chart, "Chart", "warnings"))["warnings"]
    assert older.startswith("letter: Read by an older reader")
    assert unread == "Other parts of letter that could not be read or searched: 1."
    assert "embedded in letter were not searched" in embedded


async def test_a_legend_goes_with_every_excerpt(idle, documents):
    pages = files.pdf("steel rotor that turns in a housing", stamp="HIGHLY CONFIDENTIAL")
    produced = (await idle.worked_through({"produced": pages}))["produced"]
    chart = await idle.field(await create(idle, documents["patent"], produced), "Chart", CHART)
    text, cells = await exported(idle, chart)
    quotations = len(evidence_in(chart))
    assert (
        text.count("HIGHLY CONFIDENTIAL")
        == [cell.value for cell in cells].count("HIGHLY CONFIDENTIAL")
        == quotations + 1
        > 1
    )


@pytest.mark.both_deployments
async def test_purging_a_reference_takes_its_quotations_and_purging_the_patent_its_charts(idle, documents):
    made = await create(idle, documents["patent"], documents["art"])
    await idle.do("purge", documents["art"])
    await idle.work_by_hand()
    chart = await idle.field(made, "Chart", CHART)
    assert (evidence_in(chart), "purged" in chart["warnings"][0]) == ([], True)
    other = (await idle.worked_through({"other": patent(2, 1999)}))["other"]
    await create(idle, documents["patent"], other)
    await idle.do("purge", documents["patent"])
    await idle.worked_through()
    assert (await models.Chart.all(), await models.Evidence.all()) == ([], [])
    assert (await idle.ask(f'{{ lineage(id: "{other["id"]}") {{ edges {{ target {{ id }} }} }} }}'))[
        "lineage"
    ]["edges"]


async def test_what_has_not_been_searched_is_no_gap(idle, documents):
    made = await idle.ask(CREATE, id=documents["patent"]["id"], against=[documents["art"]["id"]])
    text, _ = await exported(idle, await idle.field(made["createChart"]["chart"], "Chart", CHART))
    assert ("Not searched." in text, "No evidence found." in text) == (True, False)

"""Words in doubt, from the cite map to citations, search, exports and the review task."""

import pytest

from actors.search.queries import search
from api.cli.documents import show
from api.cli.patents import show as show_patent
from api.cli.search.search import print_hit
from domain.documents.citations import CiteMap
from domain.documents.citations.doubts import DOUBT_NOTE, mark_doubts, mark_value
from domain.documents.content import ContentType
from domain.review.doubts import is_settled, question_about
from storage import models
from tests.charts.test_charts import CHART, create, exported
from tests.support.misreading import doubting, doubts_in, typeset

READINGS = {"PUNP": ["PUMP"], "vvastes": ["wastes"], "quarlz": ["quartz"], "rubher": []}
CLAIMED = """(12) United States Patent

(10) Patent No.: US 99,000,101 B2

(54) LIFT PUNP

(75) Inventor: Ada Okafor, Austin, TX (US)

(45) Date of Patent: Mar. 19, 2001

The usual pump leaks, and so vvastes water.

What is claimed is:

1. A pump comprising: a rubber seal that presses against a rotor; and a quarlz thermometer with an alarm.

2. The pump of claim 1, wherein the rotor is steel."""
ART = "A steel rotor turns in a housing. Its rubher seal presses against the rotor."
TASKS = """tasks(filter: {types: [VERIFY_WORDS], priorities: [LOW], statuses: [OPEN, RESOLVED, CLOSED]}) {
  nodes { id status question allowedDecisions doubts { text } } }"""


@pytest.fixture
async def documents(idle, saved_stores):
    return await saved_stores.fill(idle, build_documents)


async def build_documents(idle):
    files = {"patent.pdf": typeset(CLAIMED), "art.pdf": typeset(ART)}
    return await idle.worked_through(files, cpu=doubting(idle.services.cpu, READINGS))


async def tasks_of(idle, document):
    return (await idle.field(document, "Document", TASKS))["tasks"]["nodes"]


async def reread(idle, document, readings):
    await idle.do("reprocess", document)
    await idle.worked_through(cpu=doubting(idle.services.cpu, readings))
    return await tasks_of(idle, document)


@pytest.mark.parametrize(
    ("start", "end", "marked"),
    [
        (0, 99, "of a[?] a[?] body,[?] in air"),
        (9, 13, "dy,[?] "),
        (0, 3, "of "),
        (7, 9, "bo[?]"),
        (12, 99, " in air"),
    ],
)
def test_each_word_in_doubt_is_marked_however_it_is_cut(start, end, marked):
    text = "of a a body, in air"
    assert mark_doubts(text[start:end], doubts_in(text, {"a a": [], "body,": []}), start) == marked


@pytest.mark.parametrize(
    ("value", "word", "marked"),
    [
        ("Ada Okafor", "Ada", "Ada[?] Okafor"),
        ("Ada Okafor", "Okafor,", "Ada Okafor[?]"),
        ("2001-03-19", "Mar.", "2001-03-19[?]"),
    ],
)
def test_a_value_is_marked_at_its_word_or_else_at_its_end(value, word, marked):
    assert mark_value(value, doubts_in(word, {word: []})) == marked


def test_a_discrepancy_is_asked_about_until_a_person_has_settled_it():
    one, both = (question_about(CiteMap(ContentType.PDF), {}, each) for each in (["A."], ["A.", "B."]))
    assert (is_settled(one, [both]), is_settled(both, [one]), is_settled(one, [])) == (True, False, False)


async def test_citations_and_hits_carry_their_doubts(idle, documents):
    subject = documents["patent.pdf"]
    found = await idle.field(
        subject,
        "Document",
        """text markdown page(number: 1) { doubts { text } }
        doubts(first: 2) { totalCount pageInfo { hasNextPage endCursor }
          nodes { text start end otherReadings page box { x0 x1 } current } }
        read: locate(quote: "so vvastes water") { verbatim verbatimExceptDoubts }
        true: locate(quote: "so wastes water") { verbatim verbatimExceptDoubts markedText doubts { text } }
        sure: locate(quote: "usual pump leaks") { verbatim doubts { text } }
        patent { claims { citation { doubts { text } } } facts { field citation { doubts { text } } } }""",
    )
    _, word = found["doubts"]["nodes"]
    assert (found["text"][word["start"] : word["end"]], word["otherReadings"]) == ("vvastes", ["wastes"])
    assert (word["page"], word["current"], 0.04 < word["box"]["x1"] - word["box"]["x0"] < 0.1) == (
        1,
        True,
        True,
    )
    assert (found["doubts"]["totalCount"], len(found["page"]["doubts"])) == (3, 3)
    after = f'doubts(after: "{found["doubts"]["pageInfo"]["endCursor"]}") {{ edges {{ node {{ text }} }} }}'
    assert await idle.field(subject, "Document", after) == {
        "doubts": {"edges": [{"node": {"text": "quarlz"}}]}
    }
    unsure = {"verbatim": False, "verbatimExceptDoubts": True}
    assert (found["read"], found["sure"]) == ([unsure], [{"verbatim": True, "doubts": []}])
    assert found["true"] == [unsure | {"markedText": "so vvastes[?] water", "doubts": [{"text": "vvastes"}]}]
    assert [each["citation"]["doubts"] for each in found["patent"]["claims"]] == [[{"text": "quarlz"}], []]
    assert [each["field"] for each in found["patent"]["facts"] if each["citation"]["doubts"]] == ["TITLE"]
    assert "[?]" not in found["text"]
    assert all(each in found["markdown"] for each in (r"vvastes\[?\] water", "may have been misread"))

    query = """query($q: String!) { search(query: $q) {
      text matches { start end } citation { doubts { text } } highlights { page } } }"""
    for asked, printed in {"quartz": ["quarlz"], '"so wastes water"': ["so", "vvastes", "water"]}.items():
        (hit,) = (await idle.ask(query, q=asked))["search"]
        assert [hit["text"][each["start"] : each["end"]] for each in hit["matches"]] == printed
        assert (len(hit["highlights"]), len(hit["citation"]["doubts"])) == (len(printed), 1)
    assert await idle.search('"wastes quartz"') == []


async def test_charts_and_the_command_line_mark_them(idle, documents, capfd):
    chart = await idle.field(
        await create(idle, documents["patent.pdf"], documents["art.pdf"]), "Chart", CHART
    )
    assert chart["warnings"] == ["Facts of Okafor '101 that may have been misread: title."]
    text, cells = await exported(idle, chart)
    for written in (text, "\n".join(cell.value for cell in cells)):
        assert all(each in written for each in ("quarlz[?] thermometer", "rubher[?] seal", DOUBT_NOTE))

    (hit,) = await search(idle.services, await models.Corpus.get(name="default"), "wastes", 1)
    for command, expected in (
        (show.show(idle, "art.pdf", None, True, False, None, None), "rubher[?] seal"),
        (
            show.show(idle, "patent.pdf", None, False, False, None, "wastes water"),
            "where in doubt)\nvvastes[?]",
        ),
        (show_patent.show("patent.pdf", None), "LIFT PUNP[?]"),
        (print_hit(1, hit), "so vvastes[?] water"),
    ):
        await command
        printed = capfd.readouterr().out
        assert (expected in printed, DOUBT_NOTE in printed) == (True, True), printed


async def test_one_task_lists_those_in_the_record_and_claims_and_ends_with_them(idle, documents):
    subject = documents["patent.pdf"]
    assert (subject["state"], await tasks_of(idle, documents["art.pdf"])) == ("READY", [])
    (task,) = await tasks_of(idle, subject)
    assert task["question"].split("\n")[1:] == [
        "Title, at PDF p. 1: “PUNP”",
        "Claim 1, at PDF p. 1: “quarlz”",
    ]

    correct = """mutation($id: ID!) {
      correctPatent(id: $id, field: TITLE, values: ["LIFT PUMP"], reason: "Seen.") { errors { code } } }"""
    await idle.ask(correct, id=subject["id"])
    (shorter,) = await tasks_of(idle, subject)
    assert (shorter["id"], shorter["doubts"]) == (task["id"], [{"text": "quarlz"}])
    assert await reread(idle, subject, READINGS) == [shorter]
    assert [each["status"] for each in await reread(idle, subject, {"vvastes": []})] == ["CLOSED"]


async def test_a_name_that_was_made_from_a_word_in_doubt_says_so(idle, documents):
    subject = documents["patent.pdf"]
    assert await idle.field(subject, "Document", "nameInDoubt") == {"nameInDoubt": False}
    await reread(idle, subject, {"Okafor,": ["Okafer,"]})
    assert await idle.field(subject, "Document", "nameInDoubt") == {"nameInDoubt": True}


async def test_a_settled_task_is_opened_again_only_for_a_new_doubt(idle, documents):
    subject = documents["patent.pdf"]
    (task,) = await tasks_of(idle, subject)
    assert task["allowedDecisions"] == ["IGNORE"]
    assert (await idle.resolve(task, "IGNORE", rationale="It is not asserted."))["errors"] == []
    await idle.worked_through()
    assert [each["status"] for each in await reread(idle, subject, {"quarlz": []})] == ["RESOLVED"]
    assert [each["status"] for each in await reread(idle, subject, {"alarm": []})] == ["RESOLVED", "OPEN"]

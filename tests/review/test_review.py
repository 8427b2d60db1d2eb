"""The queue, and each type of task from its trigger to its effect."""

from dataclasses import replace

import pytest

from actors.access import tokens
from domain.access.roles import Role
from domain.documents.content import Box, Line
from domain.figures.ornaments import Ornament, OrnamentKind
from engines import figures, pdf
from engines.figures import ornaments
from tests.support import files
from tests.support.faults import InterceptingPool
from tests.support.files import drawing, web_page


def answering(cpu, engine, answer):
    async def instead(*_):
        return answer

    return InterceptingPool(cpu, engine, instead)


async def hand(leadline, mutation, task, token, to=""):
    query = f'mutation {{ {mutation}(id: "{task["id"]}" {to}) {{ errors {{ code }} task {{ assignee }} }} }}'
    payload = (await leadline.ask(query, token))[mutation]
    return payload["errors"][0]["code"] if payload["errors"] else payload["task"]["assignee"]


async def test_a_task_that_somebody_has_is_theirs(idle, family):
    (task,) = family[2]["tasks"]
    roles = {"one": Role.REVIEWER, "other": Role.REVIEWER, "manager": Role.MANAGER, "viewer": Role.VIEWER}
    one, other, manager, _ = [await tokens.create(name, {"default": role}) for name, role in roles.items()]
    assert [await hand(idle, "claimTask", task, each) for each in (one, other)] == ["one", "CONFLICT"]
    assert await hand(idle, "releaseTask", task, other) == "CONFLICT"
    assert "one has the task" in (await idle.resolve(task, "APPROVE", other))["errors"][0]["message"]
    assert await idle.field(task, "Task", "allowedDecisions", other) == {"allowedDecisions": []}
    assert await hand(idle, "assignTask", task, one, 'to: "other"') == "FORBIDDEN"
    assert await hand(idle, "assignTask", task, manager, 'to: "viewer"') == "INVALID"
    assert await hand(idle, "assignTask", task, manager, 'to: "other"') == "other"
    data = await idle.ask("""{ theirs: tasks(filter: {assignee: "other"}) { totalCount }
      free: tasks(filter: {assigned: false}) { totalCount } }""")
    assert data == {"theirs": {"totalCount": 1}, "free": {"totalCount": 0}}
    assert await hand(idle, "releaseTask", task, other) is None


@pytest.mark.both_deployments
async def test_the_tasks_between_two_documents_are_grouped_and_decided_together(idle):
    pages = {
        name: web_page(name, drawing(1, changed), drawing(2, changed)) for changed, name in enumerate("ab")
    }
    await idle.worked_through(pages)
    data = await idle.ask("""{ taskCounts { type priority count } duplicateGroups {
      count document { filename } candidateDocument { filename } tasks { nodes { id } } } }""")
    assert data["taskCounts"] == [{"type": "APPROVE_DUPLICATE", "priority": "STANDARD", "count": 2}]
    (group,) = data["duplicateGroups"]
    assert (group["count"], group["document"], group["candidateDocument"]) == (
        2,
        {"filename": "b"},
        {"filename": "a"},
    )
    first, second = (each["id"] for each in group["tasks"]["nodes"])
    many = """mutation($ids: [ID!]!) { resolveTasks(ids: $ids, decision: APPROVE) {
      results { errors { code } } } }"""
    results = (await idle.ask(many, ids=[first, first, second]))["resolveTasks"]["results"]
    assert [each["errors"] for each in results] == [[], [{"code": "CONFLICT"}], []]
    assert (await idle.worked_through())["b"]["state"] == "READY"


async def test_corrected_ocr_becomes_current_is_searchable_and_outlasts_reprocessing(idle, cpu):
    unsure = [
        Line(text, Box(0.1, at / 5, 0.4, at / 5 + 0.1), 0.62)
        for at, text in enumerate(("PVMP", "T4NK", "104"))
    ]
    poor = answering(cpu, figures.read_text, unsure)
    document = (await idle.worked_through({"a": web_page("valve", drawing(1))}, cpu=poor))["a"]
    (task,) = document["tasks"]
    assert (task["type"], document["state"], await idle.search("PVMP")) == ("VERIFY_OCR", "BLOCKED", [])
    await idle.resolve(task, "CORRECT", text="PUMP\nTANK\n104")
    for reprocessed in (None, document["images"][0], document):
        if reprocessed:
            await idle.do("reprocess", reprocessed)
        now = (await idle.worked_through(cpu=poor))["a"]
        assert (now["state"], now["tasks"]) == ("READY", [])
        assert [hit["image"]["id"] for hit in await idle.search("pump")] == [now["images"][0]["id"]]


@pytest.mark.parametrize(
    ("caption", "asked", "answer", "result"),
    [
        (None, "MARK_IGNORE", {"decision": "APPROVE"}, ("IGNORED", "DECORATIVE")),
        (None, "MARK_IGNORE", {"decision": "REJECT"}, ("READY", "SUPPORTING")),
        ("The stamp", "CLASSIFY_DIAGRAM", {"decision": "APPROVE"}, ("READY", "SUPPORTING")),
        ("The stamp", "CLASSIFY_DIAGRAM", {"decision": "CORRECT", "text": "critical"}, ("READY", "CRITICAL")),
        (
            "The stamp",
            "CLASSIFY_DIAGRAM",
            {"decision": "CORRECT", "text": "DECORATIVE"},
            ("IGNORED", "DECORATIVE"),
        ),
    ],
)
async def test_a_doubtful_class_is_put_to_a_person(idle, cpu, caption, asked, answer, result):
    seeing_logos = answering(
        cpu, ornaments.detect_ornament, Ornament(OrnamentKind.LOGO, sure=caption is not None)
    )
    (task,) = (
        await idle.worked_through({"a": web_page("valve", drawing(1), caption=caption)}, cpu=seeing_logos)
    )["a"]["tasks"]
    assert task["type"] == asked
    assert (await idle.resolve(task, **answer))["errors"] == []
    document = (await idle.worked_through())["a"]
    (image,) = document["images"]
    assert (document["state"], image["state"], image["diagramType"], image["rule"]) == (
        "READY",
        *result,
        "PERSON",
    )


async def test_a_reused_description_is_offered_for_approval_once(idle, family):
    low = "{ tasks(filter: {priorities: [LOW]}) { nodes { id type description { id } } } }"
    (task,) = (await idle.ask(low))["tasks"]["nodes"]
    await idle.resolve(task, "APPROVE")
    await idle.worked_through({"more.html": web_page("gear", drawing(1))})
    assert (task["type"], (await idle.ask(low))["tasks"]["nodes"]) == ("APPROVE_CANONICALIZATION", [])
    assert await idle.field(task["description"], "DiagramDescription", "approvedBy") == {
        "approvedBy": "admin"
    }


async def test_a_page_that_is_typed_in_joins_the_text_and_no_other_is_read_again(idle, cpu):
    async def illegible_second(run, path, number, *rest):
        (page,) = await run(pdf.read_pages, path, number, *rest)
        return [replace(page, lines=(), problem="It is a blot.") if number == 2 else page]

    blotted = InterceptingPool(cpu, pdf.read_pages, illegible_second)
    (task,) = (await idle.worked_through({"a": files.pdf("valve", "cam", "pin")}, cpu=blotted))["a"]["tasks"]
    assert task["allowedDecisions"] == ["CORRECT", "IGNORE"]
    assert (await idle.resolve(task, "CORRECT", text="The gasket is of\nwhite rubber."))["errors"] == []
    document = (await idle.worked_through(cpu=blotted))["a"]
    assert (document["state"], document["tasks"], blotted.calls) == ("READY", [], 4)
    assert (
        document["text"].index("valve")
        < document["text"].index("gasket is of white")
        < document["text"].index("The pin")
    )
    found = await idle.field(
        document, "Document", 'pages { method } locate(quote: "white rubber") { page boxes { page } }'
    )
    assert [page["method"] for page in found["pages"]] == ["TEXT_LAYER", "PERSON", "TEXT_LAYER"]
    assert (found["locate"], len(await idle.search("gasket"))) == ([{"page": 2, "boxes": []}], 1)


async def test_a_doubt_about_the_class_does_not_hide_one_about_the_words(idle, cpu):
    unsure = [Line(text, Box(0.1, at / 5, 0.4, at / 5 + 0.1), 0.3) for at, text in enumerate("abc")]
    doubtful = answering(
        answering(cpu, figures.read_text, unsure),
        ornaments.detect_ornament,
        Ornament(OrnamentKind.LOGO, sure=False),
    )
    (image,) = (await idle.worked_through({"a": web_page("valve", drawing(1))}, cpu=doubtful))["a"]["images"]
    await idle.do("reclassifyImage", image, type="CRITICAL")
    assert [task["type"] for task in (await idle.worked_through())["a"]["tasks"]] == ["VERIFY_OCR"]


async def test_a_logo_is_asked_about_once_for_all_documents(idle, cpu):
    seeing_logos = answering(cpu, ornaments.detect_ornament, Ornament(OrnamentKind.LOGO, sure=False))
    documents = await idle.worked_through(
        {name: web_page(name, drawing(1)) for name in "abc"}, cpu=seeing_logos
    )
    await idle.resolve(documents["a"]["tasks"][0], "APPROVE")
    documents = (await idle.worked_through()).values()
    assert [(each["state"], each["images"][0]["state"]) for each in documents] == [("READY", "IGNORED")] * 3

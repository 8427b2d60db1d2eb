"""What the docs show is what the product does."""

import re

from typer.main import get_command

from api.cli import app
from api.cli.audit.states import as_markdown
from api.cli.runtime import reference
from api.settings import Settings
from tests.support.docs import DOCS, operations
from tests.support.files import drawing, web_page


def test_the_state_diagrams_are_current():
    assert (DOCS / "states.md").read_text() == as_markdown()


def test_the_reference_is_current_and_explains_every_setting():
    assert (DOCS / "reference.md").read_text() == reference.as_markdown(get_command(app))
    assert [name for name, field in Settings.model_fields.items() if not field.description] == []


def test_links_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}

    broken = []
    for page in (*DOCS.glob("*.md"), *DOCS.parent.glob("*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / (path or page.name)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []


async def test_the_examples_of_review_and_reprocessing_run(idle):
    examples = operations("review-api.md")

    async def run(name, **variables):
        data = await idle.ask(examples.pop(name), **variables)
        (result,) = data.values()
        assert not (isinstance(result, dict) and result.get("errors"))
        return result

    files = {
        name: web_page(name, drawing(1, changed), drawing(2, changed)) for changed, name in enumerate("ab")
    }
    document = (await idle.worked_through(files))["a"]
    first, _ = (await run("Queue"))["nodes"]
    assert first["comparison"]["differences"]
    assert (await run("Decide", id=first["id"]))["task"]["status"] == "RESOLVED"
    (group,) = await run("Groups")
    await run("DecideAll", ids=[task["id"] for task in group["tasks"]["nodes"]])
    assert (await run("Ignore", id=first["image"]["id"]))["node"]["actions"] == ["RESTORE", "REPROCESS"]
    await idle.worked_through()

    assert (await run("Reprocess", id=document["id"]))["transition"]["toState"] == "REPROCESSING"
    await run("Abort", id=document["id"])
    assert (await run("Retry", id=document["id"]))["transition"]["toState"] == "READY"
    await idle.worked_through()
    await idle.do("reprocess", document)
    await idle.worked_through()
    earlier, later = (await run("Revisions", id=document["id"]))["revisions"]
    assert await run("Compare", earlier=earlier["id"], later=later["id"]) == []
    assert "a" in str(await run("Trace", words="spring"))
    assert examples == {}

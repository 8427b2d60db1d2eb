"""How the console is served. Its own tests, in a browser, are in console/e2e."""

import json
import shutil

import pytest

from api.http import console
from tests.support import files
from tests.support.docs import operations
from tests.support.harness import ADMIN, bearer


async def test_a_client_that_prefers_json_gets_it(idle):
    accept = {
        "Accept": "application/graphql-response+json, application/json, text/event-stream, multipart/mixed"
    }
    reply = await idle.http.post(
        "/graphql", json={"query": "{ viewer { name } }"}, headers=bearer(ADMIN) | accept
    )
    assert reply.json() == {"data": {"viewer": {"name": "admin"}}}


async def test_every_view_has_the_one_page_or_says_what_is_missing(idle, tmp_path, monkeypatch):
    shutil.copy(console.STATIC / "no-console.html", tmp_path)
    monkeypatch.setattr(console, "STATIC", tmp_path)
    assert "needs npm" in (await idle.http.get("/")).text
    (tmp_path / "console").mkdir()
    (tmp_path / "console" / "index.html").write_text("built")
    reply = await idle.http.get("/c/a%2Fb/documents/1")
    assert (reply.text, "default-src 'none'" in reply.headers["content-security-policy"]) == ("built", True)


@pytest.mark.slow
async def test_the_operations_in_the_guide_run(idle):
    examples, corpus = operations("front-end.md"), {"corpus": "default"}
    async with idle.subscribe(examples.pop("Changes"), **corpus) as socket:
        before = await socket.next()
        await idle.worked_through(
            {name: files.web_page(name, files.drawing(1, at)) for at, name in enumerate("ab")}
        )
        assert await socket.until(lambda now: now["revision"] > before["revision"])
    assert (await idle.ask(examples.pop("Documents"), **corpus))["documents"]["totalCount"] == 2
    assert "Sent by admin" in json.dumps(await idle.ask(examples.pop("Trace"), **corpus))
    cursor, states = (await idle.ask("{ corpus { startCursor } }"))["corpus"]["startCursor"], []
    for _ in range(2):
        async with idle.subscribe(examples["Transitions"], **corpus, after=cursor) as socket:
            event = await socket.next()
        cursor, states = event["cursor"], [*states, event["toState"]]
    assert states == ["PENDING", "INGESTED"]
    (task,) = (await idle.documents())["b"]["tasks"]
    outcomes = [
        (await idle.ask(examples["Decide"], id=task["id"], version=1))["resolveTask"] for _ in range(2)
    ]
    assert [outcomes[0]["task"], outcomes[1]["errors"][0]["code"]] == [{"status": "RESOLVED"}, "CONFLICT"]
    assert examples.keys() == {"Transitions", "Decide"}

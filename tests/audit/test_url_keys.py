"""A key in a URL serves to fetch it, and reaches nobody below MANAGER."""

import asyncio
import json
import logging
import shutil
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from structlog.testing import capture_logs

from actors.access import tokens
from domain.access.roles import Role
from engines.fetching import Fetcher
from storage.models import Corpus, Document
from tests.support.harness import open_leadline

KEY = "sesame4417"
RELEASED = Path(__file__).parents[1] / "released" / "format-1-urls.zip"
EVERYTHING = """query($corpus: ID!) {
  documents { nodes { filename title shortName sourceUrl submittedUrl errorMessage stateReason } }
  jobs { nodes { title files { filename } } }
  auditEvents(first: 500) { nodes { reason detail } }
  json: provenance(id: $corpus)
  html: provenance(id: $corpus, format: HTML) }"""


@asynccontextmanager
async def site(answers):
    """A web server that gives the raw answer for each request's target, or else echoes the request."""

    async def answer(reader, writer):
        request = await reader.readuntil(b"\r\n\r\n")
        head = answers.get(request.split()[1].decode())
        writer.write(f"HTTP/1.1 {head}\r\nContent-Length: 8\r\n\r\nA valve.".encode() if head else request)
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1") as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"


async def seen_by_a_reviewer(leadline):
    token = await tokens.create("reviewer", {"default": Role.REVIEWER})
    return await leadline.ask(EVERYTHING, token, corpus=str((await Corpus.get()).id))


@pytest.mark.both_deployments
async def test_a_key_fetches_and_retries_and_is_shown_only_to_a_manager(idle, caplog):
    answers = {
        f"/query.txt?key={KEY}": "200 OK",
        f"/session.txt;jsessionid={KEY}": "200 OK",
        f"/at.txt?user=me@{KEY}": "200 OK",
        "/moved": f"302 Found\r\nLocation: /{KEY}/there.txt?key={KEY}",
        f"/{KEY}/there.txt?key={KEY}": "200 OK",
        "/named": f'200 OK\r\nContent-Disposition: attachment; filename="named.txt?key={KEY}"',
        f"/late.txt?key={KEY}": "403 Forbidden",
        "/lost": f"302 Found\r\nLocation: http://a.example:{KEY}/",
    }
    idle.services = replace(idle.services, fetcher=Fetcher(allow_private=True))
    caplog.set_level(logging.WARNING)
    async with site(answers) as host:
        urls = [host + target for target in answers if not target.startswith(f"/{KEY}")]
        urls[0] += f"#{KEY}"
        urls += [f"{host}/echo?key={KEY}", host.replace("//", f"//me:{KEY}@") + "/password.txt"]
        with capture_logs() as logs:
            await idle.ask(
                "mutation($urls: [String!]!) { ingestUrls(urls: $urls) { job { id } } }", urls=urls
            )
            for _ in range(3):  # Each try of those that fail.
                await idle.work_by_hand()
                idle.clock.ahead += timedelta(minutes=10)
            answers[f"/late.txt?key={KEY}"] = "200 OK"
            await idle.do("retry", (await idle.settled())["late.txt"])
            documents = await idle.worked_through()

    assert {name: each["state"] for name, each in documents.items()} == {
        **dict.fromkeys(
            ("query.txt", "session.txt", "at.txt", "there.txt", "named.txt", "late.txt"), "READY"
        ),
        **dict.fromkeys(("lost", "echo", "password.txt"), "FAILED"),
    }
    seen = await seen_by_a_reviewer(idle)
    assert KEY not in json.dumps(seen) + str(logs) + caplog.text
    assert seen["documents"]["nodes"][0]["sourceUrl"] == f"{host}/query.txt"
    assert f"{host}/query.txt" in seen["json"]
    manager = await tokens.create("manager", {"default": Role.MANAGER})
    assert await idle.field(documents["query.txt"], "Document", "submittedUrl", manager) == {
        "submittedUrl": urls[0]
    }


@pytest.mark.slow
async def test_a_released_store_shows_no_key_and_keeps_it_for_a_retry(over_the_wall, tmp_path, cpu):
    """The store is of format 1, which named three of its four documents after a part of the key."""
    shutil.unpack_archive(RELEASED, tmp_path)
    async with open_leadline(tmp_path / "data", cpu) as leadline:
        documents = await leadline.worked_through()
        assert list(documents) == ["query.txt", "session.txt", "at.txt", "late.txt"]
        assert documents["late.txt"]["errorMessage"].startswith("late.txt could not be fetched")
        assert KEY not in json.dumps(await seen_by_a_reviewer(leadline))
        assert (await Document.get(filename="late.txt")).source_url.endswith(f"?user=me@{KEY}")

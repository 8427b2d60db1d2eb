"""When access is withdrawn, whatever it had opened ends: file URLs, transfers and subscriptions."""

import asyncio
import json
import socket
from contextlib import aclosing, asynccontextmanager
from datetime import timedelta

import httpx
import pytest
from pydantic import SecretStr

from actors.access import tokens
from api.http.app import create_app
from api.http.links import SignedLinks
from api.http.rate import build_quotas
from api.http.server import listen, serving, url_of
from domain.access.roles import Role
from domain.documents.jobs import MEGABYTE
from graphql_schema.core.context import Context
from graphql_schema.schema import schema
from storage.blobs import stream_bytes
from storage.ledger.feed import POLL_SECONDS
from storage.models import Document, TextBlock
from tests.support.files import drawing, pdf, prose, web_page
from tests.support.harness import ADMIN, bearer
from tests.support.patents import patent

ORIGINAL = "{ documents { nodes { url } } }"
EVERY_URL = """{
  documents { nodes { url pages { imageUrl } blocks { nodes { imageUrl } } images { nodes { url } } } }
  tasks { nodes { comparison { overlayUrl } } }
  charts { nodes { url } } }"""


def urls_in(data):
    if isinstance(data, dict | list):
        return [url for each in (data.values() if isinstance(data, dict) else data) for url in urls_in(each)]
    return [data] if data else []


async def statuses(http, urls):
    return {(await http.get(url)).status_code for url in urls}


async def set_role(leadline, name, role):
    call = f'grantRole(corpus: "default", to: "{name}", role: {role})'
    call = call if role else f'revokeRole(corpus: "default", of: "{name}")'
    assert await leadline.ask(f"mutation {{ done: {call} {{ errors {{ code }} }} }}") == {
        "done": {"errors": []}
    }


@asynccontextmanager
async def restarted(leadline, admin_token):
    """Another server on the same store, with another LEADLINE_ADMIN_TOKEN."""
    settings = leadline.settings.model_copy(update={"admin_token": admin_token and SecretStr(admin_token)})
    listener = listen("127.0.0.1", 0)
    async with (
        serving(await create_app(leadline.services, settings), listener),
        httpx.AsyncClient(base_url=url_of(listener), trust_env=False) as http,
    ):
        yield http


@pytest.mark.both_deployments
@pytest.mark.slow
async def test_every_kind_of_file_url_ends_with_its_token_or_its_role(idle):
    documents = await idle.worked_through({
        "a": web_page("valve", drawing(1)),
        "alike": web_page("pin", drawing(1, 1)),
        "b": pdf("cam", sentences=3),
        "patent": patent(1, 2001, "valve"),
    })  # fmt: skip
    own = documents["patent"]["id"]
    await idle.ask(f'mutation {{ createChart(id: "{own}", against: "{own}") {{ errors {{ code }} }} }}')
    await TextBlock.filter(document_id=documents["b"]["id"]).update(kind="FORMULA")
    secrets = {
        name: await tokens.create(name, {"default": Role.VIEWER}) for name in ("leaver", "mover", "stayer")
    }
    secrets["chief"] = await tokens.create("chief", {}, admin=True)
    urls = {name: urls_in(await idle.ask(EVERY_URL, secret)) for name, secret in secrets.items()}
    assert len(urls["stayer"]) == 10, "four originals, a page, a formula, two figures, an overlay and a chart"

    await tokens.revoke("leaver")
    await tokens.revoke("chief")
    await set_role(idle, "mover", None)
    await set_role(idle, "stayer", Role.REVIEWER)
    for name in ("leaver", "chief", "mover"):
        assert await statuses(idle.http, urls[name]) == {403}
    replies = [await idle.http.get(url) for url in urls["stayer"]]
    assert {(each.status_code, each.headers["Cache-Control"]) for each in replies} == {(200, "no-store")}
    await set_role(idle, "mover", Role.VIEWER)
    assert await statuses(idle.http, urls["mover"]) == {403}


async def test_a_file_url_ends_with_the_admin_token_setting_and_outlasts_a_restart(idle):
    await idle.submit({"a.txt": prose("cam")})
    urls = urls_in(await idle.ask(ORIGINAL))
    for admin_token, status in ((ADMIN, 200), ("another", 403), (None, 403)):
        async with restarted(idle, admin_token) as http:
            assert await statuses(http, urls) == {status}
    logged = (await idle.ask("{ accessEvents { nodes { change } } }"))["accessEvents"]["nodes"]
    assert [each["change"] for each in logged] == ["ADMIN_TOKEN_SET", "ADMIN_TOKEN_SET", "ADMIN_TOKEN_UNSET"]


@pytest.mark.parametrize("ending", ["revoked", "expired"])
async def test_a_download_that_is_under_way_is_cut_off(idle, ending):
    size = 24 * MEGABYTE  # Far more than the sockets' buffers hold.
    await idle.submit({"a.txt": prose("cam")})
    document = await Document.get()
    await Document.all().update(
        blob=await idle.services.blobs.put(document.corpus_id, stream_bytes(bytes(size)))
    )
    (url,) = urls_in(await idle.ask(ORIGINAL, await tokens.create("leaver", {"default": Role.VIEWER})))
    slow = httpx.AsyncHTTPTransport(socket_options=[(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**18)])
    async with httpx.AsyncClient(base_url=idle.http.base_url, transport=slow) as http:
        assert len((await http.get(url)).content) == size
        async with http.stream("GET", url) as reply:
            if ending == "revoked":
                await tokens.revoke("leaver")
            else:
                idle.clock.ahead = timedelta(hours=2)
            with pytest.raises(httpx.RemoteProtocolError):
                await reply.aread()
            assert reply.num_bytes_downloaded < size / 2


@pytest.mark.parametrize(
    ("path", "body", "code"),
    [
        ("/upload?filename=b.txt", b"A valve.", "FORBIDDEN"),
        (
            "/graphql",
            json.dumps({"query": "{ documents { nodes { filename } } }"}).encode(),
            "UNAUTHENTICATED",
        ),
    ],
    ids=["upload", "query"],
)
async def test_a_request_whose_body_arrives_after_the_revocation_is_refused(idle, path, body, code):
    await idle.submit({"a.txt": prose("cam")})
    token = await tokens.create("leaver", {"default": Role.MANAGER})

    async def slowly():
        yield body[:3]
        await idle.ask("{ viewer { name } }", token)  # By now the first request has passed the gate.
        await tokens.revoke("leaver")
        await asyncio.sleep(POLL_SECONDS)
        yield body[3:]

    headers = bearer(token) | {"Content-Type": "application/json"}
    reply = await idle.http.post(path, content=slowly(), headers=headers)
    assert [error["extensions"]["code"] for error in reply.json()["errors"]] == [code]
    assert list(await idle.documents()) == ["a.txt"]


@pytest.mark.both_deployments
async def test_a_subscription_ends_with_its_token_though_nothing_else_happens(idle):
    await idle.submit({"a.txt": prose("cam")})
    for name, token in {
        "leaver": await tokens.create("leaver", {"default": Role.VIEWER}),
        "chief": await tokens.create("chief", {}, admin=True),
    }.items():
        async with idle.subscribe("subscription { corpus { name } }", token) as connection:
            await connection.next()
            await tokens.revoke(name)
            (error,) = (await connection.message())["payload"]["errors"]
            assert error["extensions"] == {"code": "UNAUTHENTICATED"}


async def test_a_slow_subscriber_gets_no_more_of_its_backlog(idle):
    await idle.worked_through({"a.txt": prose("cam")})
    start = (await idle.ask("{ corpus { startCursor } }"))["corpus"]["startCursor"]
    session = tokens.Session(None)
    await session.sign_in(await tokens.create("mover", {"default": Role.VIEWER}))
    links = (await SignedLinks.open(idle.services, idle.settings)).given_to(session)
    context = Context(idle.services, session, links, build_quotas(idle.settings))
    operation = f'subscription {{ transitions(after: "{start}") {{ toState }} }}'
    async with aclosing(await schema.stream(operation, None, context)) as results:
        assert not (await anext(results)).errors
        await set_role(idle, "mover", None)
        await asyncio.sleep(POLL_SECONDS)
        assert [error.extensions["code"] for error in (await anext(results)).errors] == ["FORBIDDEN"]


async def test_a_client_is_told_of_each_change_to_its_roles(idle):
    token = await tokens.create("mover", {"default": Role.VIEWER})
    async with idle.subscribe("subscription { viewer { grants { corpus role } } }", token) as connection:
        assert await connection.next() == {"grants": [{"corpus": "default", "role": "VIEWER"}]}
        await tokens.create("somebody else", {"default": Role.VIEWER})
        await set_role(idle, "mover", None)
        assert await connection.next() == {"grants": []}


async def test_no_browser_keeps_a_response_that_needed_a_token(idle):
    reply = await idle.http.get("/graphql", params={"query": ORIGINAL}, headers=bearer(ADMIN))
    assert (reply.status_code, reply.headers["Cache-Control"]) == (200, "no-store")

import json
from contextvars import Context
from datetime import timedelta

import pytest
import websockets
from graphql import build_schema, get_named_type, is_leaf_type, is_required_argument

from actors.access import tokens
from domain.access.roles import Role
from domain.errors import Refusal
from graphql_schema.schema import schema
from storage import database, models
from storage.database.wall import WallManager
from storage.models import Table
from tests.support.files import drawing, prose, web_page
from tests.support.graphs import faithful_reply, mutate
from tests.support.harness import ADMIN, bearer
from tests.support.patents import patent
from tests.support.provider import scripted_model

SCHEMA = build_schema(str(schema))
ROOTS = {
    "query": SCHEMA.query_type,
    "mutation": SCHEMA.mutation_type,
    "subscription": SCHEMA.subscription_type,
}
CORPUS = "zebra-matter"
# A new root field with a required argument of another name fails the walk until it is listed here.
ARGUMENTS = {
    "corpus": f'"{CORPUS}"',
    "query": '"zebra"',
    "decision": "APPROVE",
    "files": '["x"]',
    "urls": '["x"]',
    "password": '"x"',
    "reason": '"x"',
    "text": '"x"',
    "type": "CRITICAL",
    "role": "VIEWER",
    "of": '"outsider"',
    "phase": '"entities"',
    "number": "1",
    "settings": "{}",
    "changes": "{}",
    "field": "TITLE",
    "note": '"x"',
    "contentHash": '"x"',
    "words": "[{start: 0, end: 1}]",
    **dict.fromkeys(("at", "start", "end", "page"), "1"),
    **dict.fromkeys(("against", "limitationId", "imageId", "editId"), '"x"'),
}


def selection(type_, depth=2):
    """Every field that needs no argument, and theirs."""
    if is_leaf_type(type_):
        return ""
    inner = [
        f"{name} {selection(get_named_type(field.type), depth - 1)}"
        for name, field in type_.fields.items()
        if (depth > 1 or is_leaf_type(get_named_type(field.type)))
        and not any(map(is_required_argument, field.args.values()))
    ]
    return f"{{ __typename {' '.join(inner)} }}"


def _ids_for(kind, name, ids):
    """All mutations but one of each sort find their entity in the same way, so one id each will do."""
    sorts = (
        "reprocess resolveTask buildGraph startPhase refineVariation mergeLimitation acceptEvidence addFigure"
    )
    return ids if kind != "mutation" or name in sorts.split() else ids[:1]


def every_operation(ids, cursor):
    for kind, root in ROOTS.items():
        for name, field in root.fields.items():
            for id_ in _ids_for(kind, name, ids) if {"id", "ids"} & field.args.keys() else [None]:
                values = (
                    ARGUMENTS | dict.fromkeys(("id", "ids", "to"), f'"{id_}"') | {"name": ARGUMENTS["corpus"]}
                )
                if name == "addQuotation":
                    values["documentId"] = f'"{id_}"'
                if name in ("grantRole", "assignTask"):
                    values["to"] = '"outsider"'
                if kind == "subscription":
                    values["after"] = f'"{cursor}"'
                wanted = [
                    arg for arg, spec in field.args.items() if arg in values or is_required_argument(spec)
                ]
                arguments = f"({', '.join(f'{arg}: {values[arg]}' for arg in wanted)})" if wanted else ""
                yield kind, name, f"{kind} {{ {name}{arguments} {selection(get_named_type(field.type))} }}"


@pytest.fixture
async def secret(idle, saved_stores):
    """A corpus with an entity of every kind: their ids, and the cursor of its beginning."""
    async with scripted_model() as provider:
        provider.usual = faithful_reply
        object.__setattr__(idle.services, "graph_model", provider.model)
        return await saved_stores.fill(idle, build_secret)


async def build_secret(idle):
    await idle.submit({"zebra.txt": b"The zebra 1 turns the pin."}, corpus=CORPUS)
    await idle.work_by_hand()
    await mutate(idle, "buildGraph", (await idle.documents(CORPUS))["zebra.txt"])
    await idle.work_by_hand()
    async with scripted_model() as provider, idle.working(vision=provider.model):
        await idle.ingest({"zebra.html": web_page("zebra", drawing(1), drawing(1, 1))}, CORPUS)
    await idle.submit({"patent": patent(1, 2001, "zebra")}, corpus=CORPUS)
    await idle.work_by_hand()
    own = (await idle.documents(CORPUS))["patent"]["id"]
    await idle.ask(f'mutation {{ createChart(id: "{own}", against: "{own}") {{ errors {{ code }} }} }}')
    await idle.work_by_hand()
    await idle.do("reprocess", (await idle.documents(CORPUS))["zebra.html"]["images"][0])
    entities = [model for model in database.tables(Table) if issubclass(model, models.Entity)]
    ids = [str((await model.all().order_by("created_at").first()).id) for model in entities]
    return ids, (await idle.ask(f'{{ corpus(name: "{CORPUS}") {{ startCursor }} }}'))["corpus"]["startCursor"]


async def answer(leadline, kind, operation, token):
    if kind != "subscription":
        return (await leadline.post(operation, token)).json()
    async with leadline.subscribe(operation, token) as socket:
        payload = (await socket.message())["payload"]
    return {"errors": payload} if isinstance(payload, list) else payload


@pytest.mark.slow
async def test_no_token_gets_nothing_from_any_field(idle, secret):
    for token in (None, "a-guess"):
        for kind, _, operation in every_operation(*secret):
            accept = {"Accept": "text/event-stream"} if kind == "subscription" else {}
            reply = await idle.http.post(
                "/graphql", json={"query": operation}, headers=bearer(token) | accept
            )
            assert (reply.status_code, list(reply.json())) == (401, ["errors"])
        with pytest.raises(websockets.ConnectionClosed, match="4403"):
            async with idle.socket(token):
                pass
        upload = await idle.http.post("/upload?filename=a.txt", content=b"a", headers=bearer(token))
        assert upload.status_code == 401
    async with idle.connect() as connection:
        await connection.send(
            json.dumps({"type": "subscribe", "id": "1", "payload": {"query": "{ corpora { name } }"}})
        )
        with pytest.raises(websockets.ConnectionClosed, match="4401"):
            await connection.recv()
    assert (await idle.http.get("/healthz")).status_code == 200


@pytest.mark.both_deployments
@pytest.mark.slow
async def test_a_token_for_another_corpus_gets_nothing_from_any_field(idle, secret):
    outsider = await tokens.create("outsider", {"other": Role.MANAGER})
    insider = await tokens.create("insider", {CORPUS: Role.VIEWER})
    head = (await models.Corpus.get(name=CORPUS)).head_seq
    answered = set()
    for kind, name, operation in every_operation(*secret):
        data = (await answer(idle, kind, operation, outsider)).get("data") or {}
        if kind == "mutation":
            assert [
                key for key, value in data[name].items() if value and key not in ("results", "traceId")
            ] == [
                "__typename",
                "errors",
            ]
        elif name == "lineage":
            assert data[name]["nodes"] == data[name]["edges"] == []
        elif name in ("viewer", "corpora", "stateMachines", "graphSettings"):
            assert "zebra" not in json.dumps(data)
        else:
            assert data.get(name) is None, operation
        reply = await answer(idle, kind, operation, insider)
        if not reply.get("errors") and reply["data"][name] is not None:
            answered.add((kind, name))
    everything = {(kind, name) for kind, root in ROOTS.items() for name in root.fields}
    everything.remove(("query", "accessEvents"))  # It needs ADMIN.
    assert answered == everything, "the same operations do answer a member, so the walk proves something"
    assert (await models.Corpus.get(name=CORPUS)).head_seq == head


async def test_every_table_of_a_corpus_is_walled_and_the_wall_fails_closed(idle, secret):
    tables = [getattr(models, name) for name in models.__all__]
    open_tables = {each for each in tables if not isinstance(each._meta.manager, WallManager)}
    assert {each for each in open_tables if not each._meta.abstract} == {
        models.Token,
        models.Restoration,
        models.AccessLog,
        models.AccessEvent,
        models.Secret,
        models.WorkerRecord,
        models.GraphSettings,
    }
    assert await models.Document.all()
    assert await Context().run(models.Document.all) == []


@pytest.mark.parametrize("role", [Role.VIEWER, Role.REVIEWER, Role.MANAGER])
@pytest.mark.slow
async def test_roles(idle, secret, role):
    token = await tokens.create("holder", {CORPUS: role})
    data = await idle.ask(f'{{ tasks(corpus: "{CORPUS}") {{ nodes {{ id allowedDecisions }} }} }}', token)
    (task,) = data["tasks"]["nodes"]
    outcomes = [
        await idle.resolve(task, "APPROVE", token),
        await idle.submit({"a.txt": prose("cam")}, token, corpus=CORPUS),
        await idle.submit({"a.txt": prose("cam")}, token, corpus="new"),
    ]
    allowed = [role is not Role.VIEWER, role is Role.MANAGER, False]
    assert bool(task["allowedDecisions"]) == allowed[0]
    assert [[error["code"] for error in each["errors"]] for each in outcomes] == [
        [] if may else ["FORBIDDEN"] for may in allowed
    ]


async def test_a_token_is_stored_hashed_and_revoking_it_ends_its_connections(idle):
    token = await tokens.create("leaver", {"default": Role.VIEWER})
    assert token not in str(await models.Token.all().values())
    job = (await idle.submit({"a.txt": prose("cam")}))["job"]
    async with idle.subscribe(
        "subscription($id: ID!) { job(id: $id) { status } }", token, id=job["id"]
    ) as socket:
        await socket.next()
        await tokens.revoke("leaver")
        assert (await socket.message())["payload"]["errors"][0]["extensions"] == {"code": "UNAUTHENTICATED"}
        assert (await socket.message())["type"] == "complete"
        await socket.start("{ documents { totalCount } }")
        assert "totalCount" not in json.dumps(await socket.message())
    assert (await idle.post("{ viewer { name } }", token)).status_code == 401
    with pytest.raises(Refusal, match="There is or was"):
        await tokens.create("leaver", {}, admin=True)


@pytest.mark.both_deployments
async def test_a_file_url_needs_no_token_and_cannot_be_forged_or_kept(leadline):
    page = web_page("cam")
    await leadline.ingest({"né; x.html": page})
    url = (await leadline.ask("{ documents { nodes { url } } }"))["documents"]["nodes"][0]["url"]
    reply = await leadline.http.get(url)
    assert (reply.content, reply.headers["content-type"]) == (page, "application/octet-stream")
    assert reply.headers["content-disposition"] == "attachment; filename*=utf-8''n%C3%A9%3B%20x.html"
    assert (await leadline.http.get(url[:12] + "AAAA" + url[16:])).status_code == 403
    leadline.clock.ahead = timedelta(hours=2)
    assert "expired" in (await leadline.http.get(url)).json()["errors"][0]["message"]


@pytest.mark.parametrize(
    ("origin", "admitted"),
    [("http://localhost:5173", True), ("http://127.0.0.1", True), ("http://localhost.example.com", False)],
)
async def test_a_local_development_server_is_admitted(idle, origin, admitted):
    asking = {
        "Origin": origin,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
    }
    reply = await idle.http.options("/graphql", headers=asking)
    assert (reply.headers.get("access-control-allow-origin") == origin) == admitted
    try:
        async with idle.connect(origin=origin, additional_headers=bearer(ADMIN)) as connection:
            await connection.send('{"type": "connection_init"}')
            opened = "connection_ack" in await connection.recv()
    except websockets.InvalidStatus:
        opened = False
    assert opened == admitted

"""The limits on a response's bytes, an operation's time and a token's rate."""

import asyncio
from contextlib import asynccontextmanager, suppress

import pytest

from actors.access import tokens
from domain.access.roles import Role
from graphql_schema.core import execution, quotas
from graphql_schema.core.execution import _pause_after
from graphql_schema.core.quotas import Quotas, RateLimited
from storage.models import Corpus, Document
from tests.support.files import prose
from tests.support.harness import bearer

NAME = "{ viewer { name } }"
SEARCH = '{ search(query: "valve") { text } }'


@pytest.fixture
def deployment(deployment, request):
    marker = request.node.get_closest_marker("settings")
    return deployment | (marker.kwargs if marker else {})


def aliases(field, count):
    return " ".join(f"a{number}: {field}" for number in range(count))


def refusal_in(reply):
    (error,) = reply["errors"]
    assert reply["data"] is None
    return error["extensions"]


@pytest.mark.settings(largest_response_mb=0.01)
async def test_a_response_is_limited_in_bytes_but_any_one_text_can_be_read(idle):
    (document,) = (await idle.worked_through({"long.txt": prose("valve", 60)})).values()
    assert len(document["text"]) > 25_000

    def of_document(selection):
        return f'{{ document(id: "{document["id"]}") {{ {selection} }} }}'

    excessive = [
        aliases("text", 100),
        aliases("markdown", 3),
        aliases("excerpt(start: 0, end: 9000) { text }", 3),
        f"sentences(first: 500) {{ nodes {{ {'x' * 100}: start }} }}",
    ]
    for selection in excessive:
        reply = await idle.post(of_document(selection))
        assert refusal_in(reply.json()) == {"code": "RESPONSE_TOO_LARGE"}
        assert len(reply.content) < 300
    async with idle.socket() as socket:
        for operation in ("query", "subscription"):
            await socket.start(f"{operation} {of_document(aliases('text', 100))}")
            while (message := await socket.message())["type"] == "complete":
                pass
            assert refusal_in(message["payload"]) == {"code": "RESPONSE_TOO_LARGE"}


@pytest.mark.settings(operation_seconds=1)
async def test_a_query_that_passes_the_time_limit_is_stopped(idle, monkeypatch):
    stopped = asyncio.Queue()

    async def endless(*_):
        try:
            await asyncio.Future()
        finally:
            stopped.put_nowait(True)

    monkeypatch.setattr(idle.services.index, "search", endless)
    async with idle.subscribe(SEARCH) as socket:
        assert refusal_in((await idle.post(SEARCH)).json()) == {"code": "TIMEOUT"}
        assert refusal_in((await socket.message())["payload"]) == {"code": "TIMEOUT"}
    assert [await stopped.get(), await stopped.get()] == [True, True]


@pytest.mark.settings(operation_seconds=0.5)
async def test_a_mutation_is_never_cut_off_and_a_timeout_names_what_was_carried_out(idle, monkeypatch):
    def setting(alias, value):
        return f"{alias}: configureCorpus(outsideModels: {value}) {{ errors {{ code }} }}"

    lock = idle.services.ledger.lock

    @asynccontextmanager
    async def slow_lock(corpus_id):
        async with lock(corpus_id) as corpus:
            await asyncio.sleep(0.6)
            yield corpus

    async def held_up(*mutations):
        return (await idle.post(f"mutation {{ {' '.join(mutations)} }}")).json()

    monkeypatch.setattr(idle.services.ledger, "lock", slow_lock)
    reply = await held_up(setting("first", "false"), setting("second", "true"))
    assert refusal_in(reply) == {"code": "TIMEOUT", "carriedOut": ["first"]}
    assert not (await Corpus.get()).outside_models
    assert await held_up(setting("only", "true")) == {"data": {"only": {"errors": []}}}


@pytest.mark.settings(largest_response_mb=0.01)
async def test_a_mutation_whose_result_is_too_large_says_that_it_was_carried_out(idle):
    (document,) = (await idle.worked_through({"long.txt": prose("valve", 60)})).values()

    def edit(alias, name, selection="errors { code }"):
        arguments = f'id: "{document["id"]}", changes: {{shortName: "{name}"}}'
        return f"{alias}: editDocument({arguments}) {{ {selection} }}"

    large = edit("large", "Kept", f"document {{ {aliases('text', 3)} }}")
    reply = await idle.post(f"mutation {{ {edit('refused', '')} {large} {edit('later', 'Never')} }}")
    assert refusal_in(reply.json()) == {"code": "RESPONSE_TOO_LARGE", "carriedOut": ["large"]}
    assert (await Document.get()).short_name == "Kept"


@pytest.mark.settings(requests_per_second=0.001)
async def test_a_tokens_rate_is_shared_by_http_and_websockets_and_spares_other_tokens(idle):
    greedy, other = [await tokens.create(name, {"default": Role.MANAGER}) for name in ("greedy", "other")]
    await idle.ask(NAME, greedy)
    upload = idle.http.post("/upload?filename=a.txt", content=b"A valve.", headers=bearer(greedy))
    for reply in (await idle.post(NAME, greedy), await upload):
        (error,) = reply.json()["errors"]
        assert reply.status_code == 429
        assert error["extensions"] == {
            "code": "RATE_LIMITED",
            "retryAfter": int(reply.headers["Retry-After"]),
        }
    async with idle.subscribe(NAME, greedy) as socket:
        (error,) = (await socket.message())["payload"]
        assert error["extensions"]["code"] == "RATE_LIMITED"
    assert not await Document.exists()
    assert await idle.ask(NAME, other) == {"viewer": {"name": "other"}}


async def test_a_flood_is_refused_but_a_client_that_waits_for_each_reply_is_only_slowed():
    now = 0.0
    account = Quotas(100, 60, 1, clock=lambda: now)
    outcomes = await asyncio.gather(*(account.admit("a") for _ in range(1100)), return_exceptions=True)
    assert 1000 <= outcomes.count(None) <= 1020
    assert isinstance(outcomes[-1], RateLimited)
    now += 0.2
    for _ in range(20):
        await account.admit("a")
        now += 0.01


async def test_a_tokens_queries_wait_their_turn_and_leave_room_for_other_tokens(idle, monkeypatch):
    monkeypatch.setattr(quotas, "MAX_CONCURRENT_QUERIES", 2)
    other, started, release = await tokens.create("other", {"default": Role.VIEWER}), [], asyncio.Event()

    async def held(*_):
        started.append(True)
        await release.wait()
        return []

    monkeypatch.setattr(idle.services.index, "search", held)
    searches = asyncio.gather(*(idle.ask(SEARCH) for _ in range(5)))
    while len(started) < 2:
        await idle.ask(NAME, other)
    with suppress(TimeoutError):
        await asyncio.wait_for(asyncio.shield(searches), 0.1)
    assert len(started) == 2
    release.set()
    assert await searches == [{"search": []}] * 5


async def test_a_large_response_is_built_in_slices_and_comes_whole(idle, monkeypatch):
    await idle.worked_through({f"{n}.txt": prose(f"cam{n}", 2) for n in range(4)})
    query = "{ documents { nodes { sentences { nodes { text block { start } } } } } }"
    whole = await idle.ask(query)
    pauses, pause = [], _pause_after
    monkeypatch.setattr(execution, "_ITEMS_IN_SLICE", 10)
    monkeypatch.setattr(execution, "_pause_after", lambda earlier: pauses.append(1) or pause(earlier))
    assert await idle.ask(query) == whole
    assert len(pauses) == 3

"""Each path through GSSR, against a scripted model, with the exact number of calls."""

import asyncio
from datetime import timedelta

import pytest

from domain.graph.findings import find_occurrences
from domain.graph.phases import Phase, Quoted
from domain.llm.prompts import Prompt
from storage import models
from tests.support.command import Command
from tests.support.graphs import (
    PHASES,
    SENTENCE,
    entities,
    faithful_reply,
    mutate,
    parse_request,
    sentences_of,
)
from tests.support.harness import eventually
from tests.support.provider import SILENCE

ALL = entities("The spring 12", "the valve 104", "the seat")
SHUFFLED = entities("THE SEAT", "the  Valve 104", "the spring 12")
FEWER = entities("The spring 12", "the valve 104")
INVENTED = entities("The spring 12", "the valve 104", "the seat", "a piston")


def scores(*marks):
    return [{"score": mark} for mark in marks]


async def built(idle, document):
    """Its first phase. The later ones agree, in three calls each."""
    assert (await mutate(idle, "buildGraph", document))["errors"] == []
    for _ in range(4):  # Past each back-off.
        await idle.work_by_hand()
        idle.clock.ahead += timedelta(seconds=2)
    assert await idle.faults() == []
    (sentence,) = await sentences_of(idle, document, PHASES)
    return sentence["analysis"]["phases"][0]


@pytest.mark.parametrize(
    ("script", "calls", "best", "verified"),
    [
        pytest.param([ALL, SHUFFLED, ALL], 3, (0, 1, 0), True, id="consensus"),
        pytest.param([FEWER, ALL, ALL, *scores(60, 95, 50, 85)], 7, (0, 2, 0), True, id="scorer"),
        pytest.param([ALL, INVENTED, ALL, ALL], 4, (0, 1, 0), True, id="refinement"),
        pytest.param(["{broken", '{"entities": 1}', ALL, ALL, ALL], 5, (0, 1, 2), True, id="broken JSON"),
        pytest.param(
            [FEWER, ALL, ALL, *scores(69, 69, 69, 69), ALL, ALL, ALL], 10, (1, 1, 0), True, id="regeneration"
        ),
        pytest.param(
            [FEWER, ALL, ALL, *scores(30, 50, 30, 50)] * 4, 28, (0, 2, 0), False, id="regenerations exhausted"
        ),
        pytest.param([INVENTED] * 12, 12, (0, 1, 0), False, id="refinements exhausted"),
        pytest.param([SILENCE, ALL, ALL, ALL], 4, (0, 1, 0), True, id="timeout"),
        pytest.param([429, 429, ALL, ALL, ALL], 5, (0, 1, 0), True, id="rate limit"),
    ],
)
async def test_a_path(idle, provider, document, script, calls, best, verified):
    provider.script = list(script)
    phase = await built(idle, document)
    assert (phase["calls"], tuple(phase["best"].values()), phase["verified"]) == (calls, best, verified)
    assert (provider.script, len(provider.requests)) == ([], calls + 6)
    (sentence,) = await sentences_of(idle, document)
    assert [(event["verified"], len(event["roles"])) for event in sentence["events"]] == [(verified, 3)]
    data = await idle.ask("{ events { totalCount } entities(includeUnverified: true) { nodes { title } } }")
    assert data["events"]["totalCount"] == verified, "what is unverified is left out by default"
    assert [each["title"] for each in data["entities"]["nodes"]] == ["spring 12", "valve 104", "seat"]


async def test_a_refinement_is_told_what_was_wrong_and_the_scorer_runs_at_two_temperatures(
    idle, provider, document
):
    provider.script = [INVENTED, FEWER, ALL, ALL]
    phase = await built(idle, document)
    assert [(each["fidelity"], each["scores"]) for each in phase["variations"]] == [
        (0.75, []),
        (1, [90, 90]),
        (1, [90, 90]),
        (1, []),
    ]
    _, refining = parse_request(provider.requests[1])
    assert ("a piston" in refining["rejected"], refining["feedback"]) == (
        True,
        phase["variations"][0]["feedback"],
    )
    assert "“a piston” is not in the sentence" in refining["feedback"][0]
    assert sorted(
        each["temperature"] for each in provider.requests if parse_request(each)[0] == "scorer"
    ) == [
        0,
        0,
        0.6,
        0.6,
    ]


async def test_a_sentence_with_no_readable_reply_fails_and_its_document_completes(idle, provider):
    document = (await idle.worked_through({"a": f"{SENTENCE} The cam turns the pin.".encode()}))["a"]
    provider.script = ["nonsense"] * 12
    await mutate(idle, "buildGraph", document)
    await idle.work_by_hand()
    counts = "graphStatus graph { sentencesCompleted sentencesFailed sentencesReused }"
    assert await idle.field(document, "Document", counts) == {
        "graphStatus": "COMPLETE",
        "graph": {"sentencesCompleted": 1, "sentencesFailed": 1, "sentencesReused": 0},
    }
    failed, _ = await sentences_of(idle, document, PHASES)
    assert "could be read: The reply is not JSON" in failed["analysis"]["failureReason"]
    await mutate(idle, "buildGraph", document)
    await idle.work_by_hand()
    assert list((await idle.field(document, "Document", counts))["graph"].values()) == [2, 0, 1], (
        "a failure is not reused"
    )
    assert len(provider.requests) == 12 + 9 + 9


class Direction(Quoted):
    pass


async def test_a_fourth_phase_is_one_more_object(idle, provider, document):
    def ground(reply, sentence, earlier):
        assert list(earlier) == ["entities", "kriya", "karaka"]
        yield from find_occurrences(reply.text, sentence) or ["It is not there."]

    fourth = Phase("direction", Prompt("direction", 1, "Which word says where to?", Direction), ground)
    object.__setattr__(idle.services, "phases", (*idle.services.phases, fourth))
    provider.usual = lambda request: (
        {"text": "into"} if parse_request(request)[0] == "Direction" else faithful_reply(request)
    )
    await built(idle, document)
    data = await idle.ask(
        "{ events { nodes { analysis { verified results { name status findings { text } } } } } }"
    )
    ((analysis,),) = (each.values() for each in data["events"]["nodes"])
    assert analysis["results"][3] == {
        "name": "direction",
        "status": "COMPLETE",
        "findings": [{"text": "into"}],
    }
    assert (analysis["verified"], len(provider.requests)) == (True, 12)


@pytest.mark.slow
async def test_after_kill_9_no_finished_call_is_made_again(idle, provider, deployment, tmp_path):
    async def has_recorded(count):
        return await models.ModelRequest.filter(status="ANSWERED").count() >= count

    document = (await idle.worked_through({"a": f"{SENTENCE} The cam turns the pin.".encode()}))["a"]
    model = {
        "graph_model": provider.model.name,
        "model_url": provider.model.url,
        "model_key": provider.model.key,
    }
    command = Command(tmp_path, lease_seconds=2, **deployment, **model)
    for count in (4, 11):
        with command.started("graph", "a"):
            await eventually(lambda: has_recorded(count))  # noqa: B023
    said = (await asyncio.to_thread(command, "graph", "a", "--output", "a.graphml")).stdout
    assert "COMPLETE: 2 sentences analysed, none failed" in said
    cut_off = await models.ModelRequest.filter(status="SENT").count()
    assert (await models.ModelRequest.filter(status="ANSWERED").count(), cut_off <= 2) == (18, True)
    assert 18 <= len(provider.requests) <= 18 + cut_off
    assert [len(each["events"]) for each in await sentences_of(idle, document)] == [1, 1]
    assert ("valve 104" in (tmp_path / "a.graphml").read_text(), await idle.faults()) == (True, [])

"""Stepping by hand, whole-document runs, and the limit that they share."""

import asyncio
import re
from datetime import timedelta

import pytest

from actors.access import tokens
from actors.runtime import stalls
from domain.access.roles import Role
from domain.work import Queue
from storage import models
from tests.support import files
from tests.support.graphs import SENTENCE, entities, mutate, parse_request, sentences_of

TEXT = f"{SENTENCE} The cam does not push the valve 104. {SENTENCE}".encode()
DISAGREEING = [entities("The spring 12", "a piston"), entities("The spring 12"), "{"]


async def by_hand(idle, document):
    """Does whatever the API says is next, and returns what that was."""
    done = []
    payload = await mutate(idle, "startGraph", document)
    while payload["run"]["status"] == "IN_PROGRESS":
        if not (moves := payload["next"]):
            await idle.work_by_hand()
            moves = (
                await idle.field(payload["analysis"], "Analysis", "next { action phase number variationId }")
            )["next"]
        move = moves[0]
        name = re.sub("_(.)", lambda found: found[1].upper(), move["action"].lower())
        subject = (
            document
            if name == "nextSentence"
            else {"id": move["variationId"] or payload["analysis"]["sentence"]["id"]}
        )
        arguments = {"number": move["number"]} if name == "generateVariation" else {}
        if name in ("startPhase", "generateVariation", "checkConsensus", "runScorer", "completePhase"):
            arguments["phase"] = f'"{move["phase"]}"'
        payload = await mutate(idle, name, subject, **arguments)
        assert (payload["errors"], len(payload["traceId"])) == ([], 32)
        done.append(name)
    return done


@pytest.mark.both_deployments
@pytest.mark.slow
async def test_stepping_by_hand_and_a_whole_run_give_the_same_graph(idle, provider):
    graphs = []
    for corpus in ("stepped", "whole"):
        await idle.submit({"a": TEXT}, corpus=corpus)
        await idle.work_by_hand()
        document, provider.script = (await idle.documents(corpus))["a"], list(DISAGREEING)
        if corpus == "stepped":
            assert len(set(await by_hand(idle, document))) == 9, "every control point"
        else:
            await mutate(idle, "buildGraph", document)
            await idle.work_by_hand()
        graphs.append(
            (
                await sentences_of(idle, document),
                await models.ModelRequest.filter(corpus__name=corpus).count(),
            )
        )
        assert await idle.faults(corpus) == []
    assert graphs[0] == graphs[1]
    sentences, calls = graphs[0]
    assert ([each["graphStatus"] for each in sentences], calls) == (["COMPLETE"] * 3, 9 + 6 + 9)
    assert [event["negated"] for each in sentences for event in each["events"]] == [False, True, False]


async def test_a_step_out_of_turn_says_what_is_allowed(idle, document):
    async def refused(name, subject, **arguments):
        (error,) = (await mutate(idle, name, subject, **arguments))["errors"]
        return error["code"], error["message"]

    assert "Use startGraph" in (await refused("nextSentence", document))[1]
    first, second = [(await mutate(idle, "startGraph", document))["run"] for _ in range(2)]
    assert first == second
    sentence = (await mutate(idle, "nextSentence", document))["analysis"]["sentence"]
    assert await refused("startPhase", sentence, phase='"kriya"') == (
        "CONFLICT",
        "The sentence is in the phase entities, not kriya.",
    )
    assert await refused("startPhase", sentence, phase='"verbs"') == (
        "INVALID",
        "The phases are entities, kriya, karaka.",
    )
    await mutate(idle, "startPhase", sentence, phase='"entities"')
    assert (
        "Allowed: GENERATE_VARIATION 1."
        in (await refused("generateVariation", sentence, phase='"entities"', number=2))[1]
    )
    variation = (await mutate(idle, "generateVariation", sentence, phase='"entities"', number=1))["variation"]
    assert (
        "until the generator"
        in (await refused("generateVariation", sentence, phase='"entities"', number=2))[1]
    )
    await idle.work_by_hand()
    for name, subject in (
        ("refineVariation", variation),
        ("nextPhase", sentence),
        ("completeSentence", sentence),
    ):
        assert "Allowed: GENERATE_VARIATION 2." in (await refused(name, subject))[1]
    assert (await refused("buildGraph", {"id": "nothing"}))[0] == "NOT_FOUND"


@pytest.mark.both_deployments
async def test_the_limit_holds_across_corpora_and_a_sentence_that_is_left_gives_up_its_slot(idle):
    documents = []
    for corpus in "abcd":
        await idle.submit({"a": SENTENCE.encode()}, corpus=corpus)
        await idle.work_by_hand()
        documents.append((await idle.documents(corpus))["a"])
        await mutate(idle, "startGraph", documents[-1])
    taken = await asyncio.gather(*(mutate(idle, "nextSentence", each) for each in documents))
    assert sorted(each["waiting"] for each in taken) == [False, True, True, True]
    left, other = (
        next(at for at, each in enumerate(taken) if each["waiting"] is waits) for waits in (False, True)
    )

    idle.clock.ahead = timedelta(minutes=11)
    assert not (await mutate(idle, "nextSentence", documents[other]))["waiting"]
    sentence = taken[left]["analysis"]["sentence"]
    assert (
        "its slot is taken"
        in (await mutate(idle, "startPhase", sentence, phase='"entities"'))["errors"][0]["message"]
    )
    await idle.ask("mutation { configureGraph(settings: {maxConcurrentSentences: 2}) { errors { code } } }")
    assert (await mutate(idle, "startPhase", sentence, phase='"entities"'))["errors"] == []


async def test_the_settings_are_checked_audited_and_obeyed(idle, provider, document):
    async def configure(settings, token="the-admin-token"):
        query = f"mutation {{ configureGraph(settings: {settings}) {{ errors {{ code }} }} }}"
        return [each["code"] for each in (await idle.ask(query, token))["configureGraph"]["errors"]]

    manager = await tokens.create("manager", {"default": Role.MANAGER})
    assert await configure("{variationsPerPhase: 2}", manager) == ["FORBIDDEN"]
    assert await configure("{variationsPerPhase: 2, fidelityScoreThreshold: 80}") == ["INVALID"]
    assert await configure("{variationsPerPhase: 2}") == []
    event = await models.AuditEvent.get(action="GRAPH_CONFIGURED")
    assert (event.actor, *(event.detail[when]["variations_per_phase"] for when in ("before", "after"))) == (
        "admin",
        3,
        2,
    )
    await mutate(idle, "buildGraph", document)
    await idle.work_by_hand()
    assert len(provider.requests) == 6


async def test_a_run_is_estimated_limited_to_pages_and_pauses_at_the_budget(idle, provider):
    provider.usual = lambda request: {"entities": [], "kriyas": [], "roles": []}
    document = (await idle.worked_through({"a": files.pdf("valve", "cam", "lever", sentences=2)}))["a"]
    estimate = """query($id: ID!, $page: Int) { graphEstimate(id: $id, firstPage: $page, lastPage: $page) {
      sentences reusable fewestCalls tokens costUsd } }"""
    whole, one = [
        (await idle.ask(estimate, id=document["id"], page=page))["graphEstimate"] for page in (None, 2)
    ]
    assert (list(whole.values())[:3], list(one.values())[:3]) == ([6, 0, 54], [2, 0, 18])
    assert 0 < one["costUsd"] < whole["costUsd"] < 1
    assert (await idle.error(estimate, id=document["id"], page=4)) == (
        "INVALID",
        "Give pages from 1 to 3, in order.",
    )

    await idle.ask("mutation { configureCorpus(budgetTokens: 4400) { errors { code } } }")
    run = (await mutate(idle, "buildGraph", document, firstPage=2, lastPage=2))["run"]
    await idle.work_by_hand()
    paused = await idle.field(run, "GraphRun", "status waitingFor")
    assert (paused["status"], "budget" in paused["waitingFor"], len(provider.requests)) == ("PAUSED", True, 4)
    assert (await idle.documents())["a"]["settled"]
    corpus = await models.Corpus.get()
    workers = [models.WorkerRecord(queues=list(Queue), draining=False)]
    assert "budget" in " ".join(await stalls.find_stalls(corpus, workers, idle.clock()))
    await idle.ask("mutation { configureCorpus(budgetTokens: null) { errors { code } } }")
    assert await stalls.find_stalls(corpus, workers, idle.clock()) == []
    await idle.work_by_hand()
    statuses = [each["graphStatus"] for each in await sentences_of(idle, document)]
    assert (statuses, len(provider.requests)) == (["PENDING"] * 2 + ["COMPLETE"] * 2 + ["PENDING"] * 2, 18)


async def test_a_run_is_paused_resumed_and_cancelled_and_all_four_levels_are_followed(idle, provider):
    document = (await idle.worked_through({"a": TEXT}))["a"]
    run = (await mutate(idle, "buildGraph", document))["run"]
    async with idle.subscribe(
        f'subscription {{ graph(id: "{document["id"]}") {{ __typename nodeStatus }} }}'
    ) as socket:
        assert await socket.next() == {"__typename": "GraphRun", "nodeStatus": "IN_PROGRESS"}
        await idle.work_by_hand(3)
        await idle.do("pauseGraph", run)
        await idle.work_by_hand()
        assert len(provider.requests) == 1, "the call that was queued is not made"
        await idle.do("resumeGraph", run)
        await idle.work_by_hand(until=lambda: models.Analysis.exists(state="COMPLETE"))
        await idle.do("cancel", run)
        seen = await socket.until(lambda each: each["nodeStatus"] == "CANCELLED")
    assert {each["__typename"] for each in seen} == {"GraphRun", "Analysis", "Phase", "Variation"}
    await idle.work_by_hand()
    assert [(each["graphStatus"], len(each["events"])) for each in await sentences_of(idle, document)] == [
        *(("COMPLETE", 1), ("FAILED", 0), ("COMPLETE", 1))
    ], "the third has the words of the first"
    assert (len(provider.requests), await idle.faults()) == (9, [])


async def test_with_no_generator_the_error_says_how_to_get_one(idle, document):
    object.__setattr__(idle.services.parser, "model", "no_such_model")
    await idle.ask("mutation { configureCorpus(outsideModels: false) { errors { code } } }")
    messages = [
        (await mutate(idle, "buildGraph", document, **which))["errors"][0]["message"]
        for which in ({}, {"generator": "LLM"}, {"generator": "PARSER"})
    ]
    assert ("LEADLINE_GRAPH_MODEL" in messages[0], "extra `parser`" in messages[0]) == (True, True)
    assert ("forbids outside models" in messages[1], "extra `parser`" in messages[2]) == (True, True)


@pytest.mark.slow
async def test_two_runs_take_turns(idle, provider):
    texts = {
        name: " ".join(f"The {name} {n} turns the pin." for n in (1, 2)).encode() for name in ("cam", "rod")
    }
    for document in (await idle.worked_through(texts)).values():
        await mutate(idle, "buildGraph", document)
    for _ in range(4):
        await idle.work_by_hand()
        idle.clock.ahead += timedelta(seconds=6)
    sentences = [parse_request(request)[1]["sentence"][4:9] for request in provider.requests]
    assert list(dict.fromkeys(sentences)) == ["cam 1", "rod 1", "cam 2", "rod 2"]

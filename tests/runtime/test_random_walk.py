"""Random ingests, decisions, acts and restarts through the API, with the promises checked after each."""

import asyncio
import os
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from storage import models
from storage.database import wall
from tests.support.files import drawing, web_page
from tests.support.harness import open_leadline

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "4"))
PICTURES = [drawing(1), drawing(1), drawing(1, 1), drawing(1, 2), drawing(2)]
WEIGHTS = {"CRITICAL": 2, "DECORATIVE": 0.1}
MUTATIONS = {
    "IGNORE": ("ignoreImage", {}),
    "RESTORE": ("restoreImage", {}),
    "RECLASSIFY": ("reclassifyImage", {"type": "CRITICAL"}),
    "UNLINK": ("unlinkImage", {}),
    "PROMOTE": ("promoteImage", {}),
    "EDIT": ("editDescription", {"text": '"Some lozenges."'}),
    "FORCE_READY": ("forceReady", {}),
    "RETRY": ("retry", {}),
    "CANCEL": ("cancel", {}),
    "REPROCESS": ("reprocess", {}),
    "EXTEND": ("extendReprocessing", {}),
    "ABORT": ("abortReprocessing", {}),
    "PURGE": ("purge", {}),
}
WORLD = """{ documents { nodes {
  id filename state settled completion stateReason chunkCount actions override { by }
  tasks(filter: {priorities: [CRITICAL, STANDARD, LOW]}) { nodes {
    id type allowedDecisions image { id } candidate { diagram { id } } } }
  images { nodes { id state diagramType waitingFor actions diagram {
    id retiredAt canonical { state archived diagram { id } } description { id state actions } } } } } } }"""
TRAIL = """query($after: String) { transitions(first: 500, after: $after) { pageInfo { endCursor }
  nodes { entityId entityKind fromState toState trigger } } }"""
TABLES = "{ stateMachines { entityKind start moves { fromState toState triggers } } }"
chances = st.integers(0, 10**6)


class Anything(RuleBasedStateMachine):
    def __init__(self, cpu):
        super().__init__()
        self.cpu, self.loop, self.stack = cpu, asyncio.Runner(), AsyncExitStack()
        self.folder = tempfile.TemporaryDirectory()
        self.run, self.sent, self.cursor, self.states = self.loop.run, 0, None, {}
        self.run(self.open())
        machines = self.run(self.leadline.ask(TABLES))["stateMachines"]
        self.allowed = {(each["entityKind"], None, each["start"]): None for each in machines} | {
            (each["entityKind"], move["fromState"], move["toState"]): move["triggers"]
            for each in machines
            for move in each["moves"]
        }

    async def open(self):
        self.stack.enter_context(wall.lifted())
        self.leadline = await self.stack.enter_async_context(open_leadline(Path(self.folder.name), self.cpu))

    def teardown(self):
        try:
            self.work(10**6)
            self.promises_hold()
            assert all(document["settled"] for document in self.documents)
        finally:
            self.run(self.stack.aclose())
            self.loop.close()
            self.folder.cleanup()

    @initialize()
    def a_family(self):
        for pictures in ([0, 4], [1, 2]):
            self.ingest(pictures)
        self.work(10**6)

    @rule(chance=chances, then=st.sampled_from([0, 3, 10**6]))
    def regroup(self, chance, then):
        self.take(["PROMOTE", "UNLINK", "IGNORE"], chance, then)

    @rule(pictures=st.lists(st.integers(0, len(PICTURES) - 1), min_size=1, max_size=2))
    def ingest(self, pictures):
        self.sent += 1
        topic = f"topic{self.sent}"
        self.run(self.leadline.submit({topic: web_page(topic, *(PICTURES[at] for at in pictures))}))

    @rule(steps=st.sampled_from([1, 3, 6, 12, 10**6]))
    def work(self, steps):
        self.run(self.leadline.work_by_hand(steps))
        assert not self.run(self.failures())

    async def failures(self):
        return await models.Work.filter(failures__gt=0).values("step", "waiting_for")

    @rule(chance=chances, then=st.sampled_from([0, 0, 4, 10**6]))
    def act(self, chance, then):
        self.take([action for action in MUTATIONS if action != "PURGE" or chance % 5 == 0], chance, then)

    @rule(chance=chances, then=st.sampled_from([0, 2, 5, 9]))
    def reprocess_or_abort(self, chance, then):
        self.take(["REPROCESS", "ABORT", "RETRY"], chance, then)

    def take(self, actions, chance, then):
        """Whatever the API offers must succeed, but for one refusal that it cannot foresee cheaply."""
        offers = {
            action: [each for each in self.entities() if action in each["actions"]] for action in actions
        }
        if offered := [action for action in actions if offers[action]]:
            action = offered[chance % len(offered)]
            mutation, arguments = MUTATIONS[action]
            entity = offers[action][chance // 100 % len(offers[action])]
            errors = self.run(self.leadline.act(mutation, entity, **arguments))["errors"]
            assert all("One of its figures is being reprocessed" in each["message"] for each in errors), (
                errors
            )
            self.work(then)

    def entities(self):
        images = [image for document in self.documents for image in document["images"]["nodes"]]
        descriptions = [image["diagram"]["description"] for image in images if image["diagram"]]
        return [*self.documents, *images, *filter(None, descriptions)]

    @rule(chance=chances)
    def decide(self, chance):
        tasks = [task for document in self.documents for task in document["tasks"]["nodes"]]
        if answers := [(task, decision) for task in tasks for decision in task["allowedDecisions"]]:
            task, decision = answers[chance % len(answers)]
            text = "A gearbox." if decision == "CORRECT" else None
            assert (
                self.run(self.leadline.resolve(task, decision, rationale="I looked.", text=text))["errors"]
                == []
            )

    @rule()
    def restart(self):
        self.run(self.stack.aclose())
        self.run(self.open())

    @invariant()
    def promises_hold(self):
        self.documents = self.run(self.leadline.ask(WORLD))["documents"]["nodes"]
        self.every_transition_is_in_the_table_and_the_audit()
        for document in self.documents:
            self.every_duplicate_has_a_canonical(document)
            self.search_returns_what_is_eligible(document)
            if document["settled"] and document["state"] != "FAILED":
                self.completion_agrees(document)
                self.nothing_is_stuck_unexplained(document)
        self.run(self.every_description_is_of_a_drawing_that_its_diagram_shows())
        assert self.run(self.leadline.faults()) == []

    async def every_description_is_of_a_drawing_that_its_diagram_shows(self):
        for diagram in await models.Diagram.filter(retired_at=None, description_id__isnull=False):
            description = await models.Description.get(id=diagram.description_id)
            source = await models.Image.get(id=description.image_id)
            assert await models.Image.exists(diagram_id=diagram.id, pixel_hash=source.pixel_hash)

    def every_transition_is_in_the_table_and_the_audit(self):
        while (trail := self.run(self.leadline.ask(TRAIL, after=self.cursor))["transitions"])["nodes"]:
            self.cursor = trail["pageInfo"]["endCursor"]
            for move in trail["nodes"]:
                triggers = self.allowed[move["entityKind"], move["fromState"], move["toState"]]
                assert triggers is None or move["trigger"] in triggers
                assert self.states.get(move["entityId"]) == move["fromState"]
                self.states[move["entityId"]] = move["toState"]
        assert all(self.states[each["id"]] == each["state"] for each in self.entities())

    def every_duplicate_has_a_canonical(self, document):
        for image in document["images"]["nodes"]:
            if diagram := image["diagram"]:
                assert (diagram["retiredAt"], diagram["canonical"]["archived"]) == (None, False)
                assert diagram["canonical"]["diagram"] == {"id": diagram["id"]}
                assert diagram["canonical"]["state"] not in ("DUPLICATE_LINKED", "IGNORED", "BLOCKED")
            else:
                assert image["state"] not in ("READY", "DUPLICATE_LINKED")
        asked = (task for task in document["tasks"]["nodes"] if task["type"] == "APPROVE_DUPLICATE")
        assert all(task["candidate"]["diagram"] for task in asked)

    def search_returns_what_is_eligible(self, document):
        """Never more, and once the document has settled, no less."""
        shown = {
            image["id"]: image["diagram"]["id"]
            for image in document["images"]["nodes"]
            if image["state"] in ("READY", "DUPLICATE_LINKED", "FAILED") and is_described(image)
        }
        withdrawn = document["state"] == "REPROCESSING"
        hits = self.run(self.leadline.search(document["filename"]))
        found = (
            {shown[hit["image"]["id"]] for hit in hits if hit["image"]},
            sum(not hit["image"] for hit in hits),
        )
        eligible = (set(), 0) if withdrawn else (set(shown.values()), document["chunkCount"] or 0)
        assert (
            found == eligible if document["settled"] else found[0] <= eligible[0] and found[1] <= eligible[1]
        )

    def completion_agrees(self, document):
        images = [
            (WEIGHTS.get(each["diagramType"], 1), is_complete(each)) for each in document["images"]["nodes"]
        ]
        share = sum(weight for weight, complete in images if complete) / sum(weight for weight, _ in images)
        assert abs(document["completion"] - share) < 1e-9
        assert (document["state"] == "READY") == (share == 1 or bool(document["override"]))

    def nothing_is_stuck_unexplained(self, document):
        asked = {task["image"]["id"] for task in document["tasks"]["nodes"]}
        assert document["stateReason"]
        for image in document["images"]["nodes"]:
            is_explained = image["id"] in asked or image["waitingFor"] or image["state"] == "FAILED"
            canonical = image["diagram"] and image["diagram"]["canonical"]["state"]
            assert is_complete(image) or is_explained or canonical in ("NEEDS_HITL", "FAILED")


def is_described(image):
    return bool(image["diagram"] and image["diagram"]["description"])


def is_complete(image):
    return image["state"] == "IGNORED" or (
        image["state"] in ("READY", "DUPLICATE_LINKED") and is_described(image)
    )


@pytest.mark.slow
def test_the_promises_hold_whatever_people_do(cpu):
    limits = settings(
        max_examples=ROUNDS,
        stateful_step_count=25,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Anything(cpu), settings=limits)

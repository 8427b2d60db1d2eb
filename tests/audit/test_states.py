import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.audit.events import Trigger
from domain.documents.states import DOCUMENT, DocumentState
from domain.errors import ErrorCode, Refusal
from domain.figures.states import IMAGE, ImageState
from domain.machines import MACHINES


def reachable(machine, start, triggers):
    found, frontier = {start}, [start]
    for state in frontier:
        new = {target for trigger in triggers for target in machine.targets(state, trigger)} - found
        found |= new
        frontier += new
    return found


@pytest.mark.parametrize("machine", MACHINES, ids=lambda machine: machine.subject)
def test_every_state_can_be_reached(machine):
    stored = set(type(machine.start)) - {"NOT_STARTED"}  # That one is said of what has no row yet.
    assert reachable(machine, machine.start, Trigger) == stored


@given(st.data())
def test_a_move_is_refused_exactly_when_the_table_lacks_it(data):
    machine = data.draw(st.sampled_from(MACHINES))
    source, target = (data.draw(st.sampled_from(type(machine.start))) for _ in range(2))
    trigger = data.draw(st.sampled_from(Trigger))
    if target in machine.targets(source, trigger):
        machine.check(source, target, trigger)
        assert source != target
    else:
        with pytest.raises(Refusal, match=f"is {source} and cannot become {target}") as refusal:
            machine.check(source, target, trigger)
        assert refusal.value.code is ErrorCode.CONFLICT


@given(st.lists(st.integers(min_value=0), max_size=30))
def test_no_document_is_ready_by_itself_without_passing_every_stage(choices):
    path = [DOCUMENT.start]
    for choice in choices:
        if targets := DOCUMENT.targets(path[-1], Trigger.AUTOMATIC):
            path.append(targets[choice % len(targets)])
    if DocumentState.READY in path:
        assert path[:4] == ["INGESTED", "NORMALIZED", "TEXT_EXTRACTED", "IMAGES_EXTRACTED"]
    assert DocumentState.REPROCESSING not in path


@pytest.mark.parametrize("machine", [DOCUMENT, IMAGE], ids=lambda machine: machine.subject)
def test_anything_can_fail_and_only_an_administrator_leads_out(machine):
    states = type(machine.start)
    assert all(
        machine.allows(state, states.FAILED, Trigger.AUTOMATIC) for state in set(states) - {states.FAILED}
    )
    assert states.REPROCESSING not in machine.targets(states.FAILED, Trigger.MANUAL)
    assert reachable(machine, states.FAILED, [Trigger.AUTOMATIC]) <= {states.FAILED, ImageState.IGNORED}


@pytest.mark.parametrize("trigger", Trigger)
def test_reprocessing_never_returns_to_the_start(trigger):
    assert not DOCUMENT.allows(DocumentState.REPROCESSING, DocumentState.INGESTED, trigger)


def test_only_a_person_links_a_blocked_image():
    allowed = {
        each for each in Trigger if IMAGE.allows(ImageState.BLOCKED, ImageState.DUPLICATE_LINKED, each)
    }
    assert allowed == {Trigger.HITL, Trigger.MANUAL}

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.completion import ImageProgress, completion, decide_outcome
from domain.documents.states import OUTCOME_STATES, DocumentState
from domain.figures.images import DiagramType as Type
from domain.figures.states import ImageState as State

DONE, WORKING, ASKING, FAILED = (
    ImageProgress(each) for each in (State.READY, State.HASHED, State.BLOCKED, State.FAILED)
)
standings = st.builds(ImageProgress, st.sampled_from(State), st.sampled_from([None, *Type]), st.booleans())
documents = st.lists(standings | st.just(DONE), max_size=30)


def test_images_count_by_their_weights():
    images = [
        ImageProgress(State.READY, Type.CRITICAL),
        ImageProgress(State.IGNORED, Type.DECORATIVE),
        WORKING,
    ]
    assert completion([*images, ImageProgress(State.HASHED, Type.SUPPORTING)]) == Fraction(21, 41)


def test_a_duplicate_is_complete_only_once_its_diagram_is_described():
    assert completion([ImageProgress(State.DUPLICATE_LINKED, described=False)]) == 0
    assert completion([ImageProgress(State.DUPLICATE_LINKED, described=True)]) == 1


@pytest.mark.parametrize(
    ("images", "facts", "state"),
    [
        ([], {}, "READY"),
        ([ASKING], {"overridden": True, "unread_pages": 1}, "READY"),
        ([], {"unread_pages": 1}, "BLOCKED"),
        ([DONE] * 50 + [ImageProgress(State.NEEDS_HITL, Type.CRITICAL)], {}, "BLOCKED"),
        ([DONE] * 50 + [ImageProgress(State.FAILED, Type.CRITICAL), WORKING], {}, "BLOCKED"),
        ([DONE] * 50 + [ImageProgress(State.HASHED, Type.CRITICAL)], {}, "IMAGES_EXTRACTED"),
        ([DONE] * 9 + [WORKING], {}, "READY"),
        ([DONE] * 9 + [FAILED], {}, "READY"),
        ([DONE] * 50 + [ASKING], {}, "PARTIALLY_PROCESSED"),
        ([DONE] * 8 + [WORKING], {}, "PARTIALLY_PROCESSED"),
        ([DONE] * 7 + [ASKING] * 3, {}, "PARTIALLY_PROCESSED"),
        ([DONE] * 2 + [ASKING], {}, "BLOCKED"),
        ([DONE] * 2 + [WORKING], {}, "IMAGES_EXTRACTED"),
        ([DONE] * 2 + [WORKING], {"overdue": True}, "BLOCKED"),
        ([ImageProgress(State.DUPLICATE_LINKED)], {}, "IMAGES_EXTRACTED"),
    ],
)
def test_the_first_rule_that_holds_decides(images, facts, state):
    assert decide_outcome(images, **facts).state == state


def test_the_reason_counts_the_images():
    reason = decide_outcome([DONE, WORKING, ASKING, FAILED]).reason
    assert reason == "Images: 1 of 4 complete, 1 in progress, 1 waiting for a person, 1 failed."


@given(documents, standings)
def test_finishing_an_image_never_lowers_completion(images, image):
    assert (
        0
        <= completion([*images, image])
        <= completion([*images, ImageProgress(State.READY, image.type)])
        <= 1
    )


@given(documents, st.integers(0, 1), st.booleans())
def test_ready_keeps_its_guarantees(images, unread_pages, overdue):
    state = decide_outcome(images, unread_pages=unread_pages, overdue=overdue).state
    guaranteed = (
        not unread_pages
        and completion(images) >= Fraction(9, 10)
        and all(image.complete for image in images if image.type is Type.CRITICAL)
        and all(image.state is not State.BLOCKED for image in images)
    )
    assert state in OUTCOME_STATES
    assert (state is DocumentState.READY) == guaranteed


@given(documents, st.booleans())
def test_a_document_is_left_in_progress_only_while_something_progresses(images, overdue):
    if decide_outcome(images, overdue=overdue).state is DocumentState.IMAGES_EXTRACTED:
        assert not overdue
        assert any(image.in_flight for image in images)

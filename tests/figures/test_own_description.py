"""A figure never ends with the description of a drawing that is not its own."""

import io

import pytest
from PIL import Image

from tests.support.files import drawing, png, web_page

GEARBOX = '"A gearbox."'


@pytest.fixture
async def pair(idle, saved_stores):
    """A figure, and a near-duplicate that a person has approved. Each caption is in one document only."""
    return await saved_stores.fill(idle, build_pair)


async def build_pair(idle):
    pages = {
        "valve": web_page("valve", drawing(1), caption="FIG. 1 A valve"),
        "pin": web_page("pin", drawing(1, 1), caption="FIG. 1 A pin"),
    }
    documents = await idle.worked_through(pages)
    await idle.resolve(documents["pin"]["tasks"][0], "APPROVE")
    return [each["images"][0] for each in (await idle.worked_through()).values()]


async def described(leadline):
    """The state of each document's figure, and the first line of its description."""
    found = {}
    for name, document in (await leadline.worked_through()).items():
        (image,) = document["images"]
        text = image["diagram"] and image["diagram"]["description"]["text"].splitlines()[0]
        found[name] = (image["state"], text)
    return found


VALVE, PIN = ("READY", "FIG. 1 A valve"), ("READY", "FIG. 1 A pin")


@pytest.mark.both_deployments
async def test_a_promoted_near_duplicate_is_described_again_when_the_other_is_unlinked(idle, pair):
    valve, pin = pair
    await idle.do("promoteImage", pin)
    await idle.do("unlinkImage", valve)
    assert await idle.field(pin, "Image", "state diagram { description { id } }") == {
        "state": "NEEDS_INTERPRETATION",
        "diagram": {"description": None},
    }
    assert await described(idle) == {"valve": VALVE, "pin": PIN}


async def test_an_heir_that_differs_is_described_again(idle, pair):
    await idle.do("ignoreImage", pair[0])
    assert await described(idle) == {"valve": ("IGNORED", None), "pin": PIN}


async def test_a_description_goes_when_its_drawing_is_ignored_as_a_duplicate(idle, pair):
    valve, pin = pair
    await idle.do("promoteImage", pin)
    await idle.do("reprocess", valve["diagram"]["description"])
    await idle.do("ignoreImage", valve)
    assert await described(idle) == {"valve": ("IGNORED", None), "pin": PIN}


async def test_a_description_made_again_from_the_near_duplicate_leaves_with_it(idle, pair):
    valve, pin = pair
    await idle.do("promoteImage", pin)
    await idle.do("reprocess", valve["diagram"]["description"])
    await idle.work_by_hand()
    await idle.do("promoteImage", valve)
    await idle.do("unlinkImage", pin)
    assert await described(idle) == {"valve": VALVE, "pin": PIN}


async def test_what_a_person_wrote_follows_its_drawing(idle, pair):
    valve, pin = pair
    await idle.do("editDescription", valve["diagram"]["description"], text=GEARBOX)
    await idle.do("promoteImage", pin)
    await idle.do("unlinkImage", valve)
    assert await described(idle) == {"valve": ("READY", "A gearbox."), "pin": PIN}


async def test_an_edit_made_while_the_other_was_canonical_stays_with_neither(idle, pair):
    valve, pin = pair
    await idle.do("promoteImage", pin)
    await idle.do("editDescription", valve["diagram"]["description"], text=GEARBOX)
    await idle.do("promoteImage", valve)
    await idle.do("unlinkImage", pin)
    assert await described(idle) == {"valve": VALVE, "pin": PIN}


@pytest.mark.parametrize("leaves", ["ignoreImage", "unlinkImage"])
@pytest.mark.slow
async def test_a_rescan_keeps_the_description_of_its_drawing(idle, pair, leaves):
    valve, pin = pair
    larger = png(Image.open(io.BytesIO(drawing(1))).resize((400, 300), Image.Resampling.LANCZOS))
    await idle.worked_through({"rescan": web_page("cam", larger, caption="FIG. 1 A cam")})
    await idle.do("promoteImage", pin)
    await idle.do(leaves, valve)
    found = await described(idle)
    assert found["rescan"] == ("DUPLICATE_LINKED", VALVE[1])
    assert found["pin"] == (PIN if leaves == "unlinkImage" else VALVE)

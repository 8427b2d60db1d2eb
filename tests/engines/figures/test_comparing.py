import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from benchmarks.recognition_copies import rescan
from domain.documents.content import Box
from domain.figures.comparison import MIN_LINK_SIMILARITY, MIN_REVIEW_SIMILARITY
from engines.figures import Specimen, compare, overlay
from engines.figures.comparing.overlay import ONLY_FIRST, ONLY_OTHER

SIZE = (1200, 900)


def drawing(*, numeral="106", word="PUMP", label="FIG. 3", arrow=1, bolt=True, washer=False):
    image = Image.new("L", SIZE, 255)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(34)
    for box in ((80, 100, 420, 280), (760, 100, 1100, 280), (380, 480, 800, 680)):
        pen.rectangle(box, outline=0, width=3)
    pen.ellipse((900, 450, 1100, 650), outline=0, width=3)
    for line in ((420, 190, 760, 190), (250, 280, 380, 560), (800, 570, 900, 550), (590, 480, 640, 410)):
        pen.line(line, fill=0, width=3)
    tip = 590 + 170 * arrow
    pen.polygon([(tip, 190), (tip - 30 * arrow, 180), (tip - 30 * arrow, 200)], fill=0)
    if bolt:
        pen.rectangle((980, 530, 1020, 570), outline=0, width=3)
    if washer:
        pen.ellipse((130, 520, 165, 555), outline=0, width=3)
    writing = {(170, 170): "SENSOR", (850, 170): word, (470, 560): "CONTROLLER", (645, 375): numeral}
    for place, text in (writing | {(90, 50): "102", (1020, 50): "104"}).items():
        pen.text(place, text, fill=0, font=font)
    pen.text((500, 790), label, fill=0, font=ImageFont.load_default(52))
    return image


def photograph(lamp=(200, 40, 40)):
    grain = np.random.default_rng(1).integers(30, 220, (12, 16, 3), np.uint8)
    image = Image.fromarray(grain).resize((640, 480), Image.Resampling.BICUBIC)
    pen = ImageDraw.Draw(image)
    pen.rectangle((120, 140, 480, 380), fill=(20, 90, 50))
    pen.ellipse((400, 170, 430, 200), fill=lamp)
    return image.filter(ImageFilter.GaussianBlur(1))


def scanned(image, seed):
    return Image.fromarray(rescan(np.asarray(image), np.random.default_rng(seed)))


def recompressed(image):
    jpeg = io.BytesIO()
    image.resize((480, 360), Image.Resampling.LANCZOS).save(jpeg, "JPEG", quality=80)
    return Image.open(jpeg)


@pytest.fixture
def compared(saved):
    return lambda one, other: compare(Specimen(saved(one)), Specimen(saved(other)))


@pytest.mark.parametrize(("seed", "label"), [(1, "FIG. 3"), (2, "FIG. 3"), (3, "FIG. 12B"), (4, "")])
def test_a_rescan_links_under_any_label(compared, seed, label):
    found = compared(drawing(), scanned(drawing(label=label), seed))
    assert (found.similarity >= MIN_LINK_SIMILARITY, found.differences, found.medium) == (True, (), "INK")


@pytest.mark.parametrize("turns", [0, 1])
@pytest.mark.parametrize("stroke", [(450, 840, 490, 804), (645, 804, 685, 840)])
def test_a_stroke_that_is_taken_into_a_labels_box_is_still_a_difference(saved, stroke, turns):
    def marked(image):
        box = Box(0.37, 0.88, 0.58, 0.945) if turns == 0 else Box(0.88, 0.42, 0.945, 0.63)
        return Specimen(saved(image.rotate(90 * turns, expand=True)), (box,))

    ImageDraw.Draw(edited := drawing()).line(stroke, fill=0, width=3)
    assert (
        MIN_REVIEW_SIMILARITY <= compare(marked(drawing()), marked(edited)).similarity < MIN_LINK_SIMILARITY
    )
    assert compare(marked(drawing()), marked(drawing(label="FIG. 8"))).similarity >= MIN_LINK_SIMILARITY


@pytest.mark.parametrize(
    ("fill", "beside"),
    [(140, (0, 0, 0, 0)), (0, (691, 820, 692, 821)), (0, (500, 846, 690, 847))],
    ids=["grey", "with dust beyond it", "underlined"],
)
def test_a_stroke_in_a_labels_box_is_found_and_shown(saved, fill, beside):
    plain, edited = drawing(), drawing()
    ImageDraw.Draw(edited).line((645, 804, 685, 840), fill=fill, width=3)
    for image in (plain, edited):
        ImageDraw.Draw(image).rectangle(beside, fill=0)
    one, other = (Specimen(saved(each), (Box(0.37, 0.88, 0.58, 0.945),)) for each in (plain, edited))
    found = compare(one, other)
    assert MIN_REVIEW_SIMILARITY <= found.similarity < MIN_LINK_SIMILARITY
    red, _, blue = np.asarray(Image.open(io.BytesIO(overlay(one, other, found))), int)[810:835, 650:680].T
    assert (blue - red > 60).sum() > 40


@pytest.mark.parametrize(
    ("change", "place"),
    [
        ({"bolt": False}, (1000, 550)),
        ({"washer": True}, (147, 537)),
        ({"arrow": -1}, (745, 190)),
        ({"word": "DUMP"}, (860, 190)),
        ({"numeral": "108"}, (695, 395)),
    ],
    ids=str,
)
@pytest.mark.slow
def test_one_change_goes_to_a_person_who_is_shown_where(compared, change, place):
    x, y = place
    for copy in (drawing(**change), scanned(drawing(**change), 5)):
        found = compared(drawing(), copy)
        assert MIN_REVIEW_SIMILARITY <= found.similarity < MIN_LINK_SIMILARITY
        boxes = [np.multiply(each.box, SIZE * 2) for each in found.differences]
        assert any(x0 - 12 < x < x1 + 12 and y0 - 12 < y < y1 + 12 for x0, y0, x1, y1 in boxes)


def test_a_changed_numeral_is_quoted(compared):
    (difference,) = compared(drawing(), drawing(numeral="108")).differences
    assert (difference.text, difference.other_text) == ("106", "108")


def test_a_mirror_image_is_another_figure(compared):
    assert compared(drawing(), ImageOps.mirror(drawing())).similarity < MIN_REVIEW_SIMILARITY


def test_a_photograph_links_through_jpeg_but_not_with_a_lamp_of_another_colour(compared):
    same, changed = (
        compared(photograph(), recompressed(photograph(lamp))) for lamp in ((200, 40, 40), (40, 90, 200))
    )
    assert (same.medium, same.similarity >= MIN_LINK_SIMILARITY) == ("TONE", True)
    assert MIN_REVIEW_SIMILARITY <= changed.similarity < MIN_LINK_SIMILARITY
    box = changed.differences[0].box
    assert box.x0 < 415 / 640 < box.x1
    assert box.y0 < 185 / 480 < box.y1


@pytest.mark.slow
def test_the_overlay_colours_what_only_one_has(saved):
    one, other = Specimen(saved(drawing())), Specimen(saved(drawing(bolt=False, washer=True)))
    drawn = np.asarray(Image.open(io.BytesIO(overlay(one, other, compare(one, other)))), int)

    def where(colour):
        return np.argwhere(np.abs(drawn - colour).max(axis=2) < 30).mean(axis=0)[::-1]

    assert where(ONLY_FIRST) == pytest.approx((1000, 550), abs=15)
    assert where(ONLY_OTHER) == pytest.approx((147, 537), abs=15)


@pytest.mark.slow
def test_every_difference_is_listed(compared):
    dotted = drawing()
    places = [(60 + 75 * column, y) for column in range(15) for y in (330, 720)]
    for x, y in places:
        ImageDraw.Draw(dotted).ellipse((x, y, x + 16, y + 16), outline=0, width=3)
    assert len(compared(drawing(), dotted).differences) == len(places) == 30

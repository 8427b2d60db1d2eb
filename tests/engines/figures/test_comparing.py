import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from benchmarks.recognition_copies import photocopy, rescan
from domain.documents.content import Box, Line
from domain.figures.comparison import MIN_LINK_SIMILARITY, MIN_REVIEW_SIMILARITY
from engines.figures import Specimen, compare, overlay
from engines.figures.comparing.overlay import ONLY_FIRST, ONLY_OTHER
from engines.figures.comparing.shapes import Shape, classify_difference
from engines.figures.pixels import Rect

SIZE = (1200, 900)
LABEL_BOX = Box(0.37, 0.88, 0.58, 0.945)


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
        box = LABEL_BOX if turns == 0 else Box(0.88, 0.42, 0.945, 0.63)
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
    one, other = (Specimen(saved(each), (LABEL_BOX,)) for each in (plain, edited))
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


@pytest.mark.parametrize(
    ("tool", "points", "shape"),
    [
        ("line", (50, 50, 50, 38), Shape.TICK),
        ("ellipse", (45, 45, 55, 55), Shape.SWELLING),
        ("polygon", (58, 50, 42, 45, 42, 55), Shape.SWELLING),
        ("line", (52, 32, 49, 41), Shape.DASH),
        ("ellipse", (47, 43, 53, 49), Shape.BLEMISH),
    ],
    ids=["tick", "junction", "arrowhead", "prime", "dirt"],
)
@pytest.mark.parametrize("weight", [3, 5])
def test_a_small_mark_is_told_from_dirt_by_its_shape(tool, points, shape, weight):
    plain, marked = Image.new("L", (100, 100)), Image.new("L", (100, 100))
    ImageDraw.Draw(plain).line((0, 50, 100, 50), fill=255, width=3)
    ImageDraw.Draw(marked).line((0, 50, 100, 50), fill=255, width=3)
    getattr(ImageDraw.Draw(marked), tool)(points, fill=255, width=3)
    views = np.asarray(plain), np.asarray(marked.filter(ImageFilter.MaxFilter(3)) if weight == 5 else marked)
    region = Rect.around(np.asarray(marked) - views[0])
    assert classify_difference(region, *views) is classify_difference(region, *views[::-1]) is shape


def test_a_worn_photocopy_links_but_not_with_a_prime(compared):
    ImageDraw.Draw(primed := drawing()).line((712, 382, 709, 391), fill=0, width=3)
    same, changed = (
        compared(drawing(), Image.fromarray(photocopy(np.asarray(each), np.random.default_rng(1))))
        for each in (drawing(), primed)
    )
    assert same.similarity >= MIN_LINK_SIMILARITY > changed.similarity
    assert [each.box.x0 < 710 / 1200 < each.box.x1 for each in changed.differences] == [True]


@pytest.mark.parametrize(("written", "links"), [("VALVE 12", True), ("VALVE 13", False)])
def test_words_that_were_lettered_again_link_only_if_they_read_the_same(saved, written, links):
    def specimen(text, size, x):
        image = drawing(word="")
        pen, font = ImageDraw.Draw(image), ImageFont.load_default(size)
        pen.text((x, 170), text, fill=0, font=font)
        box = Rect(*pen.textbbox((x, 170), text, font)).grown(3).as_box(np.asarray(image))
        # Both were first read alike, so only the second reading can tell them apart.
        return Specimen(saved(image), (LABEL_BOX,), (Line("VALVE 12", box, 1.0),))

    found = compare(specimen("VALVE 12", 34, 850), specimen(written, 42, 820))
    assert (found.similarity >= MIN_LINK_SIMILARITY) is links


@pytest.mark.parametrize(("label", "links"), [("3", False), (None, False), ("31", True)])
def test_a_stroke_that_reads_as_a_digit_of_the_label_counts_unless_the_label_has_that_digit(
    saved, label, links
):
    plain = Specimen(saved(drawing()), (LABEL_BOX,), label="3")
    found = compare(plain, Specimen(saved(drawing(label="FIG. 31")), (LABEL_BOX,), label=label))
    assert (found.similarity >= MIN_LINK_SIMILARITY) is links


def test_only_the_letters_of_a_photographs_label_are_ignored(saved):
    def specimen(label, stripe=False):
        pen = ImageDraw.Draw(image := photograph())
        if stripe:
            pen.rectangle((140, 305, 160, 345), fill=(60, 90, 50))
        pen.text((180, 305), label, fill="white", font=ImageFont.load_default(32))
        return Specimen(saved(image), (Box(0.21, 0.63, 0.45, 0.73),))

    assert compare(specimen("FIG. 3"), specimen("FIG. 7")).similarity >= MIN_LINK_SIMILARITY
    assert compare(specimen("FIG. 3"), specimen("FIG. 3", stripe=True)).similarity < MIN_LINK_SIMILARITY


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

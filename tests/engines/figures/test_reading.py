import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from domain.errors import BadInput
from engines import figures
from engines.figures import Specimen, read_text
from engines.figures.shortlist import are_similar


def drawing(numeral="104"):
    image = Image.new("L", (900, 600), 255)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(36)
    pen.rectangle((60, 80, 420, 300), outline=0, width=4)
    pen.ellipse((540, 200, 820, 480), outline=0, width=4)
    pen.line((420, 190, 560, 270), fill=0, width=4)
    for place, text in (((120, 170), "CONTROLLER"), ((650, 320), numeral), ((380, 520), "FIG. 3")):
        pen.text(place, text, fill=0, font=font)
    return image


def fingerprint(path):
    return figures.fingerprint(Specimen(path))


def are_near(one, other):
    return are_similar(one.perceptual_hash, one.embedding, other.perceptual_hash, other.embedding)


def test_the_same_pixels_match_however_they_are_stored(saved):
    plain = fingerprint(saved(drawing()))
    assert (plain.width, plain.height, plain.medium) == (900, 600, "INK")
    assert fingerprint(saved(drawing().convert("RGBA"), compress_level=0)) == plain


def test_one_changed_numeral_is_near_but_not_identical(saved):
    one, other = fingerprint(saved(drawing("104"))), fingerprint(saved(drawing("106")))
    assert (one.pixel_hash == other.pixel_hash, are_near(one, other)) == (False, True)


@pytest.mark.parametrize("angle", [0, 90, 180, 270])
def test_margins_scale_and_a_turn_leave_a_picture_near(saved, angle):
    copy = ImageOps.expand(drawing().resize((600, 400)), (10, 200, 300, 40), 255).rotate(angle, expand=True)
    assert are_near(fingerprint(saved(drawing())), fingerprint(saved(copy)))


def test_another_drawing_is_not_near(saved):
    other = Image.new("L", (900, 600), 255)
    ImageDraw.Draw(other).polygon([(80, 520), (450, 60), (820, 520)], outline=0, width=4)
    assert not are_near(fingerprint(saved(drawing())), fingerprint(saved(other)))


def test_ink_on_a_transparent_ground_is_seen(saved):
    clear = Image.new("RGBA", (900, 600), "black")
    clear.putalpha(ImageOps.invert(drawing()))
    assert fingerprint(saved(clear)) == fingerprint(saved(drawing()))


@pytest.mark.parametrize(("size", "cause"), [((300, 200), "blank"), ((9000, 9000), "more than 50,000,000")])
def test_blank_and_huge_pictures_are_refused(saved, size, cause):
    with pytest.raises(BadInput, match=cause):
        fingerprint(saved(Image.new("1", size, 1)))


def test_a_corrupt_picture_is_refused(saved):
    path = saved(drawing())
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(BadInput, match="corrupt"):
        fingerprint(path)


@pytest.mark.parametrize(
    ("angle", "centre"), [(0, (0.755, 0.57)), (90, (0.57, 0.245)), (180, (0.245, 0.43)), (270, (0.43, 0.755))]
)
def test_labels_are_read_whichever_way_up(saved, angle, centre):
    lines = read_text(saved(drawing().rotate(angle, expand=True)))
    assert [line.text.replace(" ", "") for line in lines] == ["CONTROLLER", "104", "FIG.3"]
    x0, y0, x1, y1 = lines[1].box
    assert ((x0 + x1) / 2, (y0 + y1) / 2) == pytest.approx(centre, abs=0.02)


def test_a_picture_without_writing_has_no_text(saved):
    assert read_text(saved(Image.linear_gradient("L"))) == []

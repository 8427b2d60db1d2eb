"""The offsets and captions of pictures in DOCX and HTML files."""

import base64

import pytest


class DocxWriter:
    def __init__(self, docx, png):
        self._docx, self._png = docx, png

    def text(self, words):
        return f"<w:p><w:r><w:t>{words}</w:t></w:r></w:p>"

    def picture(self, alt=""):
        drawing = f'<w:drawing><a:docPr descr="{alt}"/><a:blip r:embed="photo"/></w:drawing>'
        return f"<w:p><w:r>{drawing}</w:r></w:p>"

    def table(self, *rows):
        cells = ("".join(f"<w:tc>{cell}</w:tc>" for cell in row) for row in rows)
        return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"

    def file(self, *parts):
        return self._docx("".join(parts), media={"photo": self._png})


class HtmlWriter:
    def __init__(self, png):
        self._source = f"data:image/png;base64,{base64.b64encode(png).decode()}"

    def text(self, words):
        return f"<p>{words}</p>"

    def picture(self, alt=""):
        return f'<p><img src="{self._source}" alt="{alt}"></p>'

    def table(self, *rows):
        return "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows) + "</table>"

    def file(self, *parts):
        return "<html><body>" + "".join(parts)


@pytest.fixture(params=["docx", "html"])
def write(request, docx, picture_bytes):
    return DocxWriter(docx, picture_bytes()) if request.param == "docx" else HtmlWriter(picture_bytes())


def test_a_picture_stands_at_the_end_of_what_comes_before_it(write, pictures_of, text_of):
    picture, text = write.picture(), write.text
    steps = write.table([text("1"), text("Open it"), picture], [text("2"), picture, text("Shut it")])
    data = write.file(picture, text("The ﬁrst step."), picture, steps, text("The end."), picture)
    whole = text_of(data)
    before = [whole[: picture.offset][-7:] for picture in pictures_of(data)]
    assert before == ["", "t step.", "Open it", "Shut it", "he end."]


def test_captions_may_stand_above(write, pictures_of):
    picture, text = write.picture(), write.text
    data = write.file(
        text("Figure 1: The pump"),
        picture,
        text("Figure 2: The tank"),
        picture,
        text("Figure 2 shows it."),
        picture,
    )
    assert [it.caption for it in pictures_of(data)] == ["Figure 1: The pump", "Figure 2: The tank", None]


def test_a_row_of_captions_follows_a_row_of_pictures(write, pictures_of):
    captions = ["Photo 1: Front", "Photo 2: Back"]
    data = write.file(write.table([write.picture()] * 2, map(write.text, captions)), write.picture())
    assert [it.caption for it in pictures_of(data)] == [*captions, None]


def test_alternative_text_stands_in_for_a_caption_if_a_person_wrote_it(write, pictures_of):
    alts = ["The drain plug", "IMG_0042.JPG", "Picture 3", "A red box Description automatically generated"]
    data = write.file(write.picture("A pump"), write.text("Figure 1"), *map(write.picture, alts))
    assert [it.caption for it in pictures_of(data)] == ["Figure 1", "The drain plug", None, None, None]

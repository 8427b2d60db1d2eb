"""What a document says about its figures: how it follows a correction, and its words in doubt."""

import re

import pymupdf

from domain.corrections.figures import changes_mentions, corrected_discussions
from domain.documents.content import Picture
from domain.figures.discussion import Discussion, SentenceSpan, find_discussions
from domain.text.edits import Edit, Edits
from tests.support.corrections import correct, span_of
from tests.support.misreading import doubting

TEXT = """BRIEF DESCRIPTION OF THE DRAWINGS

FIG. 1 is a view of a purnp.

FIG. 2 is a view of a seal.

DETAILED DESCRIPTION

The rotor turns, as FIG. 1 shows.

The seal in FIG. 1 is of rubber."""


def sentences_of(text):
    return [SentenceSpan(*each.span(), at) for at, each in enumerate(re.finditer(".+", text))]


def after(old, marked, words, figures):
    step = Edits([Edit.of(old, *span_of(old, marked), words)])
    new = step.apply(old)
    sentences = sentences_of(new) if changes_mentions(old, new, step) else None
    return corrected_discussions(old, new, step, figures, sentences)


def test_a_passage_goes_to_the_figure_that_it_now_names():
    found = find_discussions(TEXT, sentences_of(TEXT), [Picture(None, label=each) for each in "12"])
    figures = list(zip("12", found, strict=True))
    first, second = after(TEXT, "seal in FIG. <1>", "2", figures)
    assert [[each.text[:9] for each in it.passages] for it in (first, second)] == [
        ["The rotor"],
        ["The seal "],
    ]
    assert [first.caption, second.caption] == [each.caption for each in found]
    assert after(TEXT, "<purnp>", "pump", figures)[0].caption == "FIG. 1 is a view of a pump."


def test_a_caption_is_not_corrected_with_other_words_like_it():
    text, figures = "See the Rotor end.\n\nRotor\nend", [(None, Discussion("Rotor end"))]
    assert after(text, "the <Rotor>", "Motor", figures)[0].caption == "Rotor end"
    assert after(text, "\n<Rotor>", "Motor", figures)[0].caption == "Motor end"


async def test_a_caption_and_a_figures_hit_are_marked_until_they_are_corrected(idle):
    with pymupdf.open() as file:
        page = file.new_page()
        page.insert_text((72, 100), "The seal in Figure 1 is of rubher, and is held by a ring.")
        picture = pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 300, 200))
        picture.clear_with(255)
        for at in range(20, 280, 40):
            picture.set_rect((at, 20, at + 4, 40 + at // 2), (0,))
        page.insert_image((72, 140, 372, 340), pixmap=picture)
        page.insert_text((72, 360), "Figure 1. The purnp in section.")
        files = {"a.pdf": file.tobytes()}
    pool = doubting(idle.services.cpu, {"purnp": [], "rubher,": []})
    document = (await idle.worked_through(files, cpu=pool))["a.pdf"]
    query = """{ search(query: "section", filter: {only: FIGURE}) {
      text inDoubt { start end } image { markedCaption } } }"""

    async def shown():
        (hit,) = (await idle.ask(query))["search"]
        return hit["image"]["markedCaption"], [hit["text"][it["start"] : it["end"]] for it in hit["inDoubt"]]

    assert await shown() == ("Figure 1. The purnp[?] in section.", ["purnp", "rubher,"])
    await correct(idle, document, {"<purnp>": "pump"})
    await idle.worked_through()
    assert await shown() == ("Figure 1. The pump in section.", ["rubher,"])

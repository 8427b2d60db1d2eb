"""A person redraws, splits, joins, adds and labels figures, and undoes that."""

import asyncio
import re

import pymupdf
import pytest

from actors.access import tokens
from domain.access.roles import Role
from domain.errors import Refusal
from domain.figures.edits import parse_label
from storage.models import AuditEvent
from storage.models.figures import FigureEdit
from tests.support.command import Command
from tests.support.files import drawing, prose, web_page
from tests.support.harness import ADMIN

EDIT = """mutation($id: ID!, $page: Int!, $replace: [ID!], $figures: [FigureInput!]) {
  editFigures(id: $id, page: $page, replace: $replace, figures: $figures, reason: "I looked.") {
    errors { code message } } }"""
UNDO = """mutation($id: ID!, $edit: ID!) {
  undoFigureEdit(id: $id, editId: $edit, reason: "I erred.") { errors { code message } } }"""
FIGURES = """missingFigures figureEdits { nodes { id undoneBy replaced { label } added { label } } }
  images { nodes { id page label state caption width citation { label } discussedIn { text }
    diagram { id description { text } } } }"""
LEFT = {"x0": 0.1, "y0": 0.4, "x1": 0.4, "y1": 0.55}
RIGHT = {"x0": 0.6, "y0": 0.4, "x1": 0.9, "y1": 0.55}


def manual():
    """Return a PDF with FIG. 1 and FIG. 2 side by side on its second page, and FIG. 4 on its third."""
    words = prose("valve").decode()
    texts = [
        f"{words} FIG. 1 shows the gasket. {words} FIG. 2 shows the cam. {words} FIG. 3 shows the ratchet."
    ]
    with pymupdf.open() as document:
        for text in [*texts, words, words]:
            document.new_page(width=600, height=800).insert_textbox((60, 60, 540, 300), text, fontsize=9)
        for page, seed, left in ((1, 1, 60), (1, 2, 360), (2, 4, 60)):
            document[page].insert_image(
                (left, 320, left + 180, 440), stream=drawing(seed), keep_proportion=False
            )
            document[page].insert_text((left + 20, 458), f"FIG. {seed} A drawing of part {seed}", fontsize=9)
        return document.tobytes()


class Manual:
    def __init__(self, leadline, document):
        self.leadline, self.document = leadline, document

    async def state(self):
        await self.leadline.worked_through()
        return await self.leadline.field(self.document, "Document", FIGURES)

    async def images(self):
        return (await self.state())["images"]["nodes"]

    async def try_edit(self, replaced, *figures, page=2, token=ADMIN):
        ids = [each["id"] for each in replaced]
        reply = await self.leadline.ask(
            EDIT, token, id=self.document["id"], page=page, replace=ids, figures=figures
        )
        return reply["editFigures"]["errors"]

    async def edit(self, replaced, *figures):
        assert await self.try_edit(replaced, *figures) == []
        return await self.images()

    async def undo(self, newest=0):
        edit = (await self.state())["figureEdits"]["nodes"][newest]
        return (await self.leadline.ask(UNDO, id=self.document["id"], edit=edit["id"]))["undoFigureEdit"][
            "errors"
        ]


def labels(images):
    return [each["label"] for each in images]


async def build_manual(idle):
    return (await idle.worked_through({"manual.pdf": manual()}))["manual.pdf"]


@pytest.fixture
async def book(idle, saved_stores):
    return Manual(idle, await saved_stores.fill(idle, build_manual))


@pytest.mark.both_deployments
async def test_passages_cite_description_and_search_follow_a_new_label_and_its_undoing(idle, book):
    one, two, four = before = await book.images()
    _, three, _ = after = await book.edit([two], {"label": "Fig. 3", "pictureOf": two["id"]})
    assert labels(after) == ["1", "3", "4"]
    assert (after[0], after[2]) == (one, four)
    assert three["citation"]["label"].startswith("FIG. 3")
    assert "ratchet" in three["discussedIn"][0]["text"]
    assert "part 2" not in f"{three['caption']} {three['diagram']['description']}"
    found = {hit["image"]["id"] for hit in await idle.search("ratchet") if hit["image"]}
    assert three["id"] in found
    assert two["id"] not in found
    event = await AuditEvent.get(action="FIGURES_EDITED")
    assert (event.reason, labels(event.detail["before"]), labels(event.detail["after"])) == (
        "I looked.",
        ["2"],
        ["3"],
    )
    assert await book.undo() == []
    assert await book.images() == before
    assert "already undone" in (await book.undo())[0]["message"]


async def test_a_persons_description_stays_with_a_relabelled_picture(idle, book):
    one = (await book.images())[0]
    described = await idle.field(one, "Image", "diagram { description { id } }")
    await idle.do("editDescription", described["diagram"]["description"], text='"A gearbox."')
    *_, nine, _ = await book.edit([one], {"label": "9", "pictureOf": one["id"]})
    assert (nine["label"], nine["diagram"]["description"]["text"]) == ("9", "A gearbox.")


@pytest.mark.slow
async def test_figures_are_joined_and_split_and_outlast_reprocessing(idle, book):
    one, two, _ = await book.images()
    joined, _ = await book.edit([one, two], {"label": "1", "boxes": [LEFT, RIGHT]})
    assert joined["width"] > 2 * one["width"]
    split = await book.edit([joined], {"label": "1B", "boxes": [RIGHT]}, {"label": "1A", "boxes": [LEFT]})
    assert labels(split) == ["1A", "1B", "4"]
    assert "later edit" in (await book.undo(newest=1))[0]["message"]
    await idle.do("reprocess", book.document)
    assert "REPROCESSING" in (await book.try_edit([], {"boxes": [LEFT]}))[0]["message"]
    again = await book.images()
    assert [(it["label"], it["diagram"]["id"]) for it in again] == [
        (it["label"], it["diagram"]["id"]) for it in split
    ]
    assert await book.undo(newest=0) == await book.undo(newest=1) == []
    assert [(it["label"], it["caption"]) for it in await book.images()][:2] == [
        (it["label"], it["caption"]) for it in (one, two)
    ]


async def test_a_redrawn_figure_leaves_its_diagram_to_its_duplicate(idle, book):
    copy = (await idle.worked_through({"copy.pdf": manual() + b"\n%"}))["copy.pdf"]["images"][0]
    one = (await book.images())[0]
    assert copy["diagram"]["canonical"]["id"] == one["id"]
    redrawn = (await book.edit([one], {"label": "1", "boxes": [LEFT | {"x1": 0.25}]}))[0]
    assert redrawn["diagram"]["id"] != one["diagram"]["id"]
    heir = (await idle.documents())["copy.pdf"]["images"][0]
    assert (heir["state"], heir["diagram"]["id"]) == ("READY", one["diagram"]["id"])


async def test_a_missed_figure_is_added_and_its_edit_is_purged(idle, book):
    *_, added, _ = await book.edit(
        [], {"label": "4", "boxes": [{"x0": 0.1, "y0": 0.07, "x1": 0.5, "y1": 0.1}]}
    )
    assert (added["page"], added["label"]) == (2, "4")
    await idle.do("purge", book.document)
    await idle.worked_through()
    assert not await FigureEdit.exists()


async def test_a_bad_edit_is_refused_with_its_cause(idle, book):
    one, _, four = before = await book.images()
    for replaced, figures, cause in [
        ([], [], "needs an image to replace"),
        ([], [{"boxes": [LEFT | {"x1": 1.2}]}], "not on the page"),
        ([], [{"boxes": [LEFT | {"x1": 0.05}]}], "inside out"),
        ([], [{"boxes": [LEFT | {"x1": 0.101}]}], "too small"),
        ([], [{"boxes": [LEFT | {"y0": 0.8, "y1": 0.9}]}], "blank"),
        ([], [{"boxes": [LEFT]}, {"boxes": [LEFT]}], "same picture"),
        ([], [{"boxes": [LEFT], "label": "1 and 2"}], "not the label of one figure"),
        ([one], [{"label": "2"}], "either boxes"),
        ([], [{"pictureOf": one["id"]}], "that the edit replaces"),
        ([four], [], "not on that page"),
    ]:
        assert cause in (await book.try_edit(replaced, *figures))[0]["message"]
    assert "has no page 9" in (await book.try_edit([], {"boxes": [LEFT]}, page=9))[0]["message"]
    viewer = await tokens.create("viewer", {"default": Role.VIEWER})
    assert (await book.try_edit([one], token=viewer))[0]["code"] == "FORBIDDEN"
    assert await book.images() == before
    web = Manual(idle, (await idle.worked_through({"web": web_page("cam")}))["web"])
    assert "has no pages" in (await web.try_edit([], {"boxes": [LEFT]}))[0]["message"]


@pytest.mark.parametrize(
    ("typed", "label"), [("2a", "2A"), ("Fig. 5(b).", "5B"), ("图3", "3"), ("2-3", "2-3"), (" ", None)]
)
def test_a_typed_label_is_normalised(typed, label):
    assert parse_label(typed) == label


@pytest.mark.parametrize("typed", ["FIGS. 1-3", "3 valve", "<b>", "1" * 500])
def test_other_words_are_no_label(typed):
    with pytest.raises(Refusal):
        parse_label(typed)


@pytest.mark.slow
async def test_figures_are_edited_from_the_terminal(book, deployment, tmp_path):
    async def figures(name, *arguments, status=0):
        words = ("figures", name, "manual", *arguments, "--reason", "I looked.")
        done = await asyncio.to_thread(Command(tmp_path, **deployment), *words, status=status)
        return done.stderr if status else re.findall(r"(?m)^\w{8} +FIG\. (\w+)", done.stdout)

    assert await figures("join", "1", "2", "--label", "7") == ["7", "4"]
    assert await figures("split", "7", "5=.1,.4,.4,.55", "6=.6,.4,.9,.55") == ["5", "6", "4"]
    assert "is not a box" in await figures("redraw", "5", "0,0,1", status=2)
    assert await figures("undo") == ["7", "4"]

"""A PDF's embedded files become documents of their own, and what cannot be read holds the PDF up."""

import pymupdf
import pytest

from actors.documents import attachments
from tests.support.files import files_containing, pdf, prose
from tests.support.portfolios import holding
from tests.support.word import word_file

FAMILY = """portfolio embeddedIn { filename } legends designated
  attachments { nodes { filename duplicate document { filename } } } notices { nodes { kind message } }"""
LEGEND = "HIGHLY CONFIDENTIAL - ATTORNEYS' EYES ONLY"


@pytest.mark.both_deployments
async def test_a_portfolios_files_are_documents_that_carry_its_legend_and_go_with_it(idle):
    inner = holding({"quokka.txt": prose("quokka")}, portfolio=False)
    files = {"known.txt": prose("valve"), "winch.pdf": pdf("winch"), "inner.pdf": inner}
    await idle.worked_through({"valve.txt": prose("valve"), "other.pdf": holding({"cam.txt": prose("cam")})})
    found = await idle.worked_through({"bundle.pdf": holding(files, stamp=LEGEND)})
    bundle = found["bundle.pdf"]
    assert {each["state"] for each in found.values()} == {"READY"}
    assert [each["duplicateOf"] for each in found.values()] == [None] * 7  # Three have the same cover sheet.
    assert (await idle.field(bundle, "Document", FAMILY))["attachments"]["nodes"] == [
        {"filename": "known.txt", "duplicate": True, "document": {"filename": "valve.txt"}},
        {"filename": "winch.pdf", "duplicate": False, "document": {"filename": "winch.pdf"}},
        {"filename": "inner.pdf", "duplicate": False, "document": {"filename": "inner.pdf"}},
    ]
    deepest = await idle.field(found["quokka.txt"], "Document", FAMILY)
    assert (deepest["embeddedIn"], deepest["legends"]) == ([{"filename": "inner.pdf"}], [LEGEND])
    assert not (await idle.field(found["valve.txt"], "Document", FAMILY))["designated"]

    assert f"[embedded file: winch.pdf]\n\n{LEGEND}\n\nThe winch of part 0" in bundle["text"]
    assert "quokka" not in found["inner.pdf"]["text"]
    located = await idle.field(
        bundle, "Document", 'locate(quote: "The winch of part 3 is held", first: 1) { full legends }'
    )
    assert located["locate"] == [{"full": "winch.pdf, PDF p. 1", "legends": [LEGEND]}]
    assert len(await idle.search('"quokka of part 3"')) == 1
    within = (
        'query($id: ID!) { search(query: "\\"winch of part 3\\"", filter: {documentIds: [$id]}) { text } }'
    )
    assert len((await idle.ask(within, id=bundle["id"]))["search"]) == 1

    await idle.do("purge", bundle)
    assert list(await idle.worked_through()) == ["valve.txt", "other.pdf", "cam.txt"]
    assert files_containing(idle.services.data_dir, b"quokka") == []


async def test_a_purged_file_stays_purged_and_a_kept_one_stays_designated(idle):
    found = await idle.worked_through(
        {"bundle.pdf": holding({"a.txt": prose("cam"), "b.txt": prose("pin")}, stamp=LEGEND)}
    )
    bundle = found["bundle.pdf"]
    await idle.ask(
        'mutation($id: ID!) { designateDocument(id: $id, reason: "An order.") { errors { code } } }',
        id=bundle["id"],
    )
    await idle.do("purge", found["a.txt"])
    await idle.do("reprocess", bundle)
    assert list(await idle.worked_through()) == ["bundle.pdf", "b.txt"]
    listed = (await idle.field(bundle, "Document", FAMILY))["attachments"]["nodes"]
    assert [each["filename"] for each in listed] == [None, "b.txt"]

    await idle.do("purge", bundle, keepAttachments="true")
    (kept,) = (await idle.worked_through()).values()
    await idle.do("reprocess", kept)
    await idle.worked_through()
    assert await idle.field(kept, "Document", "designated legends embeddedIn { id }") == {
        "designated": True,
        "legends": [LEGEND],
        "embeddedIn": [],
    }


async def test_a_file_that_fails_once_it_is_opened_blocks_its_holder(idle):
    files = {"a.docx": word_file("<w:p>"), "b.docx": word_file("<w:tbl>")}
    found = await idle.worked_through({"first.pdf": holding(files)})
    first = found["first.pdf"]
    (task,) = first["tasks"]
    assert (first["state"], task["question"].count(".docx is damaged")) == ("BLOCKED", 2)


async def test_a_file_that_cannot_be_read_blocks_its_holder_until_a_person_lets_it_go(idle):
    locked = pdf("cam", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="open")
    found = await idle.worked_through({"letter.pdf": holding({"locked.pdf": locked}, portfolio=False)})
    letter = found["letter.pdf"]
    assert (letter["state"], found["locked.pdf"]["state"]) == ("BLOCKED", "FAILED")
    (task,) = letter["tasks"]
    assert (task["type"], task["allowedDecisions"]) == ("UNREAD_CONTENT", ["IGNORE"])
    assert "locked.pdf" in task["question"]
    assert "password" in task["question"]

    assert (await idle.resolve(task, "IGNORE", rationale="Nobody has the password."))["errors"] == []
    assert (await idle.worked_through())["letter.pdf"]["state"] == "READY"
    await idle.do("reprocess", letter)
    letter = (await idle.worked_through())["letter.pdf"]
    assert (letter["state"], letter["tasks"]) == ("READY", [])
    assert letter["stateReason"].endswith("Unread parts that are left out: 1.")


@pytest.mark.parametrize(
    ("limit", "value", "said"),
    [
        ("MAX_ATTACHMENT_DEPTH", 1, "nested more than 1 deep"),
        ("MAX_ATTACHED_FILES", 1, "past the limit on their number"),
        ("MAX_ATTACHED_BYTES", 20_000, "for all embedded files"),
    ],
)
@pytest.mark.slow
async def test_the_limits_cover_all_depths_together(idle, monkeypatch, limit, value, said):
    monkeypatch.setattr(attachments, limit, value)
    inner = holding({"deep.txt": prose("cam", 40)[:19_000]}, portfolio=False)
    found = await idle.worked_through({"outer.pdf": holding({"inner.pdf": inner})})
    assert {name: each["state"] for name, each in found.items()} == {
        "outer.pdf": "READY",
        "inner.pdf": "BLOCKED",
    }
    assert said in found["inner.pdf"]["tasks"][0]["question"]

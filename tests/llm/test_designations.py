"""Designated material goes to no outside model, by any path, until a manager allows it."""

import io
import json
import zipfile
from dataclasses import replace

import pymupdf
import pytest
from PIL import Image, ImageDraw

from actors.access import tokens
from actors.runtime.embedders import Embedders
from domain.access.roles import Role
from engines.layout.legends import find_in_text
from engines.remote_embedding import RemoteEmbedder
from storage.models import AuditEvent, Document, GraphRun, Work
from tests.search.test_reindex import InThreads, reindex
from tests.support.command import Command
from tests.support.files import drawing, pdf, png, prose, web_page
from tests.support.harness import ADMIN
from tests.support.patents import patent
from tests.support.provider import scripted_model

LEGEND = "HIGHLY CONFIDENTIAL - SOURCE CODE"
ALLOW = """mutation($allowed: Boolean!) {
  configureCorpus(designatedToOutsideModels: $allowed) { errors { code } } }"""
BUILD = "mutation($id: ID!) { buildGraph(id: $id, generator: LLM) { errors { message } } }"
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
LINK = '<Relationships><Relationship Id="a" Type="http://schemas/{}" Target="{}"/></Relationships>'


def word_file(topic, header):
    body = f"<w:body><w:p><w:r><w:t>{prose(topic).decode()}</w:t></w:r></w:p></w:body>"
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as package:
        package.writestr("[Content_Types].xml", "<Types/>")
        package.writestr("_rels/.rels", LINK.format("officeDocument", "word/document.xml"))
        package.writestr("word/document.xml", f"<w:document {WORD}>{body}</w:document>")
        package.writestr("word/_rels/document.xml.rels", LINK.format("header", "header1.xml"))
        package.writestr("word/header1.xml", f"<w:hdr {WORD}><w:p>{header}</w:p></w:hdr>")
    return saved.getvalue()


def marked_page(topic, *pictures):
    footer = b"<footer><a href='/'>Home</a><p><b>Attorneys'</b> Eyes Only</p></footer></body>"
    return web_page(topic, *pictures).replace(b"</body>", footer)


@pytest.fixture
async def provider(idle, cpu):
    """One outside provider for vectors, figures and graphs. `saw` tells whether it was sent a word."""
    async with scripted_model() as provider:
        idle.services.embedders.embedder = RemoteEmbedder(provider.model)
        object.__setattr__(idle.services, "graph_model", provider.model)  # The server's own too.
        idle.services = replace(idle.services, cpu=InThreads(cpu), vision=provider.model)
        texts = lambda: [each["messages"][1]["content"][0] for each in provider.requests]  # noqa: E731
        provider.saw = lambda word: word in json.dumps([texts(), provider.embedded])
        yield provider


async def designate(leadline, document, designated, token=ADMIN):
    query = """mutation($id: ID!, $designated: Boolean) {
      designateDocument(id: $id, designated: $designated, reason: "By letter.") {
        errors { code } document { designated } } }"""
    return (await leadline.ask(query, token, id=document["id"], designated=designated))["designateDocument"]


async def reason(leadline, document):
    return (await leadline.field(document, "Document", "withheldReason"))["withheldReason"]


@pytest.mark.both_deployments
async def test_a_legend_in_any_format_keeps_a_document_in_until_a_manager_allows_it(idle, provider):
    files = {
        "stamp.pdf": pdf("escapement", stamp=LEGEND),
        "line.txt": b"CONFIDENTIAL: This memo is for the board of Acme and nobody else.\n\n"
        + prose("gudgeon"),
        "header.docx": word_file(
            "trunnion", "<w:r><w:t>Privileged &amp; Confi</w:t><w:t>dential</w:t></w:r>"
        ),
        "watermark.docx": word_file("pawl", '<v:textpath xmlns:v="urn:vml" string="CONFIDENTIAL"/>'),
        "footer.html": marked_page("tappet", drawing(1)),
        "public.html": web_page("valve", drawing(2), caption="FIG. 1 keeps the password confidential."),
    }
    secrets = ("escapement", "gudgeon", "trunnion", "pawl", "tappet")
    documents = await idle.worked_through(files)
    assert [word for word in (*secrets, "valve") if provider.saw(word)] == ["valve"]
    assert (len(provider.requests), {each["state"] for each in documents.values()}) == (1, {"READY"})
    assert f"is marked “{LEGEND}”" in await reason(idle, documents["stamp.pdf"])
    assert await reason(idle, documents["public.html"]) is None
    assert "a manager to allow designated" in (await idle.ask("{ searchNotice }"))["searchNotice"]
    assert "Eyes Only" in (await AuditEvent.get(action="WITHHELD")).reason

    await idle.ask(ALLOW, allowed=True)
    await idle.do("reprocess", documents["footer.html"]["images"][0])
    await idle.worked_through()
    assert (all(map(provider.saw, secrets)), len(provider.requests), await Work.all()) == (True, 2, [])

    await idle.ask(ALLOW, allowed=False)
    await idle.worked_through({"later.html": marked_page("detent", drawing(3))})
    assert (provider.saw("detent"), len(provider.requests)) == (False, 2)
    events = await AuditEvent.filter(action="CONFIGURED").order_by("seq")
    assert [each.detail["designated_to_outside_models"] for each in events] == [True, False]


def marked_pdf(topic, mark, at, size=8, angle=0, sentences=50):
    file = pymupdf.open()
    for number in range(3):
        page = file.new_page()
        text = " ".join(
            f"The {topic} {number}{n} opens when the cam turns past its stop." for n in range(sentences)
        )
        page.insert_textbox((72, 100, 520, 700), text)
        page.insert_text(at, mark, fontsize=size, morph=(pymupdf.Point(at), pymupdf.Matrix(angle)))
    return file.tobytes()


@pytest.mark.slow
async def test_a_legend_in_a_pdfs_watermark_or_running_foot_keeps_it_in(idle, provider):
    marks = {
        "escapement": ("CONFIDENTIAL", (120, 600), 60, 45),
        "trunnion": ("Design Guide | Acme Confidential | Rev. B", (72, 810)),
        "valve": ("NON-CONFIDENTIAL VERSION", (72, 810)),
    }
    await idle.worked_through({f"{topic}.pdf": marked_pdf(topic, *mark) for topic, mark in marks.items()})
    assert [topic for topic in marks if provider.saw(topic)] == ["valve"]


@pytest.mark.slow
async def test_a_legend_in_a_scans_running_foot_keeps_it_in(idle, provider):
    scan = pymupdf.open()
    printed = marked_pdf("pawl", "© 2020 Acme Corp. Acme Confidential", (72, 810), 10, sentences=6)
    for page in pymupdf.open(stream=printed):
        scan.new_page().insert_image(page.rect, pixmap=page.get_pixmap(dpi=150, colorspace="gray"))
    document = (await idle.worked_through({"scan.pdf": scan.tobytes(deflate=True)}))["scan.pdf"]
    assert ("pawl" in document["text"], "Confidential" in document["text"]) == (True, False)
    assert not provider.saw("pawl")


async def test_what_other_documents_share_with_a_designated_one_stays_in(idle, provider):
    first = await idle.worked_through(
        {"a.html": marked_page("tappet", drawing(1)), "a.pdf": pdf("pawl", stamp=LEGEND)}
    )
    written = first["a.html"]["images"][0]["diagram"]["description"]
    await idle.do("editDescription", written, text='"The secret escapement."')
    documents = await idle.worked_through({"b.html": web_page("valve", drawing(1)), "clean.pdf": pdf("pawl")})
    assert [word for word in ("valve", "escapement", "pawl") if provider.saw(word)] == ["valve"]
    assert "the same text as a designated one" in await reason(idle, documents["clean.pdf"])
    assert "shares its description" in (await Work.get(document_id=documents["b.html"]["id"])).waiting_for

    await reindex(idle.services)
    await idle.worked_through()
    assert not any(map(provider.saw, ("tappet", "escapement", "pawl")))
    await idle.ask(ALLOW, allowed=True)
    await idle.worked_through()
    assert all(map(provider.saw, ("tappet", "escapement", "pawl")))


async def test_an_embedded_file_and_a_copy_that_has_one_stay_in(idle, provider):
    with pymupdf.open(stream=pdf("pawl", sentences=2)) as holder:
        holder.embfile_add("a.txt", b"The valve is open.")
        copy = holder.tobytes()
        holder.embfile_add("b.txt", b"The tappet is worn.")
        holder.embfile_del("a.txt")
        holder[0].insert_text((72, 30), LEGEND, render_mode=3)  # Only the search of the file finds this.
        found = await idle.worked_through({"a.pdf": holder.tobytes(), "copy.pdf": copy})
    assert [word for word in ("tappet", "pawl", "valve") if provider.saw(word)] == ["valve"]
    assert "the same text as a designated one" in await reason(idle, found["copy.pdf"])


async def test_neither_a_chart_nor_a_pasted_query_takes_designated_words_out(idle, provider):
    memo = b"CONFIDENTIAL\n\nThe pump has a steel rotor, and an escapement that ticks twice in each turn."
    documents = await idle.worked_through({"patent": patent(1, 2001, "valve"), "memo.txt": memo})
    chart = (
        "mutation($id: ID!, $against: ID!) { createChart(id: $id, against: [$against]) { errors { code } } }"
    )
    await idle.ask(chart, id=documents["patent"]["id"], against=documents["memo.txt"]["id"])
    await idle.worked_through()
    assert await idle.search("A steel rotor and an escapement, that ticks twice in each turn")
    assert not provider.saw("escapement")
    await idle.search("how does any clock manage to keep good time at sea")
    assert provider.saw("clock")

    await designate(idle, documents["patent"], True)
    provider.embedded.clear()
    await idle.ask(chart, id=documents["patent"]["id"], against=documents["patent"]["id"])
    await idle.worked_through()
    assert provider.embedded == []


async def test_a_graph_is_refused_and_one_under_way_pauses_when_leave_is_withdrawn(idle, provider):
    document = (await idle.worked_through({"a.txt": b"CONFIDENTIAL\n\n" + prose("pawl")}))["a.txt"]
    (refusal,) = (await idle.ask(BUILD, id=document["id"]))["buildGraph"]["errors"]
    assert "since the document is marked “CONFIDENTIAL”" in refusal["message"]
    await idle.ask(ALLOW, allowed=True)
    assert (await idle.ask(BUILD, id=document["id"]))["buildGraph"]["errors"] == []
    await idle.ask(ALLOW, allowed=False)
    await idle.work_by_hand()
    run = await GraphRun.get()
    assert (run.state, "allow designated material" in run.waiting_for, provider.requests) == (
        "PAUSED",
        True,
        [],
    )


@pytest.mark.slow
async def test_a_legend_in_a_picture_keeps_it_in(idle, provider):
    slide = Image.open(io.BytesIO(drawing(1))).resize((640, 480)).crop((0, 0, 640, 560))
    pen = ImageDraw.Draw(slide)
    pen.rectangle((0, 480, 640, 560), fill=255)
    pen.text((120, 500), "ACME CONFIDENTIAL", font_size=36)
    document = (await idle.worked_through({"a.html": web_page("valve", png(slide))}))["a.html"]
    assert (provider.requests, "CONFIDENTIAL" in await reason(idle, document)) == ([], True)


@pytest.mark.slow
async def test_a_local_model_is_sent_designated_material(idle, provider):
    local = replace(provider.model, is_local=True)
    files = {"a.html": marked_page("tappet", drawing(1))}
    await idle.worked_through(files, vision=local, embedders=Embedders(RemoteEmbedder(local)))
    assert (len(provider.requests), provider.saw("tappet")) == (1, True)


@pytest.mark.slow
async def test_a_document_from_an_older_store_is_searched_for_legends_before_it_goes_out(idle, provider):
    await idle.worked_through({"a.html": marked_page("tappet"), "b.html": web_page("valve")})
    await Document.all().update(found_legend=None, screened_generation=0)
    renamed = RemoteEmbedder(replace(provider.model, name="openai/new"))
    provider.embedded.clear()
    await reindex(replace(idle.services, embedders=Embedders(renamed)))
    assert (provider.saw("tappet"), provider.saw("valve")) == (False, True)


async def test_only_a_manager_designates_clears_or_allows(idle, provider):
    document = (await idle.worked_through({"a.txt": b"Confidential Data\n\n" + prose("pawl")}))["a.txt"]
    reviewer = await tokens.create("reviewer", {"default": Role.REVIEWER})
    assert await designate(idle, document, False, reviewer) == {
        "errors": [{"code": "FORBIDDEN"}],
        "document": None,
    }
    assert (await idle.ask(ALLOW, reviewer, allowed=True))["configureCorpus"]["errors"] == [
        {"code": "FORBIDDEN"}
    ]
    await idle.do("reprocess", document)
    await idle.worked_through()
    assert not provider.saw("pawl")
    assert (await designate(idle, document, False))["document"] == {"designated": False}
    await idle.worked_through()
    assert provider.saw("pawl")
    assert (await designate(idle, document, None))["document"] == {"designated": True}
    assert await AuditEvent.filter(action="DESIGNATION_SET").count() == 2


@pytest.mark.parametrize(
    ("text", "legend"),
    [
        ("Memo\nSubject: Privileged & Confidential\nHello", "Subject: Privileged & Confidential"),
        ("ACME0000123\tSUBJECT TO PROTECTIVE ORDER", "SUBJECT TO PROTECTIVE ORDER"),
        ("CONFIDENTIAL - Do not pass this on to any supplier or customer.", "CONFIDENTIAL"),
        ("The server keeps the key\nconfidential.", None),
        ("Confidential data is stored in the memory 12.", None),
        ("CONFIDENTIALITY", None),
        ("© 2020 Acme and/or its affiliates. All rights reserved. Acme Confidential", "Acme Confidential"),
        ("Copyright 2019-2021 Canon Confidential.", "Canon Confidential"),
        ("Valve guide • Acme Confidential • Revision 2", "Acme Confidential"),
        ("Privileged & Confidential, prepared at the request of counsel", "Privileged & Confidential"),
        ("Highly confidential data is stored in the memory 12.", None),
        ("© 2020 Acme. We keep your details confidential.", None),
        ("NON-CONFIDENTIAL VERSION\nNot Confidential\nUnprivileged", None),
        ("Privileged Mode\nConfidential Computing\nNETWORK PRODUCT", None),
        ("RESTRICTED - SOURCE CODE", "RESTRICTED - SOURCE CODE"),
        ("Access to the restricted source code is logged.", None),
    ],
)
def test_a_legend_is_told_from_a_sentence_about_one(text, legend):
    assert find_in_text(text) == legend


@pytest.mark.slow
def test_the_command_line_sets_the_rules_and_says_why_a_document_stays_in(tmp_path):
    command = Command(tmp_path)
    (tmp_path / "memo.txt").write_bytes(prose("pawl"))
    command("ingest", "memo.txt")
    assert "memo.txt is designated" in command("designate", "memo.txt", "--reason", "By letter.").stdout
    assert "a manager has designated" in command("show", "memo.txt").stdout
    said = command(
        "corpus", "set", "default", "--designated-to-outside-models", "--price", "openai/ours=2.5,10"
    ).stdout
    assert ("may go out" in said, "openai/ours costs $2.5 in and $10 out" in said) == (True, True)

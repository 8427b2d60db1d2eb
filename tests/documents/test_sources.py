import asyncio
import io
from dataclasses import replace

import pymupdf
import pytest
from PIL import Image
from starlette.responses import Response

from actors.access import tokens
from api.http.server import listen, serving, url_of
from domain.access.roles import Role
from domain.errors import BadInput
from engines.fetching import Fetcher
from engines.pdf.conversion import convert_picture_file
from storage.models import AuditEvent
from tests.support.files import pdf, prose

URLS = """mutation($urls: [String!]!) { ingestUrls(urls: $urls) {
  errors { code } job { files { duplicate document { id } } } } }"""
UNLOCK = """mutation($id: ID!, $password: String!) { unlockDocument(id: $id, password: $password) {
  errors { code } document { state locked } } }"""


@pytest.fixture
async def site():
    """Gives each path's answers in turn, and then the last for ever."""
    answers = {}

    async def app(scope, receive, send):
        waiting = answers.get(scope["path"], [Response(status_code=404)])
        await (waiting.pop(0) if len(waiting) > 1 else waiting[0])(scope, receive, send)

    listener = listen("127.0.0.1", 0)
    async with serving(app, listener):
        yield url_of(listener), answers


@pytest.mark.both_deployments
async def test_urls_are_fetched_by_actors_and_each_fails_alone(idle, site):
    url, answers = site
    content = pdf("valve")
    answers["/busy"] = [
        Response(status_code=429),
        Response(status_code=503),
        Response(status_code=302, headers={"Location": "/a.pdf?key=secret"}),
    ]
    answers["/a.pdf"] = [Response(content)]
    answers["/down"] = [Response(status_code=500)]
    idle.services = replace(idle.services, fetcher=Fetcher(allow_private=True))
    async with idle.working():
        await idle.ask(
            URLS, urls=[f"{url}/busy", f"{url}/down", f"{url}/late.txt", "ftp://a.example/b\x00.pdf"]
        )
        documents = await idle.settled()
        assert [each["state"] for each in documents.values()] == ["READY", "FAILED", "FAILED", "FAILED"]
        assert "down could not be fetched: the server answered 500" in documents["down"]["errorMessage"]

        answers["/late.txt"] = [
            Response("5 μm".encode("iso-8859-7"), media_type="text/plain; charset=iso-8859-7")
        ]
        again = (await idle.ask(URLS, urls=[f"{url}/busy", f"{url}/late.txt"]))["ingestUrls"]["job"]["files"]
        uploaded = (await idle.submit({"copy.pdf": content}))["job"]["files"]
        assert [each["document"]["id"] for each in again + uploaded] == [
            documents[name]["id"] for name in ("a.pdf", "late.txt", "a.pdf")
        ]
        assert (await idle.settled())["late.txt"]["text"] == "5 μm"
    assert "secret" not in str(await AuditEvent.all().values())


async def test_loopback_is_refused_unless_a_setting_allows_it(leadline, site):
    url, answers = site
    answers["/a.txt"] = [Response(prose("cam")), Response()]
    await leadline.ask(URLS, urls=[f"{url}/a.txt"])
    assert "LEADLINE_ALLOW_PRIVATE_URLS" in (await leadline.settled())["a.txt"]["errorMessage"]
    assert len(answers["/a.txt"]) == 2


async def test_a_locked_pdf_is_read_with_its_password_which_is_written_nowhere(leadline, tmp_path):
    password = "öpen-sesame-4417"
    locked = pdf("valve", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw=password)
    document = (await leadline.ingest({"a.pdf": locked}))["a.pdf"]
    reviewer = await tokens.create("reviewer", {"default": Role.REVIEWER})

    async def unlock(password, *token):
        payload = (await leadline.ask(UNLOCK, *token, id=document["id"], password=password))["unlockDocument"]
        return [error["code"] for error in payload["errors"]]

    assert "leadline unlock" in document["errorMessage"]
    assert [await unlock("wrong"), await unlock(password, reviewer)] == [["INVALID"], ["FORBIDDEN"]]
    assert [await unlock(password), await unlock(password)] == [[], ["CONFLICT"]]
    document = (await leadline.settled())["a.pdf"]
    assert (document["state"], document["errorMessage"], document["text"][:9]) == ("READY", None, "The valve")
    url = (await leadline.ask("{ documents { nodes { url } } }"))["documents"]["nodes"][0]["url"]
    assert (await leadline.http.get(url)).content == locked
    written = await asyncio.to_thread(
        lambda: [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    )
    assert not any(b"sesame" in content for content in written)


def scan(words):
    with pymupdf.open() as document:
        page = document.new_page(width=400, height=300)
        page.insert_text((40, 60), f"The {words} turns on a pin\nand is held by a spring.", fontsize=14)
        return page.get_pixmap(dpi=200, colorspace="gray").pil_image()


def saved(format, first, *others, **options):
    file = io.BytesIO()
    first.save(file, format, **({"save_all": True, "append_images": others} if others else {}), **options)
    return file.getvalue()


async def test_pictures_of_pages_are_read(leadline):
    sideways = Image.Exif()
    sideways[274] = 6
    bilevel = [scan(word).convert("1", dither=Image.Dither.NONE) for word in ("valve", "lever")]
    transparent = Image.merge(
        "LA", (Image.new("L", scan("").size), scan("pulley").point(lambda value: 255 - value))
    )
    documents = await leadline.ingest({
        "fax": saved("TIFF", *bilevel, compression="group4", dpi=(200, 200)),
        "photo": saved("JPEG", scan("ratchet").rotate(90, expand=True), exif=sideways, quality=90),
        "shot": saved("PNG", transparent),
    })  # fmt: skip
    assert [each["contentType"] for each in documents.values()] == ["TIFF", "JPEG", "PNG"]
    for name, word in [("fax", "valve"), ("fax", "lever"), ("photo", "ratchet"), ("shot", "pulley")]:
        assert f"The {word} turns on a pin" in documents[name]["text"]
    query = (
        'query($id: ID!) { document(id: $id) { locate(quote: "the lever") { label } pages { ocrEngine } } }'
    )
    data = await leadline.ask(query, id=documents["fax"]["id"])
    assert data["document"] == {"locate": [{"label": "TIFF p. 2"}], "pages": [{"ocrEngine": "RAPIDOCR"}] * 2}


@pytest.mark.parametrize("format", ["TIFF", "PNG", "JPEG"])
@pytest.mark.parametrize("kept", [0.01, 0.4, 0.7])
def test_a_picture_that_is_cut_short_never_passes_as_whole(format, kept, tmp_path):
    pages = [scan("valve")] * (3 if format == "TIFF" else 1)
    content = saved(format, *pages, **({"compression": "tiff_lzw"} if format == "TIFF" else {}))
    (tmp_path / "cut").write_bytes(content[: int(len(content) * kept)])
    with pytest.raises(BadInput, match="damaged or truncated"):
        convert_picture_file(tmp_path / "cut", tmp_path / "made")


def test_a_huge_picture_is_refused_before_it_is_decoded(tmp_path):
    (tmp_path / "huge").write_bytes(saved("PNG", Image.new("1", (10_000, 9_000))))
    with pytest.raises(BadInput, match="80,000,000 pixels"):
        convert_picture_file(tmp_path / "huge", tmp_path / "made")

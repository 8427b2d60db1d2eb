import hashlib
from pathlib import Path

import pymupdf
import pytest

from storage.models import Work
from tests.support.files import pdf, prose, web_page

STAGES = ["INGESTED", "NORMALIZED", "TEXT_EXTRACTED", "IMAGES_EXTRACTED", "READY"]
DOCX = (Path(__file__).parents[1] / "fixtures" / "footnotes.docx").read_bytes()
JOB = """query($id: ID!) { job(id: $id) {
  jobType status totalDocuments documentsProcessed documentsFailed completedAt
  errorLogs { documentId errorMessage } transitions { nodes { toState } } } }"""


@pytest.mark.both_deployments
async def test_each_format_goes_through_every_stage_whatever_its_name(leadline):
    files = {"a.txt": pdf("valve"), "b.pdf": prose("lever"), "c": DOCX, "d.docx": web_page("cam")}
    documents = await leadline.ingest(files)
    assert [each["contentType"] for each in documents.values()] == ["PDF", "TXT", "DOCX", "HTML"]
    data = await leadline.ask(
        """{ documents { nodes {
      completion transitions { nodes { toState trigger actor } } } } }"""
    )
    for document in data["documents"]["nodes"]:
        history = document["transitions"]["nodes"]
        assert [each["toState"] for each in history] == STAGES
        assert [(each["trigger"], each["actor"]) for each in history[:2]] == [
            ("EXTERNAL", "admin"),
            ("AUTOMATIC", "leadline"),
        ]
        assert document["completion"] == 1


async def test_a_mutation_only_records_and_enqueues(idle):
    payload = await idle.submit({"a.txt": prose("valve")})
    document = (await idle.documents())["a.txt"]
    assert payload["job"]["status"] == "PENDING"
    assert (document["state"], document["settled"], document["text"]) == ("INGESTED", False, None)


async def test_chunks_are_spans_of_the_text_and_cite_their_pages(leadline):
    topics = [f"gear{chr(97 + number)}" for number in range(19)]
    await leadline.ingest({"long.pdf": pdf(*topics)})
    data = await leadline.ask("""{ documents { nodes {
      text contentHash pageCount pagesRead pages { number method }
      chunks(first: 500) { nodes { text start end charCount chunkIndex citation { page label } } } } } }""")
    (document,) = data["documents"]["nodes"]
    assert document["pages"] == [{"number": number, "method": "TEXT_LAYER"} for number in range(1, 20)]
    assert document["pageCount"] == document["pagesRead"] == 19
    assert document["contentHash"] == hashlib.sha256(document["text"].encode()).hexdigest()
    for index, chunk in enumerate(document["chunks"]["nodes"]):
        assert chunk["text"] == document["text"][chunk["start"] : chunk["end"]]
        assert (chunk["chunkIndex"], chunk["charCount"]) == (index, len(chunk["text"]))
        assert topics[chunk["citation"]["page"] - 1] in chunk["text"][:40]
        assert chunk["citation"]["label"].startswith("PDF p")


@pytest.mark.both_deployments
async def test_a_bad_file_fails_alone_and_says_why(leadline):
    bad = {
        "empty.pdf": (b"", "is empty"),
        "also-empty.txt": (b"", "is empty"),
        "blank.html": (b"<!doctype html><html><body><script>draw()</script></body></html>", "no text"),
        "cut.pdf": (pdf("valve", "cam")[:700], "truncated"),
        "locked.pdf": (pdf("valve", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret"), "password"),
        "huge.txt": (b"x" * (2 * 1024 * 1024 + 1), "over the limit of 2 MB"),
        "tool.pdf": (b"\x7fELF\x02\x01\x01" + bytes(500), "PDF"),
    }
    payload = await leadline.submit(
        {"good.txt": prose("valve")} | {name: each[0] for name, each in bad.items()}
    )
    documents = await leadline.settled()
    assert documents["good.txt"]["state"] == "READY"
    for name, (_, cause) in bad.items():
        message = documents[name]["errorMessage"]
        assert (documents[name]["state"], documents[name]["settled"]) == ("FAILED", True)
        assert message.startswith(name)
        assert cause in message
        assert ". " in message, "a remedy follows the cause"
    job = (await leadline.ask(JOB, id=payload["job"]["id"]))["job"]
    assert (job["jobType"], job["documentsProcessed"], job["documentsFailed"]) == ("BATCH", 1, len(bad))
    assert [each["toState"] for each in job["transitions"]["nodes"]] == [
        "PENDING",
        "PROCESSING",
        "PARTIAL_SUCCESS",
    ]
    assert [each["documentId"] for each in job["errorLogs"]] == [documents[name]["id"] for name in bad]


async def test_a_job_of_only_bad_files_fails(idle):
    assert (await idle.submit({"empty.pdf": b""}))["job"]["status"] == "FAILED"


async def test_a_batch_over_100_is_refused_whole(idle):
    payload = await idle.submit({f"{number}.txt": b"%d" % number for number in range(101)})
    assert payload["job"] is None
    assert payload["errors"] == [
        {"code": "INVALID", "message": "A batch holds 1 to 100 files, and this one has 101."}
    ]
    assert await idle.documents() == {}


async def test_the_same_bytes_return_the_existing_document(leadline):
    first = (await leadline.ingest({"a.txt": prose("valve")}))["a.txt"]
    job = (await leadline.submit([("b.txt", prose("valve")), ("c.txt", prose("valve"))]))["job"]
    assert job["files"] == [
        {"filename": name, "duplicate": True, "document": {"id": first["id"]}} for name in ("b.txt", "c.txt")
    ]
    assert (job["status"], job["totalDocuments"]) == ("COMPLETED", 1)
    assert not await Work.exists(holds=True)
    elsewhere = await leadline.ingest({"a.txt": prose("valve")}, corpus="other")
    assert elsewhere["a.txt"]["id"] != first["id"]


async def test_the_same_text_in_other_bytes_is_kept_and_found_once(leadline):
    text = prose("valve").decode()
    documents = await leadline.ingest({"a.txt": text.encode(), "b.txt": (text + "\r\n").encode("utf-16")})
    assert [each["duplicateOf"] for each in documents.values()] == [None, {"filename": "a.txt"}]
    hits = (await leadline.ask('{ search(query: "valve") { citation { document { filename } } } }'))["search"]
    assert hits == [{"citation": {"document": {"filename": "a.txt"}}}]


async def test_a_file_name_never_becomes_a_path(leadline, tmp_path):
    documents = await leadline.ingest({"../../escaped.txt": prose("valve")})
    assert list(documents) == ["escaped.txt"]
    assert not list(tmp_path.parent.rglob("escaped.txt"))

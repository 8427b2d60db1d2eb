import asyncio

import pytest

from storage.models import Document, Job
from tests.support.harness import ADMIN, bearer


async def pieces(count):
    for _ in range(count):
        yield b"word " * 20_000


def upload(leadline, content, headers=None, **params):
    return leadline.http.post(
        "/upload", params=params, content=content, headers=bearer(ADMIN) | (headers or {})
    )


async def test_a_streamed_file_is_stored_whole_and_known_the_second_time(idle):
    first = await upload(idle, pieces(5), filename="a.txt", corpus="new", kind="legal_text")
    second = await upload(idle, pieces(5), filename="b.txt", corpus="new")
    assert first.status_code == 202
    assert (first.json()["duplicate"], second.json()["duplicate"]) == (False, True)
    document = await Document.get(id=second.json()["documentId"])
    assert (document.filename, document.file_size_bytes, document.kind) == ("a.txt", 500_000, "LEGAL_TEXT")
    assert await idle.faults("new") == []


async def test_an_oversized_stream_is_a_failed_document_and_is_not_kept(idle):
    await upload(idle, pieces(30), filename="huge.txt")
    assert "huge.txt is too large: 2.9 MB" in (await Document.get()).error_message
    assert [path for path in (idle.settings.data_dir / "blobs").rglob("*") if path.is_file()] == []


async def test_a_broken_off_upload_records_nothing(idle):
    async def broken():
        yield b"half"
        await asyncio.sleep(0.1)
        raise KeyError

    with pytest.raises(KeyError):
        await upload(idle, broken(), filename="half.txt")
    await upload(idle, b"whole", filename="whole.txt")
    assert list(await idle.documents()) == ["whole.txt"]


async def test_a_wrong_upload_is_explained(idle):
    for params, words in [({}, "Name the file"), ({"filename": "a", "kind": "x"}, "PATENT")]:
        reply = await upload(idle, b"a", **params)
        assert (reply.status_code, words in reply.json()["errors"][0]["message"]) == (400, True)
    data = await idle.ask('mutation { ingestFiles(files: ["a.txt"]) { errors { code } } }')
    assert data["ingestFiles"]["errors"] == [{"code": "INVALID"}]


@pytest.mark.both_deployments
async def test_an_idempotency_key_makes_one_job_however_often_it_is_sent(idle):
    payloads = await asyncio.gather(*(idle.submit({"a.txt": b"a"}, key="k") for _ in range(4)))
    again = await upload(idle, b"a", {"Idempotency-Key": "k"}, filename="a.txt")
    assert {each["job"]["id"] for each in payloads} == {again.json()["jobId"]}
    assert (await idle.submit({"a.txt": b"other"}, key="k"))["errors"][0]["code"] == "CONFLICT"
    assert await Job.all().count() == 1

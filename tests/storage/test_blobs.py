"""One suite for both stores of files."""

import hashlib
import os
import shutil
from uuid import uuid4

import pytest

from domain.errors import BadInput, Unavailable
from storage.blobs import hash_and_write, stream_bytes
from storage.blobs.cache import Cache
from storage.blobs.folder import FolderBlobs
from storage.blobs.s3 import S3Blobs
from storage.database import is_outage
from tests.support.files import files_containing
from tests.support.servers import bucket_url

CORPUS = uuid4()


@pytest.fixture(params=["folder", pytest.param("s3", marks=pytest.mark.cluster)])
async def blobs(request, tmp_path):
    blobs = FolderBlobs(tmp_path) if request.param == "folder" else S3Blobs(bucket_url(), tmp_path)
    yield blobs
    await blobs.close()


async def test_a_large_file_goes_in_and_out_in_pieces(blobs):
    pieces = [os.urandom(2**20) for _ in range(13)]

    async def content():
        for piece in pieces:
            yield piece

    sha256 = await blobs.put(CORPUS, content())
    assert (
        sha256
        == hashlib.sha256(b"".join(pieces)).hexdigest()
        == await hash_and_write(blobs.read(CORPUS, sha256))
    )
    assert max([len(piece) async for piece in blobs.read(CORPUS, sha256)]) < 3 * 2**20
    async with blobs.local(CORPUS, sha256) as path:
        assert path.read_bytes() == b"".join(pieces)


async def test_an_upload_that_breaks_off_leaves_nothing(blobs):
    async def content():
        yield b"A valve"
        raise BadInput("is too large", "Split it.")

    with pytest.raises(BadInput):
        await blobs.put(CORPUS, content())
    assert await blobs.stored(CORPUS) == set()


async def test_a_deleted_file_is_bad_input_but_a_lost_corpus_is_an_outage(blobs):
    kept, gone = [await blobs.put(CORPUS, stream_bytes(content)) for content in (b"", b"valve")]
    async with blobs.local(CORPUS, gone):
        pass
    await blobs.delete(CORPUS, [gone, gone])
    assert list(await blobs.stored(CORPUS)) == [kept]
    assert [await blobs.has(CORPUS, each) for each in (kept, gone)] == [True, False]
    with pytest.raises(BadInput, match="is missing"):
        async with blobs.local(CORPUS, gone):
            pass
    with pytest.raises((Unavailable, OSError)) as raised:
        await hash_and_write(blobs.read(uuid4(), kept))
    assert raised.type is Unavailable or is_outage(raised.value)


@pytest.mark.cluster
@pytest.mark.parametrize("mistake", [("only-for-tests", "a-wrong-secret"), ("@tests", "@no-such-bucket")])
async def test_a_wrong_key_or_bucket_is_an_outage_that_keeps_the_secret(tmp_path, mistake):
    with pytest.raises(Unavailable, match="file store") as raised:
        await S3Blobs(bucket_url().replace(*mistake), tmp_path).check()
    assert "a-wrong-secret" not in str(raised.value)


def test_with_no_credentials_none_are_looked_for(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith("AWS_"):
            monkeypatch.delenv(name)
    with pytest.raises(Unavailable, match="no credentials"):
        S3Blobs("s3://bucket", tmp_path)


async def test_a_held_file_outlasts_its_blob(blobs):
    async with blobs.put_and_hold(CORPUS, stream_bytes(b"valve")) as (sha256, file):
        await blobs.delete(CORPUS, [sha256])
        file.seek(0)
        assert file.read() == b"valve"


async def test_a_deleted_blob_leaves_the_cache_of_every_process(tmp_path):
    async def download(path):
        path.write_bytes(b"confidential")

    server, command = Cache(tmp_path), Cache(tmp_path)
    async with server.copy_of("key", download):
        pass
    command.remove("key")
    assert files_containing(tmp_path, b"confidential") == []
    async with server.copy_of("key", download) as path:
        assert path.read_bytes() == b"confidential"


def test_a_killed_processs_copies_are_removed_and_nothing_else_is(tmp_path):
    live = Cache(tmp_path)
    shutil.copytree(live.folder, tmp_path / ".leadline-killed00")
    for name in (".leadline-killed00/copy", "tmpformat_1/lock", "thumbnails/mine"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("confidential")
    later = Cache(tmp_path)
    assert set(tmp_path.iterdir()) == {live.folder, later.folder, tmp_path / "thumbnails"}

"""All that is stored is private to its user, whatever the umask, and the user's own files are let be."""

import os
import shutil
import stat

import pytest

from tests.released.make_store import HERE
from tests.support.files import drawing, web_page
from tests.support.harness import open_leadline


@pytest.fixture(autouse=True)
def open_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def open_to_others(folder):
    paths = (folder, *folder.rglob("*"))
    return {str(path.relative_to(folder)) for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077}


async def test_a_store_in_folders_with_other_things_is_private_and_leaves_those(over_the_wall, tmp_path, cpu):
    theirs = ["data", "data/index", "data/index/notes.txt", "data/brief.txt", "files", "files/photo.txt"]
    for name in theirs:
        (tmp_path / name).write_text("mine") if "." in name else (tmp_path / name).mkdir()
    async with open_leadline(tmp_path / "data", cpu, blob_url=(tmp_path / "files").as_uri()) as leadline:
        await leadline.worked_through({"a.html": web_page("valve", drawing(1))})
        assert (tmp_path / "data/leadline.sqlite-wal").exists()
        assert open_to_others(tmp_path) == set(theirs)


@pytest.mark.slow
async def test_an_older_store_and_its_upgrade_copy_are_tightened_on_opening(over_the_wall, tmp_path, cpu):
    shutil.unpack_archive(HERE / "format-1.zip", tmp_path)
    data = tmp_path / "data"
    assert {".", "leadline.sqlite", "blobs"} <= open_to_others(data)
    async with open_leadline(data, cpu) as leadline:
        assert (await leadline.submit({"a.txt": b"A valve."}))["errors"] == []
        assert (data / "leadline.format_1.sqlite").exists()
        assert open_to_others(data) == set()

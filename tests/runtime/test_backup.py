import asyncio
import json
import zipfile
from functools import partial

import pytest

from storage import database
from storage.models import Corpus, Secret, Table, Work, WorkerRecord
from tests.support.command import Command
from tests.support.files import drawing, pdf, prose, web_page
from tests.support.harness import eventually, open_leadline
from tests.support.provider import scripted_model

pytestmark = pytest.mark.slow


async def all_rows():
    kept = [model for model in database.tables(Table) if model not in (Secret, WorkerRecord)]
    return {model: sorted(await model.all().values(), key=lambda row: str(row["id"])) for model in kept}


@pytest.mark.both_deployments
async def test_an_embedded_store_comes_back_whole_in_either_deployment(
    over_the_wall, deployment, tmp_path, cpu
):
    files = {
        "a.pdf": pdf("gear", "pin"),
        "b": web_page("valve", drawing(1)),
        "c": web_page("cam", drawing(1, 1)),
    }
    source, backup = Command(tmp_path / "old"), tmp_path / "backup.zip"
    async with open_leadline(source.data_dir, cpu) as old, scripted_model() as provider:
        documents = await old.worked_through(files, vision=provider.model)
        await old.do("reprocess", documents["b"])
        await old.worked_through()
        await old.submit({"unread.txt": prose("lever")})
        link = (await old.field(documents["a.pdf"], "Document", "url"))["url"]
        rows, hits = await all_rows(), await old.search("valve gear")
        await asyncio.to_thread(source, "backup", backup)

    target = partial(asyncio.to_thread, Command(tmp_path, **deployment))
    assert "default: sound" in (await target("restore", backup)).stdout
    async with open_leadline(tmp_path / "data", cpu, **deployment) as new:
        restored = await all_rows()
        # It counts locks, which `verify` takes too.
        assert restored[Corpus][0].pop("revision") >= rows[Corpus][0].pop("revision")
        assert restored == rows
        assert sorted(map(str, await new.search("valve gear"))) == sorted(map(str, hits))
        assert (await new.http.get(link)).content == files["a.pdf"]
        last_id = (await Work.all().order_by("-id").first()).id
        await new.submit({"new.txt": prose("rack")})
        assert await Work.exists(id__gt=last_id)
        assert (await new.worked_through())["unread.txt"]["state"] == "READY"
    assert "has documents. Restore into a new one" in (await target("restore", backup, status=1)).stderr


@pytest.mark.both_deployments
async def test_a_backup_taken_during_ingestion_is_sound_and_resumes(leadline, deployment, tmp_path):
    async def keep_ingesting():
        for number in range(10**6):
            await leadline.submit({f"{number}": web_page(f"cam{number}", drawing(number % 3))})
            await asyncio.sleep(0.4)

    ingesting = asyncio.create_task(keep_ingesting())
    await eventually(lambda: Work.exists(step="hash"))
    await asyncio.to_thread(Command(tmp_path, **deployment), "backup", "backup.zip")
    ingesting.cancel()
    copy = partial(asyncio.to_thread, Command(tmp_path / "copy"))
    assert "default: sound" in (await copy("restore", "backup.zip")).stdout


@pytest.mark.embedded
async def test_a_bad_backup_is_refused_and_leaves_the_store_empty(idle, deployment, tmp_path):
    def altered(name, change):
        with zipfile.ZipFile("good.zip") as good, zipfile.ZipFile(name, "w") as bad:
            for member in good.namelist():
                bad.writestr(member, change(member, good.read(member)))
        return name

    def from_the_future(member, content):
        later = {"format": "leadline-backup", "migrations": ["9999_later"]}
        return json.dumps(later) if member == "manifest.json" else content

    await idle.worked_through({"a": prose("valve")})
    await asyncio.to_thread(Command(tmp_path, **deployment), "backup", "good.zip")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "good.zip").read_bytes()[:5000])
    refusals = {
        "cut.zip": "is damaged, or is not a backup",
        altered("future.zip", from_the_future): "a later release",
        altered(
            "forged.zip", lambda name, content: content + b"!" * name.startswith("blobs")
        ): "has been altered",
    }
    target = partial(asyncio.to_thread, Command(tmp_path / "new"))
    for name, words in refusals.items():
        assert words in (await target("restore", name, status=1)).stderr
    assert "default: sound" in (await target("restore", "good.zip")).stdout

import asyncio
import shutil
import subprocess
import sys
from contextvars import Context
from pathlib import Path

import pytest

import storage
from domain.errors import Unavailable
from storage.database import compact, configuration, snapshot


def test_the_migrations_give_the_tables_that_the_models_declare(tmp_path):
    shutil.copytree(Path(storage.__file__).parent, tmp_path / "storage")
    command = [sys.executable, "-m", "tortoise", "-c", "storage.database.FOR_TOOLS", "makemigrations"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "No changes" in result.stdout


@pytest.mark.both_deployments
def test_processes_that_start_together_migrate_once(deployment, tmp_path):
    (tmp_path / "rows.sqlite").unlink(missing_ok=True)
    command = [sys.executable, "-m", "api", "status"]
    environment = {"LEADLINE_DATABASE_URL": deployment["database_url"], "HOME": str(Path.cwd())}
    processes = [
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) for _ in range(3)
    ]
    for process in processes:
        assert "Corpus default" in process.communicate()[0]
        assert process.returncode == 0


def test_a_managed_databases_url_is_understood():
    (only,) = configuration("postgresql://user:p%40ss@host/rows?sslmode=require&maxsize=3")[
        "connections"
    ].values()
    assert [only["credentials"].get(name) for name in ("password", "ssl", "sslmode", "maxsize")] == [
        "p@ss",
        "require",
        None,
        3,
    ]


@pytest.mark.cluster
async def test_compacting_gives_way_to_a_backup(idle):
    async with snapshot():
        with pytest.raises(Unavailable, match="while a backup"):
            await asyncio.create_task(compact(), context=Context())
    await compact()

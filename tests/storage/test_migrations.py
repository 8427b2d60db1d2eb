import asyncio
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, nullcontext
from pathlib import Path

import pytest
from tortoise import fields
from tortoise.indexes import Index
from tortoise.migrations import Migration
from tortoise.migrations import operations as ops
from tortoise.migrations.schema_editor import SqliteSchemaEditor
from tortoise.migrations.schema_generator.state import State
from tortoise.migrations.schema_generator.state_apps import StateApps

import storage
from storage.database import connection, formats, is_sqlite, migration, sqlite
from tests.released.make_store import HERE
from tests.support.command import Command
from tests.support.servers import new_database

LATER_MIGRATION = """from tortoise import migrations
from tortoise.migrations.operations import RunSQL

class Migration(migrations.Migration):
    dependencies = [("leadline", "{}")]
    operations = [RunSQL("UPDATE document SET filename = 'renamed'")]
"""


def test_the_migrations_give_the_tables_that_the_models_declare(tmp_path):
    shutil.copytree(Path(storage.__file__).parent, tmp_path / "storage")
    command = [sys.executable, "-m", "tortoise", "-c", "storage.database.FOR_TOOLS", "makemigrations"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "No changes" in result.stdout


def new_table(name):
    return ops.CreateModel(name, [("id", fields.IntField(primary_key=True))], {"table": name.lower()})


def new_column(table):
    return ops.AddField(table, "size", fields.IntField(null=True))


def note_columns(apps, editor):
    editor.collected_sql.append(sorted(apps.get_model("leadline", "Old")._meta.db_fields))


@pytest.mark.parametrize(
    "operations",
    [
        lambda: [new_column("Old"), ops.AddIndex("Old", Index(fields=["size"])), ops.RunPython(note_columns)],
        lambda: [new_table("New"), ops.AddField("Old", "new", fields.ForeignKeyField("leadline.New"))],
        lambda: [new_table("New"), new_column("New")],
        lambda: [ops.RunPython(note_columns), new_column("Old")],
        lambda: [new_column("Old"), ops.RenameField("Old", "size", "length")],
    ],
    ids=["additions", "a relation", "a new table's column", "code before a column", "a renaming"],
)
async def test_a_migration_runs_the_statements_that_tortoise_would(operations):
    async def statements(apply):
        editor = SqliteSchemaEditor(sqlite.Client("unused", connection_name="unused"), collect_sql=True)
        state = State({}, StateApps())
        for each in ([new_table("Old")], operations()):
            await apply(type("Step", (Migration,), {"operations": each})("step", "leadline"), state, editor)
        return editor.collected_sql

    expected = await statements(lambda step, state, editor: step.apply(state, schema_editor=editor))
    assert len(expected) > 2
    assert await statements(migration.apply) == expected


@pytest.mark.parametrize(
    "without_tables",
    [lambda: nullcontext("sqlite://rows.sqlite"), pytest.param(new_database, marks=pytest.mark.cluster)],
    ids=["embedded", "cluster"],
)
@pytest.mark.slow
def test_processes_that_start_together_migrate_once(without_tables):
    command = [sys.executable, "-m", "api", "status"]
    with without_tables() as url:
        environment = {"LEADLINE_DATABASE_URL": url, "HOME": str(Path.cwd())}
        processes = [
            subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) for _ in range(3)
        ]
        for process in processes:
            assert "Corpus default" in process.communicate()[0]
            assert process.returncode == 0


@pytest.mark.slow
def test_an_upgrade_that_is_killed_before_it_is_recorded_is_done_again(tmp_path):
    shutil.unpack_archive(HERE / "format-1.zip", tmp_path)
    command = Command(tmp_path)
    with command.signalled(signal.SIGKILL, 1, "INSERT INTO .tortoise_migrations", "status") as process:
        assert process.wait() == -signal.SIGKILL
    assert "default: sound" in command("verify").stdout


@pytest.mark.both_deployments
@pytest.mark.slow
async def test_a_later_release_saves_the_store_and_migrates_it_and_this_one_then_refuses_it(
    idle, deployment, tmp_path
):
    await idle.worked_through({"a.txt": b"A valve."})
    later = tmp_path / "later"
    await asyncio.to_thread(shutil.copytree, Path(storage.__file__).parent, later / "storage")
    (later / "storage/migrations/9999_later.py").write_text(
        LATER_MIGRATION.format(formats.known_migrations()[-1])
    )

    def status(folder):
        environment = {f"LEADLINE_{name.upper()}": value for name, value in deployment.items()}
        command = [sys.executable, "-m", "api", "status", "--data-dir", tmp_path / "data"]
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)

    name = f"format_{len(formats.known_migrations())}"
    migrated, refused = [await asyncio.to_thread(status, folder) for folder in (later, tmp_path)]
    assert (migrated.returncode, name in migrated.stderr, refused.returncode) == (0, True, 1), migrated.stderr
    assert [("from a later release" in line) for line in refused.stderr.splitlines()] == [True]
    assert list(await idle.documents()) == ["renamed"]
    if is_sqlite():
        with closing(sqlite3.connect(tmp_path / f"rows.{name}.sqlite")) as saved:
            rows = saved.execute("SELECT filename FROM document").fetchall()
    else:
        _, rows = await connection().execute_query(f"SELECT filename FROM leadline_{name}.document")
    assert [filename for (filename,) in rows] == ["a.txt"]

"""The development page's steps for a new kind's record, followed on a copy of the source."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.support.command import Command
from tests.support.docs import DOCS

LAYERS = ("actors", "api", "domain", "engines", "graphql_schema", "storage")
MANUAL = "User manual\n\nThe Model QK-4417 valve opens at two bar, and closes again by its own spring."


@pytest.mark.slow
def test_a_record_needs_its_own_files_a_migration_and_one_registration(tmp_path):
    for layer in LAYERS:
        shutil.copytree(DOCS.parent / layer, tmp_path / layer, ignore=shutil.ignore_patterns("static"))
    for name, code in re.findall(
        r"```python\n# (\S+\.py)\n(.*?)```", (DOCS / "development.md").read_text(), re.S
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        with (tmp_path / name).open("x") as file:
            file.write(code)
    kinds = tmp_path / "actors/kinds.py"
    registered = kinds.read_text().replace("patents.KIND,", "patents.KIND, products.KIND,")
    kinds.write_text(f"from actors import products\n{registered}")
    makemigrations = ["-m", "tortoise", "-c", "storage.database.FOR_TOOLS", "makemigrations"]
    subprocess.run([sys.executable, *makemigrations], check=True)

    leadline = Command(tmp_path)  # It runs the copy, since that is in the working directory.
    (tmp_path / "manual.txt").write_text(MANUAL)
    leadline("ingest", "manual.txt")
    assert leadline.ask("{ documents { nodes { shortName product { modelNumber } } } }")["documents"] == {
        "nodes": [{"shortName": "QK-4417", "product": {"modelNumber": "QK-4417"}}]
    }
    leadline("purge", "manual.txt", "--reason", "A protective order.", "--yes")
    files = [path for path in leadline.data_dir.rglob("*") if path.is_file()]
    assert [path for path in files if b"QK-4417" in path.read_bytes()] == []

"""Writes a small store of today's format, with what its queries answer, for later releases to open.

    python -m tests.released.make_store

It needs the embedding model, and LEADLINE_PARSER_MODEL unless a spaCy model is installed.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from storage.database import formats
from tests.support.files import EXAMPLES

HERE = Path(__file__).parent
QUERY = """{
  documents { nodes { filename state kind shortName exhibit contentHash text revisions { number }
    patent { number title claims { number limitations { label text citation { label } } } }
    corrections { nodes { status before after } }
    pages { number kind } chunks { nodes { start end citation { label } } }
    images { nodes { label state numerals { numeral name } diagram { id description { text source } } } } } }
  tasks(filter: {statuses: [OPEN, RESOLVED]}) { nodes { type status decision rationale } }
  charts { nodes { name rows { cells { evidence { status quotation citation { label } } } } } }
  events(first: 20) { nodes { kriya roles { karaka text } } }
  transitions(first: 500) { nodes { toState actor reason } }
}"""


def rows_in(database):
    with closing(sqlite3.connect(database)) as db:
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: db.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0] for name in tables}


def fill(folder):
    def run(*words):
        command = [sys.executable, "-m", "api", *map(str, words), "--data-dir", str(folder)]
        named = os.environ | {"LOGNAME": "example"}
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=named).stdout

    def ask(query):
        return json.loads(run("query", query))["data"]

    run("ingest", EXAMPLES)
    (task,) = ask("{ tasks { nodes { id } } }")["tasks"]["nodes"]
    run("review", task["id"], "--decide", "reject", "--reason", "The blade became a roller.")
    run("reprocess", "sipstand", "--reason", "To keep two readings.")
    run("edit", "us99000001", "--short-name", "Stand", "--exhibit", "1003")
    run(
        "corrections",
        "correct",
        "us99000001",
        "potted plant without",
        "potted shrub without",
        "--occurrence",
        "1",
    )
    run("figures", "label", "us99000002", "2", "2A", "--reason", "To keep an edit.")
    run("graph", "us99000001", "--generator", "parser", "--claims")
    run("chart", "us99000002", "--against", "us99000001", "--claims", "1")
    (chart,) = ask("{ charts { nodes { rows { cells { evidence { id } } } } } }")["charts"]["nodes"]
    evidence, *_ = (each for row in chart["rows"] for cell in row["cells"] for each in cell["evidence"])
    ask(f'mutation {{ acceptEvidence(id: "{evidence["id"]}") {{ errors {{ code }} }} }}')
    run("token", "create", "reader", "--grant", "default=VIEWER")
    return {"query": QUERY, "answer": ask(QUERY), "rows": rows_in(folder / "leadline.sqlite")}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "expected.json").write_text(json.dumps(fill(Path(scratch, "data"))))
        shutil.make_archive(str(HERE / f"format-{len(formats.known_migrations())}"), "zip", scratch)

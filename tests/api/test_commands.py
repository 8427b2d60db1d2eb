import json
import shlex
import socket
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import httpx
import pymupdf
import pytest

from tests.support.command import Command, read_until
from tests.support.files import pdf, prose


@pytest.fixture
def command(tmp_path):
    return Command(tmp_path)


@pytest.mark.slow
def test_the_demo_finds_what_the_examples_hold_and_its_suggestions_work(command):
    said = command("demo", "--exit", "--port", 0).stdout
    assert "3 documents settled, none failed" in said
    assert "verified to repeat another" in said
    assert "like FIG. 2 of us99000001-watering-stand.pdf" in said
    search, show, look, decide, _ = (
        shlex.split(line)[1:] for line in said.split("What to try next\n")[1].splitlines()
    )
    assert "us99000001-watering-stand.pdf, " in command(*search).stdout
    assert "Open task" in command(*show).stdout
    assert "Are they the same figure?" in command(*look).stdout
    assert Path("overlay.png").read_bytes().startswith(b"\x89PNG")
    assert "roller-valve.pdf is READY" in command(*decide).stdout
    command("purge", "us99000001", "--reason", "Sent in error.", "--yes")
    assert (
        command.ask('{ documents(corpus: "demo") { nodes { settled } } }')["documents"]["nodes"]
        == [{"settled": True}] * 2
    )
    assert "demo: sound" in command("verify").stdout


@pytest.mark.slow
def test_ingest_splits_a_large_folder_and_reports_bad_files(command, tmp_path):
    folder = tmp_path / "matter"
    (folder / ".hidden").mkdir(parents=True)
    (folder / ".hidden" / "skipped.txt").write_text("skipped")
    (folder / "[red]notes.txt").write_bytes(prose("escapement"))
    (folder / "broken-link.pdf").symlink_to("nowhere")
    for number in range(100):
        (folder / f"{number}.txt").touch()
    with (folder / "huge.pdf").open("wb") as file:
        file.truncate(3 * 2**30)

    said = command("ingest", folder, "--corpus", "acme", status=1).stdout
    assert "103 documents settled, 102 failed" in said
    assert "huge.pdf is too large: 3,072.0 MB, over the limit of 500 MB" in said
    assert "broken-link.pdf could not be opened" in said
    data = command.ask("""{ jobs(corpus: "acme") { nodes { totalDocuments status } }
      documents(corpus: "acme", filter: {filenameContains: "huge"}) { nodes { fileSizeBytes } } }""")
    assert data["jobs"]["nodes"] == [
        {"totalDocuments": 100, "status": "FAILED"},
        {"totalDocuments": 3, "status": "PARTIAL_SUCCESS"},
    ]
    assert data["documents"]["nodes"] == [{"fileSizeBytes": 3 * 2**30}]
    found = command("search", "escapement", "--corpus", "acme")
    assert found.stdout.startswith("1. [red]notes.txt, characters 1-")
    assert "keywords only" in found.stderr
    assert command("show", "NOTES", "--text").stdout.encode() == prose("escapement") + b"\n"
    assert "103 (102 FAILED, 1 READY)" in command("status").stdout


@pytest.mark.slow
def test_the_server_signs_in_its_first_user_and_shares_the_store_with_commands(command, tmp_path):
    (tmp_path / "a.txt").write_bytes(prose("valve"))
    with command.started("serve", "--port", 0) as server:
        url, token = read_until(server, r"Sign in: (\S+)/#token=(\S+)").groups()
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as http:
            assert "<title>Leadline" in http.get("/").text
            viewer = command("token", "create", "paralegal", "--grant", "default=viewer").stdout.strip()
            cursor = command.ask("{ corpus { cursor } }")["corpus"]["cursor"]
            body = {"query": f'subscription {{ transitions(after: "{cursor}") {{ toState }} }}'}
            headers = {"Authorization": f"Bearer {viewer}", "Accept": "text/event-stream"}
            with http.stream("POST", "/graphql", json=body, headers=headers) as events:
                command("ingest", tmp_path / "a.txt")
                assert any("COMPLETED" in line for line in events.iter_lines())
            command("token", "revoke", "paralegal")
            assert "default=VIEWER" in command("token", "list").stdout
            asking = {"query": "{ viewer { name } }"}
            replies = [
                http.post("/graphql", json=asking, headers={"Authorization": f"Bearer {each}"})
                for each in (token, viewer)
            ]
            assert [reply.status_code for reply in replies] == [200, 401]
        server.terminate()
        assert server.wait(60) == 0


@pytest.mark.slow
def test_mistakes_get_one_clear_line_and_the_right_status(command, tmp_path):
    assert "does not exist" in command("ingest", "nowhere.pdf", status=2).stderr
    assert "There is no store" in command("verify", "--data-dir", "typo", status=1).stderr
    assert "no corpus named 'typo'" in command("search", "a", "--corpus", "typo", status=1).stderr
    assert "is not JSON" in command("query", "{ viewer { name } }", "--variables", "{", status=2).stderr
    assert "errors" in json.loads(command("query", stdin="{ nothing }", status=1).stdout)
    assert "LEADLINE_SLOTS" in Command(tmp_path, slots=0)("status", status=2).stderr
    (tmp_path / "file").touch()
    assert "cannot be used" in command("status", "--data-dir", tmp_path / "file", status=1).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert (
            "Choose another with --port"
            in command("serve", "--port", taken.getsockname()[1], status=1).stderr
        )


def test_help_loads_no_heavy_library():
    code = "import sys, api.cli; print(*{'strawberry', 'tortoise', 'numpy', 'pydantic'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_the_version_is_the_package_s(command):
    assert command("--version").stdout == f"leadline {version('leadline')}\n"


def test_the_committed_schema_is_current(command):
    assert command("schema").stdout == (Path(__file__).parents[2] / "schema.graphql").read_text()


@pytest.mark.slow
def test_a_locked_file_is_unlocked_quoted_and_exported(command, tmp_path):
    (tmp_path / "a.pdf").write_bytes(
        pdf("valve", "cam", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="pw")
    )
    said = command("ingest", tmp_path / "a.pdf", "ftp://a.example/b.pdf", status=1).stdout
    assert "b.pdf is not an http or https URL" in said
    assert "READY" in command("unlock", "a.pdf", stdin="pw\n").stdout
    found = command("show", "a.pdf", "--locate", "the cam of part 3").stdout
    assert found == "a.pdf, PDF p. 2 (not word for word)\nThe cam of part 3\n"
    assert command("show", "a.pdf", "--at", "PDF p. 2").stdout.startswith(
        "a.pdf, PDF p. 2\nThe cam of part 0"
    )
    assert command("show", "a.pdf", "--markdown").stdout.startswith("The valve of part 0")

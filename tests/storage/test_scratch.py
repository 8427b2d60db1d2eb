"""A sweep removes what a killed process left, and nothing else."""

import subprocess
import sys
from pathlib import Path

from storage.files import scratch
from tests.support.files import files_containing

# As on a file system that has no unnamed files.
KILLED_BACKUP = """
import os, pathlib, signal
from storage.files import atomic, scratch
vars(os).pop("O_TMPFILE", None)
data, target = pathlib.Path("data"), pathlib.Path("backups/all.zip")
with scratch.temporary_folder(data) as workspace, atomic.pending_file(target, 0o600) as draft:
    scratch.tie(workspace, draft.folder)
    draft.file.write(b"quokka")
    draft.sync()
    os.kill(os.getpid(), signal.SIGKILL)
"""


def test_a_sweep_of_the_data_folder_takes_a_killed_backups_draft_from_beside_its_target(tmp_path):
    data, backups = tmp_path / "data", tmp_path / "backups"
    (theirs := data / ".leadline-settings").mkdir(parents=True)
    (theirs / "mine.txt").touch()
    backups.mkdir()
    subprocess.run(
        [sys.executable, "-c", KILLED_BACKUP], env={"PYTHONPATH": Path(__file__).parents[2]}, check=False
    )
    assert files_containing(backups, b"quokka") == ["all.zip"]
    with scratch.temporary_folder(data) as live:
        scratch.sweep(data)
        assert (set(data.iterdir()), list(backups.iterdir())) == ({theirs, live}, [])

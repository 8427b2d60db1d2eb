"""The tutorial's commands, as they are printed."""

import re
import shlex

import docx
import pytest

from tests.support import files
from tests.support.command import Command
from tests.support.docs import DOCS


@pytest.mark.slow
def test_from_a_folder_to_a_chart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(files.EXAMPLES.parent)
    lines = re.findall(r"(?m)^\./run (.*)", (DOCS / "tutorial.md").read_text())
    said = [Command(tmp_path)(*shlex.split(line)).stdout for line in lines]
    expected = (
        "3 documents settled",
        "APPROVE_DUPLICATE",
        "1[a]",
        "Stand",
        "tube",
        "Ex. 1003",
        "2:",
        "chart.docx",
    )
    assert [(words, text) for words, text in zip(expected, said, strict=True) if words not in text] == []
    evidence = "".join(row.cells[1].text for row in docx.Document("chart.docx").tables[0].rows)
    assert ("Ex. 1003 (Stand)" in evidence, "FIG." in evidence, "Proposed" in evidence) == (True, True, True)

"""Every path and test that docs/requirements.md names exists."""

import ast
import re

from tests.support.docs import DOCS

ROOT = DOCS.parent
PAGE = (DOCS / "requirements.md").read_text()
ROWS = re.findall(r"^\| (?!Requirement )(.+) \| (.+) \| (.+) \|$", PAGE, re.MULTILINE)


def quoted(cell):
    return re.findall(r"`([^`]+)`", cell)


def names_in(path):
    """Its tests, and their cases that have an `id`, as pytest names them."""
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name.startswith("test_"):
            yield node.name
            for each in (part for decorator in node.decorator_list for part in ast.walk(decorator)):
                if isinstance(each, ast.keyword) and each.arg == "id":
                    yield f"{node.name}[{ast.literal_eval(each.value)}]"


def exists(test):
    path, _, name = test.partition("::")
    return (ROOT / path).is_file() and name in names_in(ROOT / path)


def test_every_row_names_its_code_and_its_test():
    assert len(ROWS) == len(re.findall(r"^\|(?!---| Requirement )", PAGE, re.MULTILINE)) > 0
    assert [said for said, built, tested in ROWS if not (quoted(built) and quoted(tested))] == []


def test_every_path_exists():
    assert [path for _, built, _ in ROWS for path in quoted(built) if not (ROOT / path).exists()] == []


def test_every_test_exists():
    assert [test for _, _, tested in ROWS for test in quoted(tested) if not exists(test)] == []

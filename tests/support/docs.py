"""Reads the examples out of the docs."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def operations(page):
    """By name."""
    blocks = re.findall(r"```graphql\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    return {re.match(r"\w+ (\w+)", block)[1]: block for block in blocks}

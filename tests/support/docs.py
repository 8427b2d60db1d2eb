"""Extracts the GraphQL examples from the docs, so that tests can run them."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def operations(page):
    """Return the GraphQL operations in a page of the docs, keyed by operation name."""
    blocks = re.findall(r"```graphql\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    return {re.match(r"\w+ (\w+)", block)[1]: block for block in blocks}

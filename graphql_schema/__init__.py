"""The GraphQL API: a package for each subject, and the machinery that they share in `core`.

Start at `schema`, which assembles the root types. In each subject, `queries`, `mutations` and `subscriptions`
hold the operations, `enums` describes its enums, and the other modules hold its types.

The strings passed to `column`, `resolver` and `expose` are the descriptions that clients read in the schema.
"""

from importlib import import_module
from pathlib import Path


def import_modules(pattern: str) -> None:
    """Import the subjects' modules whose file names match, so that their types register themselves."""
    for path in sorted(Path(__file__).parent.glob(f"*/{pattern}")):
        import_module(f"{__name__}.{path.parent.name}.{path.stem}")


# Expose the enums before any type uses one, or Strawberry would register it without its descriptions.
import_modules("enums.py")

"""The GraphQL API: a package for each subject, and the machinery that they share in `core`.

Start at `schema`, which puts the root types together. In each subject, `queries`, `mutations` and
`subscriptions` hold the operations, `enums` describes its enums, and the other modules hold its types.
"""

from importlib import import_module
from pathlib import Path


def import_modules(pattern: str) -> None:
    """Import the subjects' modules whose file names match, so that their types register themselves."""
    for path in sorted(Path(__file__).parent.glob(f"*/{pattern}")):
        import_module(f"{__name__}.{path.parent.name}.{path.stem}")


# Before any type that uses an enum, or Strawberry would expose the enum without its descriptions.
import_modules("enums.py")

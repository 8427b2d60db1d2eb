"""Lets one module add fields to another's type, as GraphQL's `extend type` does.

Two types can then refer to each other while their modules import one way: `figures` gives `Image` its
`document`, and also gives `Document` its `images`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from strawberry.types.field import StrawberryField

Class = TypeVar("Class", bound=type)


class _Extension(NamedTuple):
    """Fields that are waiting to be inserted into another type's list of fields."""

    fields_of_type: list[StrawberryField]
    added: list[StrawberryField]
    after: str | None

    @property
    def position(self) -> int | None:
        """The index at which to insert the fields, or None until the field that they follow exists."""
        if self.after is None:
            return len(self.fields_of_type)
        names = [field.python_name for field in self.fields_of_type]
        return names.index(self.after) + 1 if self.after in names else None


_pending: list[_Extension] = []


def extend(view: Any, *, after: str | None = None) -> Callable[[Class], Class]:
    """Add the decorated class's resolvers to the GraphQL type `view`.

    The class subclasses `view` only so that `self` has the right type. `after` names the field that the new
    ones follow in the printed schema. By default they come last.
    """

    def register(cls: Class) -> Class:
        added = {name: each for name, each in vars(cls).items() if isinstance(each, StrawberryField)}
        for name, field in added.items():
            field.python_name, field.origin = name, cls
        _pending.append(_Extension(view.__strawberry_definition__.fields, list(added.values()), after))
        return cls

    return register


def apply_extensions() -> None:
    """Insert the fields registered with `extend` into their types. Call this once, after all imports."""
    while _pending:
        ready = next((each for each in _pending if each.position is not None), None)
        if ready is None:
            raise LookupError(f"`extend` follows a field that does not exist: {_pending[0].after}")
        ready.fields_of_type[ready.position : ready.position] = ready.added
        _pending.remove(ready)

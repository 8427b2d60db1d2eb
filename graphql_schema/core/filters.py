"""What the subjects' list filters share: matching by id, and sorting by time."""

from enum import Enum
from typing import Annotated
from uuid import UUID

import strawberry

from graphql_schema.core.enums import expose
from graphql_schema.core.views import parse_id
from storage.queries.paging import Order


def filter_id(id_: str | None) -> UUID | None:
    """Parse an id for use in a filter. A malformed id becomes the nil UUID, which matches nothing."""
    return None if id_ is None else parse_id(id_) or UUID(int=0)


class TimeOrder(Enum):
    OLDEST = "OLDEST"
    NEWEST = "NEWEST"

    def on(self, *columns: str) -> Order:
        """Return the `Order` that sorts by these columns in this direction."""
        return Order(columns, descending=self is TimeOrder.NEWEST)


expose(TimeOrder, "How to sort by time.", OLDEST="The earliest first.", NEWEST="The latest first.")
TimeOrderArg = Annotated[TimeOrder, strawberry.argument("Whether the oldest or the newest come first.")]

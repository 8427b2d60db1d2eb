"""How lists are narrowed and sorted."""

from enum import Enum
from typing import Annotated
from uuid import UUID

import strawberry

from graphql_schema.core.enums import expose
from graphql_schema.core.views import parse_id
from storage.queries.paging import Order


def as_uuid(id_: str | None) -> UUID | None:
    """One that is malformed matches nothing."""
    return None if id_ is None else parse_id(id_) or UUID(int=0)


class TimeOrder(Enum):
    OLDEST = "OLDEST"
    NEWEST = "NEWEST"

    def on(self, *columns: str) -> Order:
        return Order(columns, descending=self is TimeOrder.NEWEST)


expose(TimeOrder, "How to sort by time.", OLDEST="The earliest first.", NEWEST="The latest first.")
ByTime = Annotated[TimeOrder, strawberry.argument("Their order.")]

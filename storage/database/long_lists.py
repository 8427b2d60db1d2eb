"""Lets `__in` and `__not_in` take a list of any length.

Tortoise binds one parameter for each value, and both databases refuse a statement with over 32,767.
A long list is therefore bound as one parameter, in a way that each dialect supplies.
"""

from collections.abc import Callable
from typing import Any

from pypika_tortoise.terms import Criterion, Term
from tortoise.filters import is_in, not_in

LONGEST_SPELLED_OUT = 200

Filter = Callable[[Term, Any], Criterion]


def list_filters(in_one_parameter: Filter) -> dict[Any, Any]:
    """Return replacements for Tortoise's two filters, for an executor's `FILTER_FUNC_OVERRIDE`."""

    def among(field: Term, values: Any) -> Criterion:
        return in_one_parameter(field, values) if _is_long(values) else is_in(field, values)

    def not_among(field: Term, values: Any) -> Criterion:
        if _is_long(values):
            return in_one_parameter(field, values).negate() | field.isnull()
        return not_in(field, values)

    return {is_in: among, not_in: not_among}


def _is_long(values: Any) -> bool:
    return isinstance(values, list) and len(values) > LONGEST_SPELLED_OUT

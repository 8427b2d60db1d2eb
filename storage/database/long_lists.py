"""Lets `__in` and `__not_in` take a list of any length.

Tortoise binds one parameter for each value, and both databases refuse a statement with over 32,767.
A long list is therefore bound as one parameter, in a way that each dialect supplies.
"""

from collections.abc import Callable
from typing import Any

from pypika_tortoise.terms import Criterion, Term
from tortoise.filters import is_in, not_in

MAX_SEPARATE_PARAMETERS = 200
"""The longest list that is still bound as one parameter for each value."""

Filter = Callable[[Term, Any], Criterion]


def list_filters(in_one_parameter: Filter) -> dict[Any, Any]:
    """Return replacements for Tortoise's `is_in` and `not_in`, for an executor's `FILTER_FUNC_OVERRIDE`."""

    def filter_in(field: Term, values: Any) -> Criterion:
        return in_one_parameter(field, values) if _is_long(values) else is_in(field, values)

    def filter_not_in(field: Term, values: Any) -> Criterion:
        if _is_long(values):
            return in_one_parameter(field, values).negate() | field.isnull()
        return not_in(field, values)

    return {is_in: filter_in, not_in: filter_not_in}


def _is_long(values: Any) -> bool:
    return isinstance(values, list) and len(values) > MAX_SEPARATE_PARAMETERS

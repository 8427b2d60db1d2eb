"""The reference page, written from the commands, the settings and the limits themselves."""

from collections.abc import Iterable, Iterator
from enum import EnumMeta
from typing import Any, get_args

from actors.documents.citations import LONGEST_QUOTE
from actors.search import queries
from api.http.endpoint import LARGEST_OPERATION, MOST_SUBSCRIPTIONS, TO_BE_REFUSED
from api.settings import Settings
from domain.documents.jobs import LARGEST_BATCH, MEGABYTE
from graphql_schema.audit.queries import MAX_LINEAGE_DEPTH
from graphql_schema.core.limits import (
    DEEPEST,
    LARGEST_PAGE,
    LONGEST_LIST,
    MOST_ALIASES,
    MOST_ITEMS,
    MOST_OBJECTS,
    MOST_TOKENS,
)
from graphql_schema.core.quotas import MOST_QUERIES_AT_ONCE
from storage.queries.lineage import MOST_RECORDS


def as_markdown(root_command: Any) -> str:
    """Return the page. `root_command` is `leadline` itself, as Typer has built it."""
    parts = (
        "# Reference\n\n`leadline reference` writes this page from the code.",
        "## Settings\n\nA flag outranks a variable, which outranks `.env` in the working directory.",
        _table(("Variable", "Default", "Meaning"), _settings()),
        "## Limits",
        _table(("What", "At most"), ((what, f"{most:,}") for what, most in _limits().items())),
        "## Commands",
        *_commands(root_command, "leadline"),
    )
    return "\n\n".join(parts) + "\n"


def _settings() -> Iterator[tuple[str, str, str]]:
    for name, field in Settings.model_fields.items():
        value = None if field.default_factory else field.default
        shown = ",".join(value) if isinstance(value, list) else str(value)
        shown = shown.lower() if isinstance(value, bool) else shown.removesuffix(".0")
        yield f"`LEADLINE_{name.upper()}`", "" if value is None else f"`{shown}`", field.description or ""


def _limits() -> dict[str, int]:
    return {
        "Depth of an operation": DEEPEST,
        "Its aliases": MOST_ALIASES,
        "Its lexical tokens": MOST_TOKENS,
        "Objects that it could return, with every page full and each plain list as 10": MOST_OBJECTS,
        "Items that its connections do return": MOST_ITEMS,
        "Queries that run at once for one token; others wait their turn": MOST_QUERIES_AT_ONCE,
        "Items in one page": LARGEST_PAGE,
        "MB in a request without files, or a WebSocket message": LARGEST_OPERATION // MEGABYTE,
        "MB in a multipart request from a token that is MANAGER nowhere": TO_BE_REFUSED // MEGABYTE,
        "Subscriptions on one WebSocket": MOST_SUBSCRIPTIONS,
        "Files in a job": LARGEST_BATCH,
        "Characters in a search query": queries.LONGEST_QUERY,
        "Characters in a quotation to locate": LONGEST_QUOTE,
        "Places that `locate` or `mentions` gives at once; more must be paged": LONGEST_LIST,
        "Depth of `lineage`": MAX_LINEAGE_DEPTH,
        "Its edges; `truncated` says when there were more": MOST_RECORDS,
    }


def _commands(group: Any, path: str) -> Iterator[str]:
    for name, command in sorted(group.commands.items()):
        if hasattr(command, "commands"):
            yield from _commands(command, f"{path} {name}")
            continue
        yield f"### `{path} {name}`\n\n{command.help}"
        if command.params:
            yield _table(("Takes", "Meaning"), map(_parameter, command.params))


def _parameter(parameter: Any) -> tuple[str, str]:
    is_option = parameter.param_type_name == "option"
    names = parameter.opts + parameter.secondary_opts if is_option else [parameter.metavar or parameter.name]
    said, annotation = [parameter.help or ""], parameter.type_descriptor.annotation
    for choices in (annotation, *get_args(annotation)):
        if isinstance(choices, EnumMeta):
            said.append(f"One of: {', '.join(choices)}.")
    if usual := parameter.show_default if isinstance(parameter.show_default, str) else parameter.default:
        said.append(f"Default: {usual}.")
    return ", ".join(f"`{name}`" for name in names), " ".join(said).strip()


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = (headings, ("---",) * len(headings), *rows)
    return "\n".join(f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |" for line in lines)

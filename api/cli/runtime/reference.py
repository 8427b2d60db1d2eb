"""Generates docs/reference.md from the settings, the limits and the commands' help."""

from collections.abc import Iterable, Iterator
from enum import EnumMeta
from typing import Any, get_args

from actors.documents.citations import MAX_QUOTE_LENGTH
from actors.search import queries
from api.http.endpoint import MAX_NON_MANAGER_UPLOAD_BYTES, MAX_OPERATION_BYTES, MAX_SUBSCRIPTIONS
from api.settings import Settings
from domain.documents.jobs import (
    MAX_ATTACHED_BYTES,
    MAX_ATTACHED_FILES,
    MAX_ATTACHMENT_DEPTH,
    MAX_BATCH_FILES,
    MEGABYTE,
)
from graphql_schema.audit.queries import MAX_LINEAGE_DEPTH
from graphql_schema.core.limits import (
    MAX_ALIASES,
    MAX_ESTIMATED_OBJECTS,
    MAX_LIST_ITEMS,
    MAX_LIST_LENGTH,
    MAX_OPERATION_TOKENS,
    MAX_PAGE_SIZE,
    MAX_QUERY_DEPTH,
)
from graphql_schema.core.quotas import MAX_CONCURRENT_QUERIES
from storage.queries.lineage import MAX_RECORDS


def as_markdown(root_command: Any) -> str:
    """Return the reference page as Markdown. `root_command` is the `leadline` command as Typer builds it."""
    parts = (
        "# Reference\n\n`leadline reference` writes this page from the code.",
        "## Settings\n\nA flag overrides an environment variable, "
        "which overrides `.env` in the working directory.",
        _markdown_table(("Variable", "Default", "Meaning"), _setting_rows()),
        "## Limits",
        _markdown_table(("What", "At most"), ((what, f"{most:,}") for what, most in _limits().items())),
        "## Commands",
        *_command_sections(root_command, "leadline"),
    )
    return "\n\n".join(parts) + "\n"


def _setting_rows() -> Iterator[tuple[str, str, str]]:
    """Yield the variable, the default and the description of each setting."""
    for name, field in Settings.model_fields.items():
        value = None if field.default_factory else field.default
        shown = ",".join(value) if isinstance(value, list) else str(value)
        shown = shown.lower() if isinstance(value, bool) else shown.removesuffix(".0")
        yield f"`LEADLINE_{name.upper()}`", "" if value is None else f"`{shown}`", field.description or ""


def _limits() -> dict[str, int]:
    """Return the API's fixed limits, keyed by their descriptions."""
    return {
        "Depth of a GraphQL operation": MAX_QUERY_DEPTH,
        "Aliases in an operation": MAX_ALIASES,
        "Lexical tokens in an operation": MAX_OPERATION_TOKENS,
        "Objects that an operation could return, if pages are full and lists have 10": MAX_ESTIMATED_OBJECTS,
        "Items that an operation's connections actually return": MAX_LIST_ITEMS,
        "Queries that run at once for one token; others wait their turn": MAX_CONCURRENT_QUERIES,
        "Items in one page": MAX_PAGE_SIZE,
        "MB in a request without files, or a WebSocket message": MAX_OPERATION_BYTES // MEGABYTE,
        "MB in a multipart request from a token with no MANAGER role": MAX_NON_MANAGER_UPLOAD_BYTES
        // MEGABYTE,
        "Subscriptions on one WebSocket": MAX_SUBSCRIPTIONS,
        "Files in a job": MAX_BATCH_FILES,
        "Files embedded in one PDF, at all depths; the rest are reported as unread": MAX_ATTACHED_FILES,
        "MB of those files": MAX_ATTACHED_BYTES // MEGABYTE,
        "Depth of files embedded in one another": MAX_ATTACHMENT_DEPTH,
        "Characters in a search query": queries.MAX_QUERY_LENGTH,
        "Characters in a quotation to locate": MAX_QUOTE_LENGTH,
        "Places that `locate` or `mentions` gives at once; more must be paged": MAX_LIST_LENGTH,
        "Depth of `lineage`": MAX_LINEAGE_DEPTH,
        "Edges in `lineage`; `truncated` says when there were more": MAX_RECORDS,
    }


def _command_sections(group: Any, path: str) -> Iterator[str]:
    """Yield the Markdown for each command in a group and its subgroups, in alphabetical order."""
    for name, command in sorted(group.commands.items()):
        if hasattr(command, "commands"):
            yield from _command_sections(command, f"{path} {name}")
            continue
        yield f"### `{path} {name}`\n\n{command.help}"
        if command.params:
            yield _markdown_table(("Argument or option", "Meaning"), map(_parameter_row, command.params))


def _parameter_row(parameter: Any) -> tuple[str, str]:
    """Return a parameter's names, and its help followed by its choices and default."""
    is_option = parameter.param_type_name == "option"
    names = parameter.opts + parameter.secondary_opts if is_option else [parameter.metavar or parameter.name]
    sentences, annotation = [parameter.help or ""], parameter.type_descriptor.annotation
    for choices in (annotation, *get_args(annotation)):
        if isinstance(choices, EnumMeta):
            sentences.append(f"One of: {', '.join(choices)}.")
    if (
        default_value := parameter.show_default
        if isinstance(parameter.show_default, str)
        else parameter.default
    ):
        sentences.append(f"Default: {default_value}.")
    return ", ".join(f"`{name}`" for name in names), " ".join(sentences).strip()


def _markdown_table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = (headings, ("---",) * len(headings), *rows)
    return "\n".join(f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |" for line in lines)

"""`leadline corpus`."""

from typing import Any

from actors import corpora, spending
from api.commands import DONE, Store
from api.commands.output import table
from domain.errors import ErrorCode, Refusal
from storage.models import Corpus, Document


async def list_all(store: Store) -> int:
    await _show(await corpora.chosen(None))
    return DONE


async def create(store: Store, name: str) -> int:
    await _show([await corpora.create(store.services, store.principal, name)])
    return DONE


async def configure(
    store: Store, name: str, outside_models: bool | None, budget_usd: str | None, budget_tokens: str | None
) -> int:
    rules: dict[str, Any] = {} if outside_models is None else {"outside_models": outside_models}
    for rule, given, kind in (("budget_usd", budget_usd, float), ("budget_tokens", budget_tokens, int)):
        if given is not None:
            rules[rule] = _budget(given, kind)
    await _show([await spending.configure(store.services, store.principal, name, **rules)])
    return DONE


def _budget(given: str, kind: type) -> Any:
    try:
        return None if given.lower() == "none" else kind(given.replace(",", "").lstrip("$"))
    except ValueError as error:
        raise Refusal(ErrorCode.INVALID, f"{given!r} is not a budget. Give a number, or `none`.") from error


async def _show(shown: list[Corpus]) -> None:
    rows = [
        (
            each.name,
            await Document.filter(corpus_id=each.id).count(),
            "allowed" if each.outside_models else "forbidden",
            f"${each.spent_usd:,.2f}" + ("" if each.budget_usd is None else f" of ${each.budget_usd:,.2f}"),
            f"{each.spent_tokens:,}" + ("" if each.budget_tokens is None else f" of {each.budget_tokens:,}"),
        )
        for each in shown
    ]
    table(("Corpus", "Documents", "Outside models", "Spent", "Tokens"), rows)

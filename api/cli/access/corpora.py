"""`leadline corpus`, and `leadline designate`."""

from typing import Any

from actors.access import corpora as access_corpora
from actors.access import model_rules
from api.cli.core.lookup import find_document
from api.cli.core.output import say, table
from api.cli.core.runner import DONE, Store
from domain.errors import ErrorCode, Refusal
from domain.llm.prompts import Price
from storage.models import Corpus, Document
from storage.queries import corpora


async def list_all(store: Store) -> int:
    await _show(await corpora.chosen(None))
    return DONE


async def create(store: Store, name: str) -> int:
    await _show([await access_corpora.create(store.services, store.principal, name)])
    return DONE


async def configure(
    store: Store,
    name: str,
    leave: dict[str, bool | None],
    budget_usd: str | None,
    budget_tokens: str | None,
    prices: list[str],
) -> int:
    rules: dict[str, Any] = {rule: allowed for rule, allowed in leave.items() if allowed is not None}
    for rule, given, kind in (("budget_usd", budget_usd, float), ("budget_tokens", budget_tokens, int)):
        if given is not None:
            rules[rule] = _budget(given, kind)
    priced = dict(map(_price, prices))
    await _show([await model_rules.configure(store.services, store.principal, name, priced, **rules)])
    return DONE


async def designate(store: Store, name: str, corpus: str | None, designated: bool | None, reason: str) -> int:
    found = await find_document(name, corpus)
    document = await model_rules.designate(store.services, store.principal, found.id, designated, reason)
    say(f"{document.filename} is {'designated' if document.is_designated else 'not designated'}.")
    return DONE


def _price(given: str) -> tuple[str, Price | None]:
    model, _, amounts = given.rpartition("=")
    if amounts.lower() == "none":
        return model, None
    try:
        sent, received = (float(each.strip().lstrip("$")) for each in amounts.split(","))
    except ValueError as error:
        remedy = "Give one like openai/my-model=2.50,10, or openai/my-model=none."
        raise Refusal(ErrorCode.INVALID, f"{given!r} is not a price. {remedy}") from error
    return model, Price(sent, received)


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
            "may go out" if each.outside_models and each.designated_to_outside_models else "stays in",
            f"${each.spent_usd:,.2f}" + ("" if each.budget_usd is None else f" of ${each.budget_usd:,.2f}"),
            f"{each.spent_tokens:,}" + ("" if each.budget_tokens is None else f" of {each.budget_tokens:,}"),
        )
        for each in shown
    ]
    table(("Corpus", "Documents", "Outside models", "Designated", "Spent", "Tokens"), rows)
    for each in shown:
        for model, (sent, received) in sorted((each.prices or {}).items()):
            say(f"In {each.name}, {model} costs ${sent:g} in and ${received:g} out for a million tokens.")

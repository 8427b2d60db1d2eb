"""Creates, lists and configures corpora, and designates documents, for `corpus` and `designate`."""

from typing import Any

from actors.access import model_rules
from actors.access.corpora import create as create_corpus
from api.cli.core.lookup import find_document
from api.cli.core.output import say, table
from api.cli.core.runner import DONE, Store
from domain.errors import ErrorCode, Refusal
from domain.llm.prompts import Price
from storage.models import Corpus, Document
from storage.queries import corpora


async def list_all(store: Store) -> int:
    await _print_corpora(await corpora.named_or_all(None))
    return DONE


async def create(store: Store, name: str) -> int:
    await _print_corpora([await create_corpus(store.services, store.principal, name)])
    return DONE


async def configure(
    store: Store,
    name: str,
    permissions: dict[str, bool | None],
    budget_usd: str | None,
    budget_tokens: str | None,
    prices: list[str],
) -> int:
    """Set a corpus's rules for using models (permissions, budgets and prices), and print the corpus.

    The corpus is created if it does not exist. An option that is None is left unchanged.
    """
    rules: dict[str, Any] = {rule: allowed for rule, allowed in permissions.items() if allowed is not None}
    for rule, given, kind in (("budget_usd", budget_usd, float), ("budget_tokens", budget_tokens, int)):
        if given is not None:
            rules[rule] = _parse_budget(given, kind)
    priced = dict(map(_parse_price, prices))
    await _print_corpora(
        [await model_rules.configure(store.services, store.principal, name, priced, **rules)]
    )
    return DONE


async def designate(store: Store, name: str, corpus: str | None, designated: bool | None, reason: str) -> int:
    """Mark the named document as confidential or not, and print the result.

    With `designated` None, remove the mark, so that the legends printed in the document decide.
    """
    found = await find_document(name, corpus)
    document = await model_rules.designate(store.services, store.principal, found.id, designated, reason)
    say(f"{document.filename} is {'designated' if document.is_designated else 'not designated'}.")
    return DONE


def _parse_price(given: str) -> tuple[str, Price | None]:
    """Parse `MODEL=IN,OUT` into the model and its price. `MODEL=none` gives None, which removes the price."""
    model, _, amounts = given.rpartition("=")
    if amounts.lower() == "none":
        return model, None
    try:
        input_usd, output_usd = (float(each.strip().lstrip("$")) for each in amounts.split(","))
    except ValueError as error:
        remedy = "Give one like openai/my-model=2.50,10, or openai/my-model=none."
        raise Refusal(ErrorCode.INVALID, f"{given!r} is not a price. {remedy}") from error
    return model, Price(input_usd, output_usd)


def _parse_budget(given: str, kind: type) -> Any:
    """Parse a budget as a number of type `kind`. `none` gives None, which means no limit."""
    try:
        return None if given.lower() == "none" else kind(given.replace(",", "").lstrip("$"))
    except ValueError as error:
        raise Refusal(ErrorCode.INVALID, f"{given!r} is not a budget. Give a number, or `none`.") from error


async def _print_corpora(shown: list[Corpus]) -> None:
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
        for model, (input_usd, output_usd) in sorted((each.prices or {}).items()):
            price = f"${input_usd:g} in and ${output_usd:g} out"
            say(f"In {each.name}, {model} costs {price} for a million tokens.")

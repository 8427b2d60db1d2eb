"""Finds a corpus by its name, or creates it."""

from contextlib import suppress

from tortoise.exceptions import IntegrityError

from domain.errors import ErrorCode, Refusal
from domain.text.normalisation import check_name
from storage.ledger.change import utc_now
from storage.models import Corpus


async def get_or_create(name: str) -> Corpus:
    """Return the corpus of this name, creating it if there is none."""
    check_name("A corpus's name", name)
    if not await Corpus.exists(name=name):
        with suppress(IntegrityError):  # Another process made it first.
            await Corpus.create(name=name, created_at=utc_now())
    return await Corpus.get(name=name)


async def named(name: str) -> Corpus:
    """Return the corpus of this name, or refuse with a list of the names that the caller can see."""
    if corpus := await Corpus.get_or_none(name=check_name("A corpus's name", name)):
        return corpus
    known = ", ".join(corpus.name for corpus in await Corpus.all().order_by("name"))
    raise Refusal(ErrorCode.NOT_FOUND, f"There is no corpus named {name!r}. There are: {known}.")


async def named_or_all(name: str | None) -> list[Corpus]:
    """Return a list of just the named corpus or, if `name` is None, of every corpus."""
    return await Corpus.all().order_by("name") if name is None else [await named(name)]

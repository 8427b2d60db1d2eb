"""The command that creates a corpus, which holds the documents of one matter."""

from tortoise.exceptions import IntegrityError

from actors.runtime.commands import authorise_in_corpus
from actors.runtime.services import Services
from domain.access.roles import Principal, Role
from domain.errors import ErrorCode, Refusal
from domain.text.normalisation import check_name
from storage.ledger.change import Change
from storage.models import Corpus


async def create(services: Services, principal: Principal, name: str) -> Corpus:
    """Create an empty corpus. Refuse a name that is already taken."""

    async def insert(name: str) -> Corpus:
        try:
            return await Corpus.create(name=name, created_at=services.ledger.clock())
        except IntegrityError as error:
            raise Refusal(ErrorCode.CONFLICT, f"There is a corpus named {name!r} already.") from error

    async def apply(change: Change, corpus: Corpus) -> Corpus:
        change.note(corpus, "CREATED")
        return corpus

    check_name("A corpus's name", name)
    command = await authorise_in_corpus(services, principal, Role.ADMIN, name, find=insert)
    return await command.run(apply)

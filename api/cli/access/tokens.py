"""Creates, lists and revokes access tokens and their roles, for `leadline token`."""

from collections.abc import Sequence

from actors.access import tokens
from api.cli.core.output import say, table
from api.cli.core.runner import DONE, Store
from domain.access.roles import Role
from domain.errors import ErrorCode, Refusal
from storage.models import AccessEvent, Grant, Token


async def create(store: Store, name: str, grants: Sequence[str], admin: bool) -> int:
    """Create a token with the given roles, or an admin token, and print its secret."""
    if admin == bool(grants):
        raise Refusal(ErrorCode.INVALID, "Give either --admin, or --grant CORPUS=ROLE once for each corpus.")
    say(await tokens.create(name, dict(map(_parse_grant, grants)), admin=admin, by=store.principal))
    return DONE


async def list_all(store: Store) -> int:
    grants = await Grant.all().select_related("corpus").order_by("corpus__name")
    rows = []
    for token in await Token.all().order_by("created_at"):
        roles = ", ".join(
            f"{grant.corpus.name}={grant.role}" for grant in grants if grant.token_id == token.id
        )
        revoked = token.revoked_at and token.revoked_at.date()
        rows.append((token.name, Role.ADMIN if token.admin else roles, token.created_at.date(), revoked))
    table(("Name", "Roles", "Made", "Revoked"), rows)
    return DONE


async def grant(store: Store, name: str, grants: Sequence[str]) -> int:
    """Apply each `CORPUS=ROLE` to a token. The role `none` removes its access to that corpus."""
    parsed = [
        (each[: -len("=none")], None) if each.lower().endswith("=none") else _parse_grant(each)
        for each in grants
    ]
    for corpus, role in parsed:
        await tokens.grant(store.services, store.principal, name, corpus, role)
        say(f"{name} is {role or 'no longer a member'} in the corpus {corpus!r}.")
    return DONE


async def revoke(store: Store, name: str) -> int:
    await tokens.revoke(name, by=store.principal)
    say(f"The token {name!r} is revoked.")
    return DONE


async def log(store: Store) -> int:
    """Print the access log and its latest hash, which can be given to `leadline verify --head` later."""
    events = await AccessEvent.all().order_by("seq")
    rows = (
        (f"{each.at:%Y-%m-%d %H:%M:%S}", each.change, each.token, each.corpus, each.role, each.actor)
        for each in events
    )
    table(("When (UTC)", "Change", "Token", "Corpus", "Role", "By"), rows)
    if events:
        say(f"\nKeep the log's latest hash somewhere safe, for `leadline verify --head`: {events[-1].hash}")
    return DONE


def _parse_grant(grant: str) -> tuple[str, Role]:
    """Parse `CORPUS=ROLE` into the corpus's name and the role."""
    corpus, _, role = grant.rpartition("=")
    if not corpus or role.upper() not in Role.__members__:
        raise Refusal(ErrorCode.INVALID, f"{grant!r} is not CORPUS=ROLE, with VIEWER, REVIEWER or MANAGER.")
    return corpus, Role(role.upper())

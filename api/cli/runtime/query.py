"""Runs a GraphQL operation in this process, with no server, for `leadline query`."""

import json
import sys
from contextlib import aclosing

from strawberry.types import ExecutionResult

from actors.access.tokens import Session
from api.cli.core.runner import DONE, FAILED, Store
from api.http.links import SignedLinks
from api.http.rate import build_quotas
from domain.access.roles import Principal
from domain.errors import ErrorCode, Refusal
from graphql_schema.core.context import Context
from graphql_schema.schema import schema


class _LocalSession(Session):
    """The command line's session, which has no token and so can never be revoked."""

    def __init__(self, principal: Principal) -> None:
        super().__init__(None)
        self.principal = principal

    async def refresh(self) -> bool:
        return True


async def build_context(store: Store) -> Context:
    """Return a GraphQL context that acts as the command line's principal."""
    links = await SignedLinks.open(store.services, store.settings)
    session = _LocalSession(store.principal)
    return Context(store.services, session, links.given_to(session), build_quotas(store.settings))


async def query(store: Store, operation: str, variables: str) -> int:
    """Run an operation and print its JSON response, or one for each event of a subscription.

    Return `FAILED` if any response has errors, including those in a mutation's payload.
    """
    context = await build_context(store)
    failed = False
    async with aclosing(await schema.stream(operation, _parse_variables(variables), context)) as results:
        async for result in results:
            assert isinstance(result, ExecutionResult)
            response: dict[str, object] = {"data": result.data}
            if result.errors:
                response["errors"] = [error.formatted for error in result.errors]
            sys.stdout.buffer.write(
                json.dumps(response, indent=2, ensure_ascii=False).encode(errors="replace") + b"\n"
            )
            sys.stdout.flush()
            refused = any(
                isinstance(payload, dict) and payload.get("errors")
                for payload in (result.data or {}).values()
            )
            failed = failed or refused or bool(result.errors)
    return FAILED if failed else DONE


def _parse_variables(variables: str) -> dict[str, object]:
    try:
        parsed = json.loads(variables)
    except ValueError as error:
        raise Refusal(ErrorCode.INVALID, f"--variables is not JSON: {error}.") from error
    if not isinstance(parsed, dict):
        raise Refusal(ErrorCode.INVALID, "--variables must be a JSON object.")
    return parsed

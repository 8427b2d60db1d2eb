"""The mutations for tokens, roles and corpora."""

from __future__ import annotations

from collections.abc import Awaitable
from typing import Annotated

import strawberry

from actors.access import corpora, tokens
from actors.access.model_rules import configure
from domain.access.roles import DEFAULT_CORPUS, Role
from domain.errors import ErrorCode, Refusal
from domain.llm.prompts import Price
from graphql_schema.access.corpora import Corpus
from graphql_schema.core.context import Info
from graphql_schema.core.errors import UserError, outcome_of
from graphql_schema.core.views import CorpusName, Long, optional, resolver
from storage import models

_BUDGET = strawberry.argument("Null removes the limit.")


@strawberry.input(description="What a language model charges. With neither amount, its price is removed.")
class ModelPriceInput:
    model: str = strawberry.field(description="As LEADLINE_VISION_MODEL or LEADLINE_GRAPH_MODEL names it.")
    input_usd: float | None = optional("For a million input tokens.")
    output_usd: float | None = optional("For a million output tokens.")

    def price(self) -> Price | None:
        if self.input_usd is not None and self.output_usd is not None:
            return Price(self.input_usd, self.output_usd)
        if self.input_usd is None and self.output_usd is None:
            return None
        raise Refusal(ErrorCode.INVALID, "A price needs both `inputUsd` and `outputUsd`.")


@strawberry.type(description="The result of a mutation on a corpus.")
class CorpusPayload:
    corpus: Corpus | None = strawberry.field(description="The corpus as it now is; null if there are errors.")
    errors: list[UserError] = strawberry.field(description="Empty on success.")


@strawberry.type
class CorpusMutations:
    @resolver(
        "Sets a corpus's rules for models, and takes up work that was paused. What is left out stays as it "
        "is. Needs MANAGER."
    )
    async def configure_corpus(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        outside_models: Annotated[bool | None, strawberry.argument("Allow or forbid them.")] = None,
        budget_usd: Annotated[float | None, _BUDGET] = strawberry.UNSET,
        budget_tokens: Annotated[Long | None, _BUDGET] = strawberry.UNSET,
        designated_to_outside_models: Annotated[
            bool | None, strawberry.argument("Allow designated documents to go to them, or withdraw that.")
        ] = None,
        prices: Annotated[
            list[ModelPriceInput] | None, strawberry.argument("Prices to set or remove. Others stay.")
        ] = None,
    ) -> CorpusPayload:
        given = {"budget_usd": budget_usd, "budget_tokens": budget_tokens}
        rules = {rule: value for rule, value in given.items() if value is not strawberry.UNSET}
        if outside_models is not None:
            rules["outside_models"] = outside_models
        if designated_to_outside_models is not None:
            rules["designated_to_outside_models"] = designated_to_outside_models

        async def command() -> models.Corpus:
            priced = {each.model: each.price() for each in prices or ()}
            return await configure(info.context.services, info.context.principal, corpus, priced, **rules)

        return await _payload(command())

    @resolver("Makes an empty corpus. Needs ADMIN.")
    async def create_corpus(self, info: Info, name: CorpusName) -> CorpusPayload:
        return await _payload(corpora.create(*info.context.caller, name))

    @resolver("Gives a token a role in a corpus, in place of any that it has. Needs ADMIN.")
    async def grant_role(
        self,
        info: Info,
        corpus: CorpusName,
        to: Annotated[str, strawberry.argument("The token's name.")],
        role: Annotated[Role, strawberry.argument("VIEWER, REVIEWER or MANAGER.")],
    ) -> CorpusPayload:
        return await _payload(tokens.grant(*info.context.caller, to, corpus, role))

    @resolver("Takes a token's role in a corpus away, with its file URLs and subscriptions. Needs ADMIN.")
    async def revoke_role(
        self, info: Info, corpus: CorpusName, of: Annotated[str, strawberry.argument("The token's name.")]
    ) -> CorpusPayload:
        return await _payload(tokens.grant(*info.context.caller, of, corpus, None))


async def _payload(command: Awaitable[models.Corpus]) -> CorpusPayload:
    row, errors = await outcome_of(command)
    return CorpusPayload(corpus=Corpus.of(row) if row else None, errors=errors)

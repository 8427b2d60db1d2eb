"""The mutations that create and configure corpora, and that grant and revoke roles."""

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

_BudgetUsd = Annotated[float | None, strawberry.argument("The budget in US dollars. Null removes the limit.")]
_BudgetTokens = Annotated[Long | None, strawberry.argument("The budget in tokens. Null removes the limit.")]


@strawberry.input(
    description="The price of a language model. Give both amounts, or neither to remove the price."
)
class ModelPriceInput:
    model: str = strawberry.field(
        description="The model's name, as in LEADLINE_VISION_MODEL or LEADLINE_GRAPH_MODEL."
    )
    input_usd: float | None = optional("US dollars for a million input tokens.")
    output_usd: float | None = optional("US dollars for a million output tokens.")

    def price(self) -> Price | None:
        """Return the price, or None if it is to be removed. Refuse if only one amount is given."""
        if self.input_usd is not None and self.output_usd is not None:
            return Price(self.input_usd, self.output_usd)
        if self.input_usd is None and self.output_usd is None:
            return None
        raise Refusal(ErrorCode.INVALID, "A price needs both `inputUsd` and `outputUsd`.")


@strawberry.type(description="The result of a mutation on a corpus.")
class CorpusPayload:
    corpus: Corpus | None = strawberry.field(description="The updated corpus. Null if there are errors.")
    errors: list[UserError] = strawberry.field(description="Empty on success.")


@strawberry.type
class CorpusMutations:
    @resolver(
        "Sets a corpus's rules for language models, and resumes work that they had paused. Omitted arguments "
        "stay unchanged. Needs MANAGER."
    )
    async def configure_corpus(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        outside_models: Annotated[
            bool | None, strawberry.argument("Whether content may be sent to models that are not local.")
        ] = None,
        budget_usd: _BudgetUsd = strawberry.UNSET,
        budget_tokens: _BudgetTokens = strawberry.UNSET,
        designated_to_outside_models: Annotated[
            bool | None,
            strawberry.argument("Whether designated (confidential) documents may also go to outside models."),
        ] = None,
        prices: Annotated[
            list[ModelPriceInput] | None,
            strawberry.argument("Model prices to set or remove. Other prices stay unchanged."),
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

    @resolver("Creates an empty corpus. Needs ADMIN.")
    async def create_corpus(self, info: Info, name: CorpusName) -> CorpusPayload:
        return await _payload(corpora.create(*info.context.caller, name))

    @resolver("Gives a token a role in a corpus, replacing any that it has there. Needs ADMIN.")
    async def grant_role(
        self,
        info: Info,
        corpus: CorpusName,
        to: Annotated[str, strawberry.argument("The token's name.")],
        role: Annotated[Role, strawberry.argument("The role: VIEWER, REVIEWER or MANAGER.")],
    ) -> CorpusPayload:
        return await _payload(tokens.grant(*info.context.caller, to, corpus, role))

    @resolver(
        "Removes a token's role in a corpus, which ends its file URLs and subscriptions there. Needs ADMIN."
    )
    async def revoke_role(
        self, info: Info, corpus: CorpusName, of: Annotated[str, strawberry.argument("The token's name.")]
    ) -> CorpusPayload:
        return await _payload(tokens.grant(*info.context.caller, of, corpus, None))


async def _payload(command: Awaitable[models.Corpus]) -> CorpusPayload:
    row, errors = await outcome_of(command)
    return CorpusPayload(corpus=Corpus.of(row) if row else None, errors=errors)

"""The subscription that follows a corpus's changes of state."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import aclosing

import strawberry

from domain.access.roles import DEFAULT_CORPUS
from graphql_schema.audit.transitions import (
    CHAIN_ORDER,
    Transition,
    TransitionFilter,
    TransitionFilterArg,
    follow_events,
    seq_from_cursor,
)
from graphql_schema.core.connections import After
from graphql_schema.core.context import Info
from graphql_schema.core.views import CorpusName, subscription


@strawberry.type
class TransitionSubscriptions:
    @subscription(
        "Sends each change of state after the cursor, once and in order: first the past ones, then new ones "
        "as they happen. With no cursor it starts now."
    )
    async def transitions(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        after: After = None,
        filter: TransitionFilterArg = None,
    ) -> AsyncGenerator[Transition, None]:
        found = await info.context.corpus(corpus)
        seq = seq_from_cursor(after, CHAIN_ORDER, found) if after else found.head_seq if found else 0
        async with aclosing(
            follow_events(info.context, corpus, seq, **(filter or TransitionFilter()).where())
        ) as events:
            async for event in events:
                yield Transition.of(event)

"""The subscriptions for the audit trail, lineage and purges."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import aclosing

import strawberry

from domain.access.roles import DEFAULT_CORPUS
from graphql_schema.audit.transitions import (
    CHAIN_ORDER,
    Transition,
    TransitionFilter,
    WhichTransitions,
    follow,
    seq_of,
)
from graphql_schema.core.connections import After
from graphql_schema.core.context import Info
from graphql_schema.core.views import CorpusName, stream


@strawberry.type
class TransitionSubscriptions:
    @stream("Replays from the cursor, then follows live: no gap, no repeat. With no cursor it starts now.")
    async def transitions(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        after: After = None,
        filter: WhichTransitions = None,
    ) -> AsyncGenerator[Transition, None]:
        found = await info.context.corpus(corpus)
        seq = seq_of(after, CHAIN_ORDER, found) if after else found.head_seq if found else 0
        async with aclosing(
            follow(info.context, corpus, seq, **(filter or TransitionFilter()).where())
        ) as events:
            async for event in events:
                yield Transition.of(event)

"""Trouble at the edges: subprocesses that fail, and a broker that cannot be trusted."""

import random

from dramatiq.brokers.stub import StubBroker

from engines.embedding import LocalEmbedder


class BrokenModel(LocalEmbedder):
    def is_present(self):
        return True


class Meddling:
    """A CPU pool in which calls to one engine function go through `instead(run, *arguments)`."""

    def __init__(self, pool, function, instead):
        self.slots, self.calls = pool.slots, 0
        self._pool, self._function, self._instead = pool, function, instead

    async def run(self, function, *arguments):
        if function is not self._function:
            return await self._pool.run(function, *arguments)
        self.calls += 1
        return await self._instead(self._pool.run, *arguments)


class UnreliableBroker(StubBroker):
    """Drops some messages, doubles some, and delivers some again long after."""

    def __init__(self, seed):
        super().__init__(middleware=[])
        self._chance, self._sent = random.Random(seed), []
        self.dropped = self.doubled = 0

    def enqueue(self, message, *, delay=None):
        self._sent.append(message)
        luck = self._chance.random()
        if luck < 0.15:
            self.dropped += 1
        else:
            super().enqueue(message)
        if luck > 0.6:
            self.doubled += 1
            super().enqueue(message)
            super().enqueue(self._chance.choice(self._sent))
        return message

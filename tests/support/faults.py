"""Test doubles that inject faults into the embedding model, the CPU pool and the message broker."""

import random

from dramatiq.brokers.stub import StubBroker

from engines.embedding import LocalEmbedder


class BrokenModel(LocalEmbedder):
    """A local embedding model that claims to be downloaded, so that the failure comes when it is loaded."""

    def is_present(self):
        return True


class InterceptingPool:
    """A CPU pool that counts the calls to one engine function, and redirects them.

    Each goes to `instead(run, *arguments)`, where `run` is the real pool's method.
    """

    def __init__(self, pool, function, instead):
        self.slots, self.calls = pool.slots, 0
        self._pool, self._function, self._instead = pool, function, instead

    async def run(self, function, *arguments):
        if function is not self._function:
            return await self._pool.run(function, *arguments)
        self.calls += 1
        return await self._instead(self._pool.run, *arguments)


class UnreliableBroker(StubBroker):
    """A broker that drops some messages, duplicates some, and redelivers old ones at random."""

    def __init__(self, seed):
        super().__init__(middleware=[])
        self._random, self._sent = random.Random(seed), []
        self.dropped = self.doubled = 0

    def enqueue(self, message, *, delay=None):
        self._sent.append(message)
        roll = self._random.random()
        if roll < 0.15:
            self.dropped += 1
        else:
            super().enqueue(message)
        if roll > 0.6:
            self.doubled += 1
            super().enqueue(message)
            super().enqueue(self._random.choice(self._sent))
        return message

"""The broker that carries the work table's messages: RabbitMQ, or queues within the process."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Protocol

from domain.errors import Unavailable
from domain.work import Queue

if TYPE_CHECKING:
    from dramatiq import Broker as DramatiqBroker
    from dramatiq import Consumer, Message

_PATIENCE_SECONDS = 10


class Broker(Protocol):
    """A Dramatiq broker, with a way to publish that never blocks the event loop."""

    @property
    def dramatiq(self) -> "DramatiqBroker": ...

    def name_of(self, queue: Queue) -> str: ...

    def limit(self, most: Mapping[Queue, int]) -> None:
        """How many messages of each queue this process may hold at once."""

    async def send(self, message: "Message[Any]") -> None:
        """Returns once the broker has the message, or raises `Unavailable`."""

    async def check(self) -> None: ...

    async def close(self) -> None: ...


class InProcess:
    def __init__(self, broker: "DramatiqBroker | None" = None) -> None:
        from dramatiq.brokers.stub import StubBroker

        # No middleware: retries, delays and time limits are the work table's job.
        self.dramatiq = broker or StubBroker(middleware=[])

    def name_of(self, queue: Queue) -> str:
        return queue.value

    def limit(self, most: Mapping[Queue, int]) -> None:
        """The relay has seen to that, since only this process sends."""

    async def send(self, message: "Message[Any]") -> None:
        self.dramatiq.enqueue(message)

    async def check(self) -> None:
        """It cannot be down."""

    async def close(self) -> None:
        self.dramatiq.close()


class RabbitMq:
    def __init__(self, url: str, store_id: str) -> None:
        from dramatiq.brokers.rabbitmq import RabbitmqBroker

        most: dict[str, int] = {}

        class LimitedPrefetch(RabbitmqBroker):
            def consume(self, queue_name: str, prefetch: int = 1, timeout: int = 5000) -> "Consumer":
                """Dramatiq would take dozens of messages ahead, and keep them from workers that are idle."""
                return super().consume(queue_name, most.get(queue_name, 1), timeout)

        # They would log a traceback for each try of each connection. The relay says once what is wrong.
        for name in ("pika", "dramatiq.worker.ConsumerThread", "dramatiq.brokers.rabbitmq"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        self.dramatiq = LimitedPrefetch(url=url, confirm_delivery=True, middleware=[])
        self.dramatiq.parameters.blocked_connection_timeout = _PATIENCE_SECONDS  # type: ignore[attr-defined]
        self._store_id, self._prefetch = store_id, most
        # Publishing blocks, and opens a connection for each thread that does it.
        self._publisher = ThreadPoolExecutor(1, "publisher")

    def name_of(self, queue: Queue) -> str:
        return f"leadline.{self._store_id}.{queue}"

    def limit(self, most: Mapping[Queue, int]) -> None:
        self._prefetch.update({self.name_of(queue): count for queue, count in most.items()})

    async def send(self, message: "Message[Any]") -> None:
        await self._in_publisher(lambda: self.dramatiq.enqueue(message))

    async def check(self) -> None:
        import pika

        await self._in_publisher(lambda: pika.BlockingConnection(self.dramatiq.parameters).close())

    async def close(self) -> None:
        await self._in_publisher(self.dramatiq.close)
        self._publisher.shutdown()

    async def _in_publisher(self, call: Callable[[], object]) -> None:
        try:
            await asyncio.get_running_loop().run_in_executor(self._publisher, call)
        except Exception as error:  # Those of pika, of Dramatiq and of the socket have no common base.
            cause = getattr(error, "message", error)
            raise Unavailable(f"The message broker cannot be used: {cause!r:.300}") from error

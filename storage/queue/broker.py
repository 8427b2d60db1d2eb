"""The brokers that deliver work rows to workers: RabbitMQ, or queues within the process."""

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

_BLOCKED_TIMEOUT_SECONDS = 10


class Broker(Protocol):
    """A Dramatiq broker, with a way to publish that never blocks the event loop."""

    @property
    def dramatiq(self) -> "DramatiqBroker": ...

    def name_of(self, queue: Queue) -> str:
        """Return the broker's name for a queue."""

    def limit(self, max_messages: Mapping[Queue, int]) -> None:
        """Set how many messages of each queue this process may prefetch."""

    async def send(self, message: "Message[Any]") -> None:
        """Publish a message, and return once the broker has it. Raise `Unavailable` on failure."""

    async def check(self) -> None:
        """Raise `Unavailable` if the broker cannot be reached."""

    async def close(self) -> None: ...


class InProcess:
    """A broker whose queues are in memory, so that a process runs only the work that it sends."""

    def __init__(self, broker: "DramatiqBroker | None" = None) -> None:
        from dramatiq.brokers.stub import StubBroker

        # No middleware: retries, delays and time limits are the work table's job.
        self.dramatiq = broker or StubBroker(middleware=[])

    def name_of(self, queue: Queue) -> str:
        return queue.value

    def limit(self, max_messages: Mapping[Queue, int]) -> None:
        """Do nothing: only this process sends messages, and it never sends more than it can run."""

    async def send(self, message: "Message[Any]") -> None:
        self.dramatiq.enqueue(message)

    async def check(self) -> None:
        """Do nothing: an in-memory broker cannot be down."""

    async def close(self) -> None:
        self.dramatiq.close()


class RabbitMq:
    """A broker on a RabbitMQ server. Queue names include the store's id, so stores can share a server."""

    def __init__(self, url: str, store_id: str) -> None:
        from dramatiq.brokers.rabbitmq import RabbitmqBroker

        prefetch_limits: dict[str, int] = {}

        class LimitedPrefetch(RabbitmqBroker):
            def consume(self, queue_name: str, prefetch: int = 1, timeout: int = 5000) -> "Consumer":
                """Start consuming a queue, with the prefetch count that `RabbitMq.limit` set.

                Dramatiq's default is higher, so a busy worker would hold messages that an idle one could run.
                """
                return super().consume(queue_name, prefetch_limits.get(queue_name, 1), timeout)

        # These loggers would print a traceback for every connection attempt. The relay logs the cause once.
        for name in ("pika", "dramatiq.worker.ConsumerThread", "dramatiq.brokers.rabbitmq"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        self.dramatiq = LimitedPrefetch(url=url, confirm_delivery=True, middleware=[])
        self.dramatiq.parameters.blocked_connection_timeout = _BLOCKED_TIMEOUT_SECONDS  # type: ignore[attr-defined]
        self._store_id, self._prefetch = store_id, prefetch_limits
        # Publishing blocks, and opens a connection for each thread that does it.
        self._publisher = ThreadPoolExecutor(1, "publisher")

    def name_of(self, queue: Queue) -> str:
        return f"leadline.{self._store_id}.{queue}"

    def limit(self, max_messages: Mapping[Queue, int]) -> None:
        self._prefetch.update({self.name_of(queue): count for queue, count in max_messages.items()})

    async def send(self, message: "Message[Any]") -> None:
        await self._run_in_publisher(lambda: self.dramatiq.enqueue(message))

    async def check(self) -> None:
        import pika

        await self._run_in_publisher(lambda: pika.BlockingConnection(self.dramatiq.parameters).close())

    async def close(self) -> None:
        await self._run_in_publisher(self.dramatiq.close)
        self._publisher.shutdown()

    async def _run_in_publisher(self, call: Callable[[], object]) -> None:
        """Run a blocking call in the publisher thread, and raise any error as `Unavailable`."""
        try:
            await asyncio.get_running_loop().run_in_executor(self._publisher, call)
        except Exception as error:  # The errors of pika, Dramatiq and sockets have no common base.
            cause = getattr(error, "message", error)
            raise Unavailable(f"The message broker cannot be used: {cause!r:.300}") from error

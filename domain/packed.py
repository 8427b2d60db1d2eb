"""A compressed in-memory collection, for long sequences that would be too large as Python objects."""

import pickle
import zlib
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Value = TypeVar("Value")


class Packed(Collection[Value]):
    """An append-only collection that holds its values as pickled, compressed batches.

    Iterating unpacks one batch at a time, and makes new objects each time. Use it only to pass values between
    a worker and its own subprocesses, never for storage.
    """

    def __init__(self, values: Iterable[Value] = (), batch: int = 500) -> None:
        self._batches: list[bytes] = []
        self._length = 0
        self._batch_size = batch
        self.extend(values)

    def extend(self, values: Iterable[Value]) -> None:
        remaining = iter(values)
        while batch := list(islice(remaining, self._batch_size)):
            self._batches.append(zlib.compress(pickle.dumps(batch), 1))
            self._length += len(batch)

    def batches(self) -> Iterator[list[Value]]:
        """Yield the values in order, as one unpacked list for each batch."""
        return (pickle.loads(zlib.decompress(batch)) for batch in self._batches)

    def __iter__(self) -> Iterator[Value]:
        return (value for batch in self.batches() for value in batch)

    def __len__(self) -> int:
        return self._length

    def __contains__(self, value: object) -> bool:
        return any(value == held for held in self)

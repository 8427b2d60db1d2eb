"""Holds a long run of values in a small part of the memory that they would take as objects."""

import pickle
import zlib
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Value = TypeVar("Value")


class Packed(Collection[Value]):
    """Only one batch is unpacked at a time, and each iteration makes new objects.

    It is for passing between a worker and its own subprocesses, never for storing.
    """

    def __init__(self, values: Iterable[Value] = (), batch: int = 500) -> None:
        self._batches: list[bytes] = []
        self._length = 0
        self._batch = batch
        self.extend(values)

    def extend(self, values: Iterable[Value]) -> None:
        remaining = iter(values)
        while batch := list(islice(remaining, self._batch)):
            self._batches.append(zlib.compress(pickle.dumps(batch), 1))
            self._length += len(batch)

    def batches(self) -> Iterator[list[Value]]:
        return (pickle.loads(zlib.decompress(batch)) for batch in self._batches)

    def __iter__(self) -> Iterator[Value]:
        return (value for batch in self.batches() for value in batch)

    def __len__(self) -> int:
        return self._length

    def __contains__(self, value: object) -> bool:
        return any(value == held for held in self)

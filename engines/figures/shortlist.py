"""Finds the fingerprints that resemble one, whichever way up. Resemblance proves nothing: it saves comparing.

The signs of an embedding, 32 bytes, rule out nearly every entry at the cost of a few machine words. Only the
rest are scored, by the cosine of the embeddings and the agreement of the perceptual hashes.
"""

from bisect import bisect_right
from typing import Any

import numpy as np
from numpy.typing import NDArray

CELLS = 8
DIRECTIONS = 4
HASH_SIDE = 16

_MOST_OPPOSED_SIGNS = 68
_HASH_WEIGHT = 0.2
_BAR = 0.78
_ENTRY = np.dtype(
    [
        ("key", np.int64),
        ("hash", np.uint64, HASH_SIDE**2 // 64),
        ("embedding", np.int8, DIRECTIONS * CELLS**2),
        ("energy", np.int64),
    ]
)
_SIGN_WORDS = DIRECTIONS * CELLS**2 // 64


class Shortlist:
    def __init__(self) -> None:
        self._size = 0
        self._entries = np.zeros(1, _ENTRY)
        # Apart from the entries, and word by word, so that a scan reads nothing else.
        self._signs = np.zeros((_SIGN_WORDS, 1), np.uint64)

    def __len__(self) -> int:
        return self._size

    def add(self, key: int, perceptual_hash: str, embedding: bytes) -> None:
        """`key` must be greater than those before it."""
        if self._size == len(self._entries):
            more = self._size // 2 + 1
            self._entries = np.concatenate([self._entries, np.zeros(more, _ENTRY)])
            self._signs = np.pad(self._signs, ((0, 0), (0, more)))
        values = np.frombuffer(embedding, np.int8)
        words = np.frombuffer(bytes.fromhex(perceptual_hash), np.uint64)
        self._entries[self._size] = key, words, values, _energy(values)
        self._signs[:, self._size] = _words(values > 0)
        self._size += 1

    def nearest(self, perceptual_hash: str, embedding: bytes, after: int = 0, limit: int = 50) -> list[int]:
        """The keys above `after` that resemble it: the best first, and of equals the oldest."""
        first = bisect_right(self._entries["key"], after, hi=self._size)
        turned = _turned_embeddings(embedding)
        near = self._entries[
            first + np.flatnonzero(self._opposed_signs(turned, first) <= _MOST_OPPOSED_SIGNS)
        ]
        cosines = near["embedding"].astype(np.float32) @ turned.T.astype(np.float32)
        cosines = cosines / np.sqrt(near["energy"] * _energy(turned[0]))[:, None]
        unlike_bits = np.bitwise_count(near["hash"][:, None] ^ _turned_hashes(perceptual_hash)).sum(axis=2)
        scores = (cosines + _HASH_WEIGHT * (1 - 2 * unlike_bits / HASH_SIDE**2)).max(axis=1)
        passing = np.flatnonzero(scores >= _BAR)
        best = passing[np.argsort(-scores[passing], kind="stable")[:limit]]
        return [int(key) for key in near["key"][best]]

    def _opposed_signs(self, turned: NDArray[np.int8], first: int) -> NDArray[np.uint16]:
        """For each entry from the first, at the turn that suits it best."""
        counts = np.zeros((len(turned), self._size - first), np.uint16)
        for count, values in zip(counts, turned, strict=True):
            for word, words in zip(_words(values > 0), self._signs[:, first : self._size], strict=True):
                count += np.bitwise_count(words ^ word)
        return np.asarray(counts.min(axis=0), dtype=np.uint16)


def resemble(perceptual_hash: str, embedding: bytes, other_hash: str, other_embedding: bytes) -> bool:
    """Whether each would be on the other's shortlist."""
    shortlist = Shortlist()
    shortlist.add(1, other_hash, other_embedding)
    return bool(shortlist.nearest(perceptual_hash, embedding))


def _turned_embeddings(embedding: bytes) -> NDArray[np.int8]:
    """A quarter turn turns each grid, and makes level edges upright."""
    grids = np.frombuffer(embedding, np.int8).reshape(DIRECTIONS, CELLS, CELLS)
    return np.array([np.roll(np.rot90(grids, n, (1, 2)), n * DIRECTIONS // 2, 0).ravel() for n in range(4)])


def _turned_hashes(perceptual_hash: str) -> NDArray[np.uint64]:
    """Its bits are nearly the signs of a cosine transform, which a turn transposes and half flips."""
    bits = [np.unpackbits(np.frombuffer(bytes.fromhex(perceptual_hash), np.uint8)).reshape(HASH_SIDE, -1)]
    odd_rows = np.arange(HASH_SIDE, dtype=np.uint8)[:, None] % 2
    for _ in range(3):
        bits.append(bits[-1].T ^ odd_rows)
    return np.array([_words(each) for each in bits])


def _words(bits: NDArray[Any]) -> NDArray[np.uint64]:
    return np.packbits(bits.ravel()).view(np.uint64)


def _energy(values: NDArray[np.int8]) -> int:
    return max(int(np.square(values, dtype=np.int64).sum()), 1)

"""Nearest-neighbour search over fingerprints, which also finds a picture that is rotated by quarter turns.

A match only selects candidates to compare: it never proves that two pictures are the same. The Hamming
distance between the signs of two embeddings (32 bytes each) rules out nearly every entry cheaply. The rest
are scored by the cosine of the embeddings and the agreement of the perceptual hashes.
"""

from bisect import bisect_right
from typing import Any

import numpy as np
from numpy.typing import NDArray

GRID_SIDE_CELLS = 8
EDGE_DIRECTIONS = 4
HASH_SIDE_BITS = 16

_MAX_SIGN_DISTANCE_BITS = 68
_HASH_WEIGHT = 0.2
_MIN_SCORE = 0.78
_ENTRY = np.dtype(
    [
        ("key", np.int64),
        ("hash", np.uint64, HASH_SIDE_BITS**2 // 64),
        ("embedding", np.int8, EDGE_DIRECTIONS * GRID_SIDE_CELLS**2),
        ("squared_norm", np.int64),
    ]
)
_SIGN_WORDS = EDGE_DIRECTIONS * GRID_SIDE_CELLS**2 // 64


class Shortlist:
    """An in-memory index of fingerprints."""

    def __init__(self) -> None:
        self._size = 0
        self._entries = np.zeros(1, _ENTRY)
        # Stored apart from the entries, one row for each 64-bit word, so that a scan reads contiguous memory.
        self._signs = np.zeros((_SIGN_WORDS, 1), np.uint64)

    def __len__(self) -> int:
        return self._size

    def add(self, key: int, perceptual_hash: str, embedding: bytes) -> None:
        """Add a fingerprint. `key` must be greater than every key added before it."""
        if self._size == len(self._entries):
            more = self._size // 2 + 1
            self._entries = np.concatenate([self._entries, np.zeros(more, _ENTRY)])
            self._signs = np.pad(self._signs, ((0, 0), (0, more)))
        values = np.frombuffer(embedding, np.int8)
        words = np.frombuffer(bytes.fromhex(perceptual_hash), np.uint64)
        self._entries[self._size] = key, words, values, _squared_norm(values)
        self._signs[:, self._size] = _pack_bits(values > 0)
        self._size += 1

    def nearest(self, perceptual_hash: str, embedding: bytes, after: int = 0, limit: int = 50) -> list[int]:
        """Return the keys of up to `limit` similar fingerprints, the most similar first.

        Only keys greater than `after` are searched. In a tie, the smaller key comes first.
        """
        first = bisect_right(self._entries["key"], after, hi=self._size)
        rotations = _rotate_embedding(embedding)
        near = self._entries[
            first + np.flatnonzero(self._sign_distances(rotations, first) <= _MAX_SIGN_DISTANCE_BITS)
        ]
        cosines = near["embedding"].astype(np.float32) @ rotations.T.astype(np.float32)
        cosines = cosines / np.sqrt(near["squared_norm"] * _squared_norm(rotations[0]))[:, None]
        hash_distances = np.bitwise_count(near["hash"][:, None] ^ _rotate_hash(perceptual_hash)).sum(axis=2)
        scores = (cosines + _HASH_WEIGHT * (1 - 2 * hash_distances / HASH_SIDE_BITS**2)).max(axis=1)
        passing = np.flatnonzero(scores >= _MIN_SCORE)
        best = passing[np.argsort(-scores[passing], kind="stable")[:limit]]
        return [int(key) for key in near["key"][best]]

    def _sign_distances(self, rotations: NDArray[np.int8], first: int) -> NDArray[np.uint16]:
        """Return the Hamming distance from the query's signs to those of each entry from `first` on.

        `rotations` holds the query's embedding at each quarter turn, and the smallest of the four distances
        is used.
        """
        counts = np.zeros((len(rotations), self._size - first), np.uint16)
        for count, values in zip(counts, rotations, strict=True):
            for word, words in zip(_pack_bits(values > 0), self._signs[:, first : self._size], strict=True):
                count += np.bitwise_count(words ^ word)
        return np.asarray(counts.min(axis=0), dtype=np.uint16)


def are_similar(perceptual_hash: str, embedding: bytes, other_hash: str, other_embedding: bytes) -> bool:
    """Return whether two fingerprints are similar enough for `Shortlist.nearest` to match them."""
    shortlist = Shortlist()
    shortlist.add(1, other_hash, other_embedding)
    return bool(shortlist.nearest(perceptual_hash, embedding))


def _rotate_embedding(embedding: bytes) -> NDArray[np.int8]:
    """Return the embedding at each of the four quarter turns.

    A quarter turn rotates each grid, and swaps horizontal edges with vertical ones.
    """
    grids = np.frombuffer(embedding, np.int8).reshape(EDGE_DIRECTIONS, GRID_SIDE_CELLS, GRID_SIDE_CELLS)
    return np.array(
        [np.roll(np.rot90(grids, n, (1, 2)), n * EDGE_DIRECTIONS // 2, 0).ravel() for n in range(4)]
    )


def _rotate_hash(perceptual_hash: str) -> NDArray[np.uint64]:
    """Return the perceptual hash at each of the four quarter turns.

    Its bits are nearly the signs of a discrete cosine transform. A quarter turn transposes those, and negates
    every other row.
    """
    bits = [
        np.unpackbits(np.frombuffer(bytes.fromhex(perceptual_hash), np.uint8)).reshape(HASH_SIDE_BITS, -1)
    ]
    odd_rows = np.arange(HASH_SIDE_BITS, dtype=np.uint8)[:, None] % 2
    for _ in range(3):
        bits.append(bits[-1].T ^ odd_rows)
    return np.array([_pack_bits(each) for each in bits])


def _pack_bits(bits: NDArray[Any]) -> NDArray[np.uint64]:
    """Pack bits into 64-bit words."""
    return np.packbits(bits.ravel()).view(np.uint64)


def _squared_norm(values: NDArray[np.int8]) -> int:
    """Return the sum of the squares, or 1 if that is 0, so that it is safe to divide by."""
    return max(int(np.square(values, dtype=np.int64).sum()), 1)

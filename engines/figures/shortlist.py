"""Finds the fingerprints that resemble one, whichever way up."""

import numpy as np

CELLS = 8
DIRECTIONS = 4
_BAR = 0.8


class Shortlist:
    def __init__(self) -> None:
        self._entries: list[tuple[int, bytes]] = []

    def add(self, key: int, perceptual_hash: str, embedding: bytes) -> None:
        self._entries.append((key, embedding))

    def nearest(self, perceptual_hash: str, embedding: bytes, after: int = 0, limit: int = 20) -> list[int]:
        scored = sorted((-_cosine(embedding, other), key) for key, other in self._entries if key > after)
        return [key for score, key in scored if -score >= _BAR][:limit]


def resemble(perceptual_hash: str, embedding: bytes, other_hash: str, other_embedding: bytes) -> bool:
    return _cosine(embedding, other_embedding) >= _BAR


def _cosine(embedding: bytes, other: bytes) -> float:
    a, b = (
        np.frombuffer(e, np.int8).reshape(DIRECTIONS, CELLS, CELLS).astype(float) for e in (embedding, other)
    )
    best = max(np.vdot(a, np.roll(np.rot90(b, n, (1, 2)), 2 * n, 0)) for n in range(4))
    return float(best / max(np.linalg.norm(a) * np.linalg.norm(b), 1))

"""The index that needs no server: a SQLite file for each corpus, with FTS5 for words and numpy for vectors.

A file for each, so that one matter's words do not even weigh on another's ranking.
"""

import asyncio
import re
import sqlite3
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import UUID

from filelock import FileLock

from domain.errors import Unavailable
from domain.search import Match, fuse
from storage.index import Counts, Entry, Question

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE entry (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE, document TEXT NOT NULL, stamp TEXT NOT NULL, model TEXT, vectors BLOB
);
CREATE INDEX entry_document ON entry (document);
CREATE TABLE document (id TEXT PRIMARY KEY, revision INTEGER NOT NULL);
CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = 'porter unicode61 remove_diacritics 2');
"""
# Chinese and Japanese have no spaces: each character is a token, and a query asks for pairs of them.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_TERM = re.compile(f"([{_UNSPACED}]+)|[^\\W_{_UNSPACED}]+")
_FEWEST_CANDIDATES = 100


@dataclass(frozen=True, slots=True)
class _Matrix:
    """A corpus's vectors for one model. `starts` is each entry's first row."""

    state: tuple[object, ...]
    ids: list[str]
    starts: "NDArray[np.intp]"
    rows: "NDArray[np.float32]"


class EmbeddedIndex:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._matrices: dict[UUID, _Matrix] = {}

    async def put(
        self, corpus_id: UUID, document_id: UUID, entries: Sequence[Entry], revision: int
    ) -> Counts:
        return await asyncio.to_thread(self._put, corpus_id, document_id.hex, entries, revision)

    async def stamps(self, corpus_id: UUID, document_id: UUID) -> dict[UUID, str]:
        return await asyncio.to_thread(self._stamps, corpus_id, document_id.hex)

    async def document_ids(self, corpus_id: UUID) -> set[UUID]:
        return await asyncio.to_thread(self._document_ids, corpus_id)

    async def compact(self, corpus_id: UUID) -> None:
        await asyncio.to_thread(self._compact, corpus_id)

    async def search(self, corpus_id: UUID, question: Question, limit: int) -> list[Match]:
        return await asyncio.to_thread(self._search, corpus_id, question, limit)

    @contextmanager
    def _open(self, corpus_id: UUID, begin: str = "BEGIN") -> Iterator[sqlite3.Connection]:
        path = self._folder / f"{corpus_id}.sqlite"
        try:
            if not path.exists():
                _create(path)
            with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as db, db:
                db.execute(begin)
                yield db
        except (sqlite3.DatabaseError, OSError) as error:
            raise Unavailable(f"The search index cannot be used: {error}") from error

    def _put(self, corpus_id: UUID, document: str, entries: Sequence[Entry], revision: int) -> Counts:
        with self._open(corpus_id, "BEGIN IMMEDIATE") as db:
            if db.execute(
                "SELECT 1 FROM document WHERE id = ? AND revision > ?", (document, revision)
            ).fetchone():
                return Counts(0, 0)
            db.execute("REPLACE INTO document VALUES (?, ?)", (document, revision))
            rows = db.execute("SELECT id, stamp, key FROM entry WHERE document = ?", (document,))
            held = {(id_, stamp): key for id_, stamp, key in rows}
            wanted = {(entry.id.hex, entry.stamp): entry for entry in entries}
            gone = [(key,) for mark, key in held.items() if mark not in wanted]
            new = [(mark, entry) for mark, entry in wanted.items() if mark not in held]
            db.executemany("DELETE FROM entry WHERE key = ?", gone)
            db.executemany("DELETE FROM words WHERE rowid = ?", gone)
            for (id_, stamp), entry in new:
                row = (id_, document, stamp, entry.model, entry.vectors)
                key = db.execute("INSERT INTO entry VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
                spaced = _UNSPACED_CHARACTER.sub(r" \g<0> ", _fold(entry.text))
                db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", (key, spaced))
            return Counts(len(new), len(gone))

    def _compact(self, corpus_id: UUID) -> None:
        self._matrices.pop(corpus_id, None)
        with self._open(corpus_id, "BEGIN IMMEDIATE") as db:
            # FTS5 only marks a word as deleted, and even merging keeps some in the keys of its pages.
            db.execute("INSERT INTO words (words) VALUES ('rebuild')")
            db.commit()
            db.execute("VACUUM")
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise Unavailable("The search index's log cannot be emptied while it is being read.")

    def _stamps(self, corpus_id: UUID, document: str) -> dict[UUID, str]:
        with self._open(corpus_id) as db:
            rows = db.execute("SELECT id, stamp FROM entry WHERE document = ?", (document,))
            return {UUID(id_): stamp for id_, stamp in rows}

    def _document_ids(self, corpus_id: UUID) -> set[UUID]:
        with self._open(corpus_id) as db:
            return {UUID(id_) for (id_,) in db.execute("SELECT id FROM document")}

    def _search(self, corpus_id: UUID, question: Question, limit: int) -> list[Match]:
        candidates = max(limit, _FEWEST_CANDIDATES)
        with self._open(corpus_id) as db:
            by_words = _by_words(db, question.text, candidates)
            by_vector = self._by_vector(db, corpus_id, question, candidates)
            return [
                replace(each, text_hash=_text_hash(db, each.id)) for each in fuse(by_words, by_vector)[:limit]
            ]

    def _by_vector(
        self, db: sqlite3.Connection, corpus_id: UUID, question: Question, limit: int
    ) -> dict[UUID, float]:
        if question.vector is None:
            return {}
        import numpy as np

        query = np.frombuffer(question.vector, "<f4")
        # Keys are never reused, so any change moves the count or the last key.
        state = (
            question.model,
            *db.execute("SELECT count(*), (SELECT max(key) FROM entry) FROM entry").fetchone(),
        )
        matrix = self._matrices.get(corpus_id)
        if matrix is None or matrix.state != state:
            matrix = self._matrices[corpus_id] = _load_matrix(db, state, question.model, len(query))
        if not matrix.ids:
            return {}
        scores = np.maximum.reduceat(
            matrix.rows @ query, matrix.starts
        )  # An entry scores as its best window.
        return {UUID(matrix.ids[place]): float(scores[place]) for place in np.argsort(-scores)[:limit]}


def _create(path: Path) -> None:
    """Builds the file aside, so that other processes find it whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.parent / "lock"):
        if path.exists():
            return
        draft = path.with_suffix(".new")
        draft.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as db:
            db.executescript(_SCHEMA)
        draft.replace(path)


def _text_hash(db: sqlite3.Connection, id_: UUID) -> str:
    (stamp,) = db.execute("SELECT stamp FROM entry WHERE id = ?", (id_.hex,)).fetchone()
    return str(stamp).partition(" ")[0]


def _fold(text: str) -> str:
    """Ligatures and full-width forms match their plain spelling. The stored text is not touched."""
    return unicodedata.normalize("NFKC", text)


def _by_words(db: sqlite3.Connection, text: str, limit: int) -> dict[UUID, float]:
    terms = []
    for term in _TERM.finditer(_fold(text)):
        run = term[1]
        terms += [" ".join(run[at : at + 2]) for at in range(max(len(run) - 1, 1))] if run else [term[0]]
    if not terms:
        return {}
    # Each term is quoted, so nothing that a user types is read as FTS5 syntax.
    expression = " OR ".join(f'"{term}"' for term in dict.fromkeys(terms))
    rows = db.execute(
        "SELECT id, -rank FROM (SELECT rowid, rank FROM words WHERE words MATCH ? ORDER BY rank LIMIT ?)"
        " AS best JOIN entry ON key = best.rowid",
        (expression, limit),
    )
    return {UUID(id_): score for id_, score in rows}


def _load_matrix(db: sqlite3.Connection, state: tuple[object, ...], model: str | None, width: int) -> _Matrix:
    import numpy as np

    ids, starts, content = [], [], bytearray()
    for id_, vectors in db.execute("SELECT id, vectors FROM entry WHERE model = ?", (model,)):
        ids.append(id_)
        starts.append(len(content) // (4 * width))
        content += vectors
    return _Matrix(state, ids, np.array(starts, np.intp), np.frombuffer(content, "<f4").reshape(-1, width))

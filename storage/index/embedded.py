"""The search index that needs no server: SQLite's FTS5 for keywords, and numpy for vectors.

Each corpus has its own file, so that one matter's word frequencies cannot affect another's ranking.
"""

import asyncio
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import UUID

from filelock import FileLock

from domain.errors import Unavailable
from domain.search.matches import EVERYTHING, IndexMatch, Scope, fuse_rankings
from storage.files.privacy import PRIVATE_FILE, PRIVATE_FOLDER, create_file
from storage.index import (
    MIN_CANDIDATES,
    Counts,
    DamagedIndex,
    Edition,
    Entry,
    IndexedDocument,
    IndexQuery,
    with_stamp,
)
from storage.index.terms import TOKENIZER, words_of_query, words_of_text

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE entry (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE, document TEXT NOT NULL, hit_kind TEXT NOT NULL, sections TEXT NOT NULL,
    stamp TEXT NOT NULL, vectors BLOB
);
CREATE INDEX entry_document ON entry (document, hit_kind);
CREATE TABLE document (id TEXT PRIMARY KEY, revision INTEGER NOT NULL, kind TEXT);
CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = '{TOKENIZER}');
"""
_IN_SCOPE = """
SELECT key FROM document JOIN entry ON entry.document = document.id
WHERE (:ids IS NULL OR document.id IN (SELECT value FROM json_each(:ids)))
    AND (:kinds IS NULL OR kind IN (SELECT value FROM json_each(:kinds)))
    AND (:only IS NULL OR hit_kind = :only)
    AND (:sections IS NULL OR EXISTS (SELECT 1 FROM json_each(:sections) WHERE instr(sections, value)))
    AND (:required IS NULL OR key IN (SELECT rowid FROM words WHERE words MATCH :required))
"""
_BATCH_SIZE = 500

_EntryChange = tuple[UUID, Entry | None]
"""An entry's id and its new value, or None to remove the entry."""


@dataclass(frozen=True, slots=True)
class _Matrix:
    """An edition's vectors, cached in memory as one matrix, `rows`.

    An entry may have several rows: those of the entry `keys[i]` begin at row `starts[i]`. `state` identifies
    the index content that was loaded, so that a stale cache is noticed.
    """

    state: tuple[object, ...]
    keys: "NDArray[np.intp]"
    starts: "NDArray[np.intp]"
    rows: "NDArray[np.float32]"


class EmbeddedIndex:
    """A `SearchIndex` that keeps each edition of each corpus in a SQLite file of its own."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._matrices: dict[UUID, _Matrix] = {}

    async def put(
        self, edition: Edition, source: IndexedDocument, entries: Sequence[Entry], revision: int
    ) -> Counts:
        """Replace a document's entries, in batches of one short transaction each.

        Between batches the call can be cancelled. It also stops there if another call for the same document
        has begun with a higher `revision`.
        """
        # Record the revision first, so that any earlier call has stopped writing when the stamps are read.
        if await asyncio.to_thread(self._apply, edition, source, (), revision) is None:
            return Counts(0, 0)
        stamps = await self.stamps(edition, source.id)
        changes = await asyncio.to_thread(_changes_needed, stamps, entries)
        added = removed = 0
        for start in range(0, len(changes), _BATCH_SIZE):
            batch = changes[start : start + _BATCH_SIZE]
            if (counts := await asyncio.to_thread(self._apply, edition, source, batch, revision)) is None:
                break
            added, removed = added + counts.added, removed + counts.removed
        return Counts(added, removed)

    async def stamps(self, edition: Edition, document_id: UUID) -> dict[UUID, str]:
        sql = "SELECT id, stamp FROM entry WHERE document = ?"
        return {
            UUID(id_): stamp
            for id_, stamp in await asyncio.to_thread(self._fetch_rows, edition, sql, document_id.hex)
        }

    async def document_ids(self, edition: Edition) -> set[UUID]:
        return {
            UUID(id_)
            for id_, *_ in await asyncio.to_thread(self._fetch_rows, edition, "SELECT id FROM document")
        }

    async def search(self, edition: Edition, question: IndexQuery, limit: int) -> list[IndexMatch]:
        return await asyncio.to_thread(self._search, edition, question, limit)

    async def drop_before(self, edition: Edition) -> None:
        self._matrices.pop(edition.corpus_id, None)
        with _translate_errors():
            for path in await asyncio.to_thread(list, self._folder.glob(f"{edition.corpus_id}.*")):
                if int(path.name.split(".")[1]) < edition.number:
                    await asyncio.to_thread(path.unlink, missing_ok=True)

    async def examine(self, edition: Edition, *, thoroughly: bool = False) -> None:
        await asyncio.to_thread(self._examine, edition, thoroughly)

    async def check(self) -> None:
        with _translate_errors():
            await asyncio.to_thread(self._folder.mkdir, PRIVATE_FOLDER, exist_ok=True)

    async def close(self) -> None:
        self._matrices.clear()

    @contextmanager
    def _open(self, edition: Edition, *, to_write: bool = False) -> Iterator[sqlite3.Connection]:
        """Yield a connection to an edition's file, in a transaction.

        A missing file is created for a writer. A reader gets an empty database in memory instead.
        """
        path = self._path(edition)
        with _translate_errors():
            if to_write and not _file_exists(path):
                _create(path)
            with closing(_connect(path) if to_write or _file_exists(path) else _empty_database()) as db, db:
                db.execute("BEGIN IMMEDIATE" if to_write else "BEGIN")
                if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                    raise DamagedIndex("its file is empty")  # SQLite accepts an empty file as valid.
                yield db

    def _path(self, edition: Edition) -> Path:
        return self._folder / f"{edition.corpus_id}.{edition.number}.sqlite"

    def _examine(self, edition: Edition, thoroughly: bool) -> None:
        with self._open(edition) as db, suppress(FileNotFoundError):
            # SQLite notices only whole missing pages. It pads a truncated page with zeros.
            if self._path(edition).stat().st_size % db.execute("PRAGMA page_size").fetchone()[0]:
                raise DamagedIndex("its file is cut short")
            if thoroughly and db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise DamagedIndex("some of its pages are malformed")

    def _fetch_rows(self, edition: Edition, sql: str, *values: str) -> list[tuple[str, ...]]:
        with self._open(edition) as db:
            return db.execute(sql, values).fetchall()

    def _apply(
        self, edition: Edition, source: IndexedDocument, changes: Sequence[_EntryChange], revision: int
    ) -> Counts | None:
        """Apply changes to a document's entries in one transaction, and count them.

        Return None, and change nothing, if the document has already been indexed with a higher `revision`.
        """
        document, added, removed = source.id.hex, 0, 0
        with self._open(edition, to_write=True) as db:
            later = "SELECT 1 FROM document WHERE id = ? AND revision > ?"
            if db.execute(later, (document, revision)).fetchone():
                return None
            db.execute("REPLACE INTO document VALUES (?, ?, ?)", (document, revision, source.kind))
            for id_, entry in changes:
                for held in db.execute("SELECT key FROM entry WHERE id = ?", (id_.hex,)).fetchall():
                    db.execute("DELETE FROM entry WHERE key = ?", held)
                    db.execute("DELETE FROM words WHERE rowid = ?", held)
                    removed += 1
                if entry:
                    row = (
                        id_.hex,
                        document,
                        entry.hit_kind,
                        " ".join(entry.sections),
                        entry.stamp,
                        entry.vectors,
                    )
                    key = db.execute("INSERT INTO entry VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
                    db.execute(
                        "INSERT INTO words (rowid, text) VALUES (?, ?)", (key, words_of_text(entry.keywords))
                    )
                    added += 1
        return Counts(added, removed)

    def _search(self, edition: Edition, question: IndexQuery, limit: int) -> list[IndexMatch]:
        candidates = max(limit, MIN_CANDIDATES)
        with self._open(edition) as db:
            rankings = (
                _search_keywords(db, question, candidates),
                self._search_vectors(db, edition, question, candidates),
            )
            keys = json.dumps([key for ranking in rankings for key in ranking])
            rows = db.execute(
                "SELECT key, id, stamp FROM entry WHERE key IN (SELECT value FROM json_each(?))", (keys,)
            )
            ids, stamps = {}, {}
            for key, id_, stamp in rows:
                ids[key], stamps[UUID(id_)] = UUID(id_), stamp
        by_words, by_vector = ({ids[key]: score for key, score in ranking.items()} for ranking in rankings)
        fused = fuse_rankings(question.text, by_words, by_vector, limit)
        return [with_stamp(each, stamps[each.id]) for each in fused]

    def _search_vectors(
        self, db: sqlite3.Connection, edition: Edition, question: IndexQuery, limit: int
    ) -> dict[int, float]:
        """Return the similarity of the entries nearest to the query's vector, by entry key."""
        if question.vector is None:
            return {}
        import numpy as np

        query = np.frombuffer(question.vector, "<f4")
        # Keys are never reused, so any change alters the count or the highest key.
        state = (edition, *db.execute("SELECT count(*), (SELECT max(key) FROM entry) FROM entry").fetchone())
        matrix = self._matrices.get(edition.corpus_id)
        if matrix is None or matrix.state != state:
            matrix = self._matrices[edition.corpus_id] = _load_matrix(db, state, len(query))
        if not len(matrix.keys):
            return {}
        # An entry gets the score of its best window.
        keys, scores = matrix.keys, np.maximum.reduceat(matrix.rows @ query, matrix.starts)
        if question.scope != EVERYTHING:
            inside = np.isin(
                keys, [key for (key,) in db.execute(_IN_SCOPE, _scope_parameters(question.scope))]
            )
            keys, scores = keys[inside], scores[inside]
        return {int(keys[at]): float(scores[at]) for at in np.argsort(-scores)[:limit]}


def _changes_needed(stamps: dict[UUID, str], entries: Sequence[Entry]) -> list[_EntryChange]:
    """Return the removals and writes that make the index hold exactly `entries` for a document.

    `stamps` has the fingerprint of each entry that is in the index, by id. Unchanged entries are skipped.
    """
    gone = stamps.keys() - {entry.id for entry in entries}
    changed = (entry for entry in entries if stamps.get(entry.id) != entry.stamp)
    return [*((id_, None) for id_ in gone), *((entry.id, entry) for entry in changed)]


@contextmanager
def _translate_errors() -> Iterator[None]:
    """Raise the block's SQLite and file errors as `Unavailable`, or as `DamagedIndex` for corruption."""
    try:
        yield
    except (sqlite3.DatabaseError, OSError) as error:
        # The low byte is the primary code.
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise DamagedIndex(str(error)) from error
        raise Unavailable(f"The search index cannot be used: {error}") from error


def _file_exists(path: Path) -> bool:
    """Return whether a file exists. Unlike `Path.exists`, raise if its folder is unusable."""
    with suppress(FileNotFoundError):
        return bool(path.stat())
    return False


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True, timeout=60, isolation_level=None)


def _empty_database() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.executescript(_SCHEMA)
    return db


def _create(path: Path) -> None:
    """Create an empty index file under a temporary name and rename it, so that no process sees half of it."""
    path.parent.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    with FileLock(path.parent / "lock", mode=PRIVATE_FILE):
        if path.exists():
            return
        draft = path.with_suffix(".new")
        draft.unlink(missing_ok=True)
        create_file(draft)
        with closing(sqlite3.connect(draft)) as db:
            db.executescript(_SCHEMA)
        draft.replace(path)


def _scope_parameters(scope: Scope) -> dict[str, str | None]:
    """Return the parameters of the `_IN_SCOPE` query for a search scope."""
    return {
        "ids": None if scope.document_ids is None else json.dumps([id_.hex for id_ in scope.document_ids]),
        "kinds": None if scope.kinds is None else json.dumps(list(scope.kinds)),
        "only": scope.only,
        "sections": None if scope.sections is None else json.dumps(list(scope.sections)),
        "required": _match_expression(scope.required, "AND") or None,
    }


def _match_expression(text: str, operator: str) -> str:
    """Join a text's words with an FTS5 operator, quoting each so that no user input is read as syntax."""
    return f" {operator} ".join(f'"{word}"' for word in words_of_query(text))


def _search_keywords(db: sqlite3.Connection, question: IndexQuery, limit: int) -> dict[int, float]:
    """Return the BM25 scores of the entries that best match the query's words, by entry key."""
    if not (words := _match_expression(question.text, "OR")):
        return {}
    # The unary plus stops SQLite from running the match once for each key.
    scope = "" if question.scope == EVERYTHING else f"AND +rowid IN ({_IN_SCOPE})"
    sql = f"SELECT rowid, -rank FROM words WHERE words MATCH :words {scope} ORDER BY rank LIMIT :most"
    return dict(db.execute(sql, {"words": words, "most": limit} | _scope_parameters(question.scope)))


def _load_matrix(db: sqlite3.Connection, state: tuple[object, ...], width: int) -> _Matrix:
    import numpy as np

    keys, starts, content = [], [], bytearray()
    for key, vectors in db.execute("SELECT key, vectors FROM entry WHERE vectors IS NOT NULL"):
        keys.append(key)
        starts.append(len(content) // (4 * width))
        content += vectors
    rows = np.frombuffer(content, "<f4").reshape(-1, width)
    return _Matrix(state, np.array(keys, np.intp), np.array(starts, np.intp), rows)

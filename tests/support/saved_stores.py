"""Saves the store that a fixture has filled, so that later tests start from a copy and need not fill it."""

import asyncio
import shutil
import sqlite3
from contextlib import closing
from copy import deepcopy

from storage import database
from storage.database.location import sqlite_file
from storage.ledger.change import utc_now


class SavedStores:
    """The embedded stores that have been filled so far, by the function that filled each."""

    def __init__(self, tmp_path_factory):
        self._new_folder, self._saved = tmp_path_factory.mktemp, {}

    async def fill(self, leadline, build):
        """Give an unused store what `await build(leadline)` would put in it, and return that call's result.

        No worker may be running, and `build` must change nothing but the store. A cluster is never saved.
        """
        if not database.is_sqlite():
            return await build(leadline)
        live = sqlite_file(leadline.services.database), leadline.services.data_dir
        if build not in self._saved:
            result, folder = await build(leadline), self._new_folder(build.__name__)
            await asyncio.to_thread(_copy_store, live, copy := (folder / "rows.sqlite", folder / "data"))
            self._saved[build] = copy, deepcopy(result), utc_now()
            return result
        copy, result, saved_at = self._saved[build]
        await asyncio.to_thread(_copy_store, copy, live)
        leadline.clock.behind = utc_now() - saved_at  # Or the timers of its waiting steps could have run out.
        return deepcopy(result)


def _copy_store(source, target):
    """Copy a store, given as its database file and its data folder. Either database may be open."""
    with closing(sqlite3.connect(source[0])) as rows, closing(sqlite3.connect(target[0])) as copy:
        copy.execute("PRAGMA synchronous = OFF")
        rows.backup(copy)
    shutil.copytree(source[1], target[1], dirs_exist_ok=True)

"""Everything that is stored: the database, the files and the search index.

Start with `models`, the tables, and then `ledger`, through which every change of state is written. `queries`
holds shared reads, and `queue` the work queue. `database` opens SQLite or PostgreSQL, `blobs` stores files by
their hash, `index` is the search index, `backup` writes and reads backups, and `files` has helpers for the
local disk. `migrations` holds the schema's migrations.
"""

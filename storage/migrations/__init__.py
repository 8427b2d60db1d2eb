"""The schema's migrations, which Tortoise generates. One set serves both SQLite and PostgreSQL.

`0001_initial` creates the tables. `storage.database.formats` applies pending migrations when a store opens.
"""

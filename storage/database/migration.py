"""Applies migrations atomically, and provides a fast base class for those that only create tables."""

from typing import Any

from tortoise import Tortoise, migrations
from tortoise.connection import get_connection
from tortoise.migrations.executor import MigrationExecutor
from tortoise.migrations.recorder import MigrationRecorder
from tortoise.migrations.schema_generator.state import State
from tortoise.transactions import in_transaction


async def migrate(config: dict[str, Any]) -> None:
    """Apply the pending migrations, and record them, in one transaction.

    Tortoise would record each one after committing it, and a kill in between would leave a store that could
    never be opened.
    """
    (name,) = config["connections"]
    try:
        await Tortoise.init(config=config, init_connections=False)
        # Create the table of applied migrations first: on SQLite, that would end the transaction.
        outside = MigrationExecutor(get_connection(name), config["apps"])
        await outside.recorder.ensure_schema(outside._schema_editor(atomic=False))
        async with in_transaction(name) as transaction:
            executor = MigrationExecutor(transaction, config["apps"])
            executor.recorder = _RecorderWithTable(transaction)
            await executor.migrate()
    finally:
        await Tortoise.close_connections()


class _RecorderWithTable(MigrationRecorder):
    """A migration recorder that assumes that its table already exists."""

    async def ensure_schema(self, schema_editor: Any) -> None:
        """Do nothing: `migrate` created the table before it opened the transaction."""


class NewTables(migrations.Migration):
    """A fast base class for a migration that only creates tables.

    Tortoise would copy every model before each operation, which takes seconds and is not needed here.
    """

    async def apply(self, state: State, **options: Any) -> State:
        editor = options.get("schema_editor")
        if editor is None or options.get("dry_run") or options.get("collect_sql"):
            return await super().apply(state, **options)
        await super().apply(state, dry_run=True)
        for operation in self.operations:
            await operation.database_forward(self.app_label, state, state, editor)
        return state

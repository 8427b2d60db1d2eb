"""The base of a migration that only creates tables."""

from typing import Any

from tortoise import migrations
from tortoise.migrations.schema_generator.state import State


class NewTables(migrations.Migration):
    """Tortoise would copy every model before each operation, which takes seconds and is not needed here."""

    async def apply(self, state: State, **options: Any) -> State:
        editor = options.get("schema_editor")
        if editor is None or options.get("dry_run") or options.get("collect_sql"):
            return await super().apply(state, **options)
        await super().apply(state, dry_run=True)
        for operation in self.operations:
            await operation.database_forward(self.app_label, state, state, editor)
        return state

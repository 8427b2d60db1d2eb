"""Applies the pending migrations in one transaction.

Tortoise builds every model's class again before and after each operation, which takes seconds. For a
migration that only adds to the tables, they are built once here.
"""

from collections.abc import Iterable
from typing import Any

from tortoise import Tortoise
from tortoise.connection import get_connection
from tortoise.migrations import Migration
from tortoise.migrations.executor import MigrationExecutor
from tortoise.migrations.operations import AddField, AddIndex, CreateModel, RunPython, RunSQL
from tortoise.migrations.schema_editor import BaseSchemaEditor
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
            pending = {step.migration for step in await executor.plan()}
            state = await executor._project_state(applied=set())
            for step in executor._migration_plan(None, applied=set(), graph=executor.loader.graph):
                if (migration := step.migration) in pending:
                    await apply(migration, state, executor._schema_editor())
                    await executor.recorder.record_applied(migration.app_label, migration.name)
                else:
                    await apply(migration, state, None)
    finally:
        await Tortoise.close_connections()


async def apply(migration: Migration, state: State, editor: BaseSchemaEditor | None) -> None:
    """Apply a migration to `state`, Tortoise's account of the models, and with an `editor` to the tables."""
    if not _needs_only_final_models(migration):
        await migration.apply(state, schema_editor=editor)
        return
    descriptions = _Descriptions(state.models, state.apps)
    for operation in migration.operations:
        operation.state_forward(migration.app_label, descriptions)
    state.reload_models(state.models)
    state.validate_relations_initialized()
    for operation in migration.operations:
        await operation.database_forward(migration.app_label, state, state, editor)


def _needs_only_final_models(migration: Migration) -> bool:
    """Return whether each operation would do the same if it saw the models as the migration leaves them."""
    created: set[str] = set()
    has_run_python = False
    for operation in migration.operations:
        match operation:
            case RunSQL():
                pass
            case RunPython():
                has_run_python = True
            case CreateModel() if not has_run_python:
                created.add(operation.name)
            case AddField() | AddIndex() if not has_run_python and operation.model_name not in created:
                pass
            case _:
                return False
    return True


class _Descriptions(State):
    """A view of a `State` in which an operation changes the models' descriptions, and builds no class."""

    def reload_model(self, app_label: str, model_name: str) -> None:
        """Do nothing: `apply` builds the classes after the last operation."""

    def reload_models(self, model_tuples: Iterable[tuple[str, str]]) -> None:
        """Do nothing: `apply` builds the classes after the last operation."""

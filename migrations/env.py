"""Runs inside the transaction that `serendip.infra.migrate` opens."""

from typing import Any, Literal

from alembic import context

from serendip.infra.schema import Id, UtcTime, all_tables


def render_item(kind: str, item: Any, _context: Any) -> str | Literal[False]:
    # A migration must not import our types: they may change after it is written.
    if kind == "type" and isinstance(item, UtcTime):
        return "sa.DateTime()"
    if kind == "type" and item is Id:
        return 'sa.BigInteger().with_variant(sa.Integer(), "sqlite")'
    return False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=all_tables(),
    render_item=render_item,
    transactional_ddl=True,
)
context.run_migrations()

"""The operations on a database connection that differ between database systems."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sql

from siyaq.errors import SiyaqError
from siyaq.sources.password import PASSWORD_VARIABLE

PASSWORD_HINT = f"The password comes from the environment variable {PASSWORD_VARIABLE}"

type QueryResult = tuple[list[str], Iterable[Sequence[Any]]]  # column names, and streamed rows


class TableName(NamedTuple):
    name: str
    schema: str | None = None
    needs_schema: bool = False  # whether `name` alone does not refer to this table

    @property
    def qualified_name(self) -> str:
        return f"{self.schema}.{self.name}" if self.schema else self.name

    def __str__(self) -> str:
        return self.qualified_name if self.needs_schema else self.name


class SqlSession:
    """A read-only connection. This class serves SQLite, and the servers have subclasses.

    Args:
        connection: An open connection.
        timezone: The IANA time zone in which the server evaluates local times.
    """

    def __init__(self, connection: sql.Connection, timezone: str):
        self.connection = connection
        self.driver: Any = connection.connection.driver_connection
        self.timezone = timezone

    def list_tables(self) -> list[TableName]:
        inspector = sql.inspect(self.connection)
        return list(map(TableName, inspector.get_table_names() + inspector.get_view_names()))

    def get_primary_key(self, table: TableName) -> list[str]:
        constraint = sql.inspect(self.connection).get_pk_constraint(table.name, table.schema)
        return constraint["constrained_columns"]

    def quote_name(self, name: str) -> str:
        quote = self.connection.dialect.identifier_preparer.initial_quote
        return f"{quote}{name.replace(quote, 2 * quote)}{quote}"

    def quote_table(self, table: TableName) -> str:
        return ".".join(self.quote_name(part) for part in (table.schema, table.name) if part)

    def execute_query(self, query: str) -> QueryResult:
        """Run 1 statement verbatim: neither % nor :name is a parameter."""
        cursor = self.driver.execute(query)
        return get_column_names(cursor.description), cursor

    def close(self) -> None:
        """Discard an unfinished result."""

    @staticmethod
    def describe_error(error: BaseException) -> str:
        """Return the cause of one of the driver's errors."""
        return str(error.args[-1] if error.args else error)


def get_column_names(description: Sequence[Sequence[Any]] | None) -> list[str]:
    """Return the names in a DB-API `description`, which only a statement that returns rows has."""
    if not description:
        raise SiyaqError("source.query must be a SELECT statement")
    return [column[0] for column in description]

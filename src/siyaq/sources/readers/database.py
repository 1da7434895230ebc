"""Tables and queries of PostgreSQL, MySQL, MariaDB and SQLite, streamed read-only."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sql
from sqlalchemy.exc import ArgumentError, DBAPIError

from siyaq.errors import SiyaqError
from siyaq.sources.readers.sql_session import SqlSession, TableName
from siyaq.sources.settings import Source, require_path
from siyaq.sources.table import NumberedRows, Table, normalize_name
from siyaq.sources.url import split_url

_TEXT_COLUMN_NAMES = ("all_text", "text")


@contextmanager
def open_database_table(
    source: Source, table_name: str | None = None, timezone: str = "UTC"
) -> Iterator[Table]:
    """Yield the table or query of `source`, or the table `table_name` of the same database.

    The server evaluates local times in the IANA zone `timezone`.
    """
    location = source.get("url") or source["path"]
    with _open_session(source, location, timezone) as session:
        if table_name is None and "query" in source:
            yield _execute_query(session, location, source["query"])
        else:
            yield _inspect_table(session, location, table_name or source.get("table"))


def _inspect_table(session: SqlSession, location: str, requested_name: str | None) -> Table:
    table = _resolve_table_name(session.list_tables(), location, requested_name)
    primary_key = session.get_primary_key(table)
    from_clause = f"FROM {session.quote_table(table)}"
    columns, no_rows = session.execute_query(f"SELECT * {from_clause} LIMIT 0")
    list(no_rows)  # a MySQL connection is busy until its result is consumed
    columns += [column for column in primary_key if column not in columns]  # INVISIBLE in MySQL

    def iter_rows(column_indices: Sequence[int]) -> NumberedRows:
        selected_columns = ", ".join(session.quote_name(columns[index]) for index in column_indices)
        query = f"SELECT {selected_columns} {from_clause}"
        if primary_key:  # a deterministic order, so that equal rows give an equal snapshot
            query += f" ORDER BY {', '.join(map(session.quote_name, primary_key))}"
        return enumerate(session.execute_query(query)[1], 1)

    return Table(
        f"The table {table} of {location}",
        columns,
        iter_rows,
        primary_key=primary_key,
        text_column_names=_TEXT_COLUMN_NAMES,
    )


def _resolve_table_name(
    tables: list[TableName], location: str, requested_name: str | None
) -> TableName:
    if requested_name is None:
        requested_name = str(tables[0]) if len(tables) == 1 else "posts"
    for normalize in (str, lambda name: normalize_name(name).replace('"', "")):
        for table in tables:
            if normalize(requested_name) in (normalize(table), normalize(table.qualified_name)):
                return table
    names = ", ".join(map(str, tables)) or "none"
    raise SiyaqError(f"{location} has no table {requested_name!r}: its tables are {names}")


def _execute_query(session: SqlSession, location: str, query: str) -> Table:
    columns, rows = session.execute_query(query)

    def iter_rows(column_indices: Sequence[int]) -> NumberedRows:
        return enumerate(([row[index] for index in column_indices] for row in rows), 1)

    return Table(
        f"The query on {location}", columns, iter_rows, text_column_names=_TEXT_COLUMN_NAMES
    )


@contextmanager
def _open_session(source: Source, location: str, timezone: str) -> Iterator[SqlSession]:
    engine, session_class = _create_engine(source)
    try:
        with (
            engine.connect() as connection,
            closing(session_class(connection, timezone)) as session,
        ):
            yield session
    except (DBAPIError, engine.dialect.loaded_dbapi.Error) as error:
        cause = session_class.describe_error(getattr(error, "orig", error))
        raise SiyaqError(f"Cannot read {location}: {' '.join(cause.split())}") from None


def _create_engine(source: Source) -> tuple[sql.Engine, type[SqlSession]]:
    if "path" in source:
        return _create_sqlite_engine(Path(source["path"])), SqlSession
    base_url, options = split_url(source["url"])
    try:
        url = sql.make_url(base_url)
    except ArgumentError, ValueError:
        raise SiyaqError(
            "source.url must have the form postgresql://user@host:port/database, or the same "
            "with mysql://"
        ) from None
    backend = url.get_backend_name()
    if backend not in ("postgresql", "postgres", "mysql", "mariadb", "sqlite"):
        raise SiyaqError(
            f"source.url has the unsupported backend {backend}: use PostgreSQL, MySQL, MariaDB or "
            "SQLite"
        )
    if not url.database:
        raise SiyaqError(f"source.url has no database name: append /name to {base_url}")
    if backend == "sqlite":
        return _create_sqlite_engine(Path(url.database)), SqlSession
    # Each driver is imported only when needed.
    if backend in ("mysql", "mariadb"):
        from siyaq.sources.readers.mysql import MysqlSession, create_mysql_engine

        return create_mysql_engine(url, options), MysqlSession
    from siyaq.sources.readers.postgresql import PostgresqlSession, create_postgresql_engine

    return create_postgresql_engine(url, options), PostgresqlSession


def _create_sqlite_engine(path: Path) -> sql.Engine:
    require_path(path)
    uri = f"{path.resolve().as_uri()}?mode=ro"
    return sql.create_engine(
        "sqlite://", creator=lambda: sqlite3.connect(uri, uri=True), poolclass=sql.NullPool
    )

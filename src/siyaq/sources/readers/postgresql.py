"""Read-only connections to PostgreSQL, through pg8000."""

import getpass
import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import filterfalse
from typing import Any, override
from urllib.parse import unquote

import pg8000
import sqlalchemy as sql
from pg8000 import converters
from scramp import ScramException
from scramp.core import saslprep

from siyaq.sources.password import read_password
from siyaq.sources.readers.sql_session import (
    PASSWORD_HINT,
    QueryResult,
    SqlSession,
    TableName,
    get_column_names,
)
from siyaq.sources.tls import Encryption, create_ssl_context, is_tls_option, parse_tls_options
from siyaq.sources.url import (
    DEFAULT_TIMEOUTS,
    POSITIVE_INTEGER,
    STRING,
    OptionFormat,
    UrlOption,
    parse_driver_options,
)

DEFAULT_PORT = 5432
ROWS_PER_FETCH = 256

_INVALID_PASSWORD_CODE = "28P01"
_AUTHENTICATION_OK, _SASL_START, _SASL_CONTINUE, _SASL_FINAL = 0, 10, 11, 12
_DRIVER_OPTIONS = {
    **dict.fromkeys(("connect_timeout", "read_timeout", "port"), POSITIVE_INTEGER),
    **dict.fromkeys(("host", "user", "application_name", "options", "client_encoding"), STRING),
    "channel_binding": OptionFormat("disable|prefer|require", "disable, prefer or require"),
}
_TRANSACTION_SETTINGS = {
    "DateStyle": "ISO",
    "bytea_output": "hex",
    "cursor_tuple_fraction": "1",  # plan for reading all rows
    "synchronize_seqscans": "off",  # a concurrent scan would change the order of rows
    "idle_in_transaction_session_timeout": "0",
}
# Other types stay as the server formats them, which preserves the digits of a numeric.
_CONVERTED_TYPES = (
    *(converters.BOOLEAN, converters.BYTES, converters.REAL, converters.FLOAT),
    *(converters.JSON, converters.JSONB, converters.JSON_ARRAY, converters.JSONB_ARRAY),
    *(converters.SMALLINT_ARRAY, converters.INTEGER_ARRAY, converters.BIGINT_ARRAY),
    *(converters.BOOLEAN_ARRAY, converters.REAL_ARRAY, converters.FLOAT_ARRAY),
)
_TABLES_QUERY = """
    SELECT relname, nspname, NOT pg_table_is_visible(pg_class.oid)
    FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^(pg_|information_schema$)'
    ORDER BY nspname, relname
"""


def create_postgresql_engine(url: sql.URL, options: Sequence[UrlOption]) -> sql.Engine:
    """Return an engine for `url`, given the `options` that were split from its query string."""
    values = parse_driver_options(filterfalse(is_tls_option, options), _DRIVER_OPTIONS)
    values = DEFAULT_TIMEOUTS | values
    host = values.get("host") or unquote(url.host or "localhost")
    port = int(values.get("port") or url.port or DEFAULT_PORT)
    arguments = {
        "user": values.get("user") or url.username or getpass.getuser(),
        "password": read_password(),
        "database": url.database,
        "host": host,
        "port": port,
        "unix_sock": f"{host}/.s.PGSQL.{port}" if host.startswith("/") else None,
        "ssl_context": _create_ssl_argument(options),
        "timeout": int(values["connect_timeout"]),
        "application_name": values.get("application_name", "siyaq"),
        "startup_params": {"client_encoding": "UTF8", "options": values.get("options")},
    }

    def create_connection() -> _Connection:
        with _translate_connection_errors():
            connection = _Connection(values.get("channel_binding", "prefer"), **arguments)
        connection._usock.settimeout(int(values["read_timeout"]))  # pg8000 has only 1 timeout
        return connection

    return sql.create_engine(
        "postgresql+pg8000://", creator=create_connection, poolclass=sql.NullPool
    )


class PostgresqlSession(SqlSession):
    def __init__(self, connection: sql.Connection, timezone: str):
        super().__init__(connection, timezone)
        # All of this lasts for 1 transaction, so that it is safe behind a connection pooler.
        self.driver.run("SET TRANSACTION READ ONLY")
        for name, value in (_TRANSACTION_SETTINGS | {"TimeZone": timezone}).items():
            self.driver.run("SELECT set_config(:name, :value, true)", name=name, value=value)
        array_types = self.driver.run("SELECT typarray FROM pg_type WHERE typdelim = ','")
        self.converters = {oid: converters.string_array_in for (oid,) in array_types}
        self.converters |= {oid: converters.PG_TYPES[oid] for oid in _CONVERTED_TYPES}

    @override
    def list_tables(self) -> list[TableName]:
        return [TableName(*row) for row in self.driver.run(_TABLES_QUERY)]

    @override
    def execute_query(self, query: str) -> QueryResult:
        # These calls use the extended protocol, which accepts only 1 statement. A second one
        # could end the read-only transaction. Preparing a statement does not execute it.
        statement_name, fields, _ = self.driver.prepare_statement(query, ())
        self.driver.close_prepared_statement(statement_name)
        columns = get_column_names([(field["name"],) for field in fields or ()])
        self.driver.execute_unnamed(f"DECLARE source_rows NO SCROLL CURSOR FOR {query}")
        self.driver.pg_types = defaultdict(lambda: str, self.converters)
        return columns, self._iter_rows()

    @override
    def close(self) -> None:
        self.connection.invalidate()  # a rollback would fail if the connection is lost

    @override
    @staticmethod
    def describe_error(error: BaseException) -> str:
        fields = error.args[0]
        if not isinstance(fields, dict):
            return f"{fields} ({error.__cause__})" if error.__cause__ else str(fields)
        is_invalid_password = fields["C"] == _INVALID_PASSWORD_CODE
        return f"{fields['M']}. {PASSWORD_HINT}" if is_invalid_password else fields["M"]

    def _iter_rows(self) -> Iterator[Sequence[Any]]:
        while rows := self.driver.run(f"FETCH FORWARD {ROWS_PER_FETCH} FROM source_rows"):
            yield from rows
        self.driver.run("CLOSE source_rows")


class _Connection(pg8000.Connection):
    """Adds libpq's `channel_binding` option, and its handling of any password."""

    channel_binding: Any
    password: bytes
    auth: Any

    def __init__(self, channel_binding_mode: str, **arguments: Any):
        self.channel_binding_mode = channel_binding_mode
        self.expected_requests = iter(
            (_SASL_START, _SASL_CONTINUE, _SASL_FINAL, _AUTHENTICATION_OK)
        )
        super().__init__(**arguments)

    def handle_AUTHENTICATION_REQUEST(self, data: bytes, context: Any) -> None:
        request = int.from_bytes(data[:4])
        if self.channel_binding_mode == "disable":
            self.channel_binding = None
        elif self.channel_binding_mode == "require" and (
            not self.channel_binding
            or request != next(self.expected_requests, None)
            or (request == _SASL_START and b"SCRAM-SHA-256-PLUS" not in data[4:].split(b"\0"))
        ):
            raise pg8000.InterfaceError("channel_binding=require needs SCRAM over TLS")
        if request == _SASL_START and not _is_saslprep_valid(self.password):
            # PostgreSQL hashes such a password unnormalized, whereas scramp rejects it.
            password, self.password = self.password, b"placeholder"
            super().handle_AUTHENTICATION_REQUEST(data, context)
            self.auth.password = password
        else:
            super().handle_AUTHENTICATION_REQUEST(data, context)

    def close(self) -> None:
        # SQLAlchemy would log a traceback if the server has already closed the connection.
        with suppress(pg8000.InterfaceError):
            super().close()


def _is_saslprep_valid(password: bytes) -> bool:
    """Return whether SASLprep accepts `password`. It rejects a mix of Arabic and Latin letters."""
    try:
        return bool(saslprep(password.decode()))
    except ScramException, UnicodeError:
        return False


def _create_ssl_argument(options: Sequence[UrlOption]) -> Any:
    config = parse_tls_options(options)
    if config.encryption is Encryption.REQUIRED:
        # Given a context, pg8000 fails before authentication if the server offers no TLS.
        return create_ssl_context(config)
    return None if config.encryption is Encryption.PREFERRED else False


@contextmanager
def _translate_connection_errors() -> Iterator[None]:
    """Convert the errors that pg8000 does not wrap. SCRAM's messages may quote the password."""
    try:
        yield
    except (OSError, OverflowError) as error:
        raise pg8000.InterfaceError(str(error)) from None
    except ScramException, UnicodeError:
        raise pg8000.InterfaceError(f"authentication failed. {PASSWORD_HINT}") from None
    except KeyError, struct.error:
        raise pg8000.InterfaceError("the server does not use PostgreSQL's protocol") from None

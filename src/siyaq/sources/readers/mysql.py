"""Read-only connections to MySQL and MariaDB, through PyMySQL."""

import re
import struct
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta, timezone
from functools import partial
from itertools import filterfalse
from typing import Any, override
from zoneinfo import ZoneInfo

import pymysql
import sqlalchemy as sql
from pymysql.constants import ER, FIELD_TYPE, FLAG

from siyaq.errors import SiyaqError
from siyaq.io.files import MAX_TEXT_LENGTH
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

_ACCESS_DENIED_CODES = (1044, 1045, 1698)
_TRUNCATION_CODES = (ER.CUT_VALUE_GROUP_CONCAT, ER.WARN_ALLOWED_PACKET_OVERFLOWED)
_VECTOR_FIELD_TYPE = 242
_MAX_OFFSET = timedelta(hours=13)  # MariaDB's limit
# `read_default_file` and `client_flag` are excluded, because they could request TLS without
# passing through `parse_tls_options`.
_DRIVER_OPTIONS = {
    **dict.fromkeys(("connect_timeout", "read_timeout", "write_timeout"), POSITIVE_INTEGER),
    **dict.fromkeys(
        ("autocommit", "binary_prefix", "local_infile", "use_unicode"),
        OptionFormat("(?i:true|false|yes|no|on|off|1|0)", "true or false"),
    ),
    **dict.fromkeys(("charset", "collation"), OptionFormat(r"[\w-]+", "a name")),
    **dict.fromkeys(
        ("unix_socket", "bind_address", "host", "user", "init_command", "sql_mode", "program_name"),
        STRING,
    ),
}


def create_mysql_engine(url: sql.URL, options: Sequence[UrlOption]) -> sql.Engine:
    """Return an engine for `url`, given the `options` that were split from its query string."""
    values = parse_driver_options(filterfalse(is_tls_option, options), _DRIVER_OPTIONS)
    query = DEFAULT_TIMEOUTS | values | {"charset": "utf8mb4", "use_unicode": "true"}
    return sql.create_engine(
        url.set(drivername="mysql+pymysql", query=query),
        connect_args={"password": read_password(), **_create_tls_arguments(options)},
        poolclass=sql.NullPool,
    )


class MysqlSession(SqlSession):
    def __init__(self, connection: sql.Connection, timezone: str):
        super().__init__(connection, timezone)
        # A server's defaults for these limits would silently truncate rows and texts.
        self._fetch_all(
            f"SET sql_select_limit = {2**64 - 1}, group_concat_max_len = {4 * MAX_TEXT_LENGTH}, "
            "net_write_timeout = 3600"
        )
        self._fetch_all("SET SESSION TRANSACTION READ ONLY")
        self.driver.rollback()
        # Values as the server formats them, which preserves a ZEROFILL id and 0000-00-00.
        self.driver.decoders = {}

    @override
    def get_primary_key(self, table: TableName) -> list[str]:
        # SQLAlchemy's reflection fails on column types that it does not know, such as VECTOR.
        rows = self._fetch_all(f"SHOW KEYS FROM {self.quote_table(table)}")
        return [row[4] for row in rows if row[2] == "PRIMARY"]  # Column_name and Key_name

    @override
    def execute_query(self, query: str) -> QueryResult:
        offset = self._set_time_zone(query)
        cursor = self.driver.cursor(pymysql.cursors.SSCursor)
        cursor.execute(query)
        columns = get_column_names(cursor.description)
        # Each converter is an encoding and a function. PyMySQL would decode a vector as ASCII.
        converters = self.driver._result.converters
        for index, field in enumerate(self.driver._result.fields):
            if field.type_code == FIELD_TYPE.TIMESTAMP:
                converters[index] = "ascii", lambda timestamp: timestamp + offset
            elif field.type_code == FIELD_TYPE.BIT:
                converters[index] = None, partial(_decode_bits, field)
            elif field.type_code == _VECTOR_FIELD_TYPE:
                converters[index] = None, _decode_vector
        return columns, self._iter_rows(cursor)

    @override
    def close(self) -> None:
        # PyMySQL cannot cancel an unbuffered result: it would fetch all remaining rows or, if the
        # connection is lost, print a traceback during garbage collection.
        if self.driver._result:
            self.driver._result.unbuffered_active = False
        self.connection.invalidate()

    @override
    @staticmethod
    def describe_error(error: BaseException) -> str:
        cause = SqlSession.describe_error(error)
        is_access_denied = error.args and error.args[0] in _ACCESS_DENIED_CODES
        return f"{cause}. {PASSWORD_HINT}" if is_access_denied else cause

    def _fetch_all(self, statement: str, *parameters: str) -> Sequence[Sequence[Any]]:
        with self.driver.cursor() as cursor:
            cursor.execute(statement, parameters or None)
            return cursor.fetchall()

    def _iter_rows(self, cursor: Any) -> Iterator[Sequence[Any]]:
        yield from iter(cursor.fetchone, None)
        for _, code, message in self._fetch_all("SHOW WARNINGS"):
            if int(code) in _TRUNCATION_CODES:
                raise SiyaqError(f"The server truncated a value of the source: {message}")

    def _set_time_zone(self, query: str) -> str:
        """Set the session's zone, and return its offset, or "" if the zone is set by name.

        A fixed offset is preferred: few servers have time zone tables, and a TIMESTAMP in a named
        zone is ambiguous when clocks go back. Only FROM_UNIXTIME needs the offset of each date.
        """
        offsets = _list_monthly_offsets(self.timezone)
        standard_offset = min(*offsets[-12:], _MAX_OFFSET)
        if set(offsets) != {standard_offset} and self._calls_from_unixtime(query):
            try:
                self._fetch_all("SET time_zone = %s", self.timezone)
            except pymysql.Error as error:
                if error.args[0] != ER.UNKNOWN_TIME_ZONE:
                    raise
                raise SiyaqError(
                    f"FROM_UNIXTIME needs the time zone {self.timezone}, which the server has not "
                    "loaded: select the Unix time itself as the date"
                ) from None
            return ""
        offset = str(timezone(standard_offset)).removeprefix("UTC") or "+00:00"
        self._fetch_all("SET time_zone = %s", offset)
        return offset

    def _calls_from_unixtime(self, query: str) -> bool:
        """Return whether `query`, or a view that it names, contains FROM_UNIXTIME."""
        views = self._fetch_all(
            "SELECT TABLE_NAME FROM information_schema.VIEWS "
            "WHERE TABLE_SCHEMA = DATABASE() AND LOWER(VIEW_DEFINITION) LIKE '%from_unixtime%'"
        )
        names = "|".join(re.escape(name) for (name,) in [("from_unixtime",), *views])
        return bool(re.search(rf"(?<!\w)(?:{names})(?!\w)", query, re.IGNORECASE))


def _list_monthly_offsets(zone_name: str) -> list[timedelta]:
    """Return the zone's UTC offset at the start of each month from 2000 to this year."""
    zone, years = ZoneInfo(zone_name), range(2000, datetime.now().year + 1)
    dates = (datetime(year, month, 1) for year in years for month in range(1, 13))
    return [zone.utcoffset(date) or timedelta() for date in dates]


def _decode_bits(field: Any, data: bytes) -> int:
    """Return a BIT value. For expressions such as IFNULL(flag, flag), servers send its digits."""
    value = int.from_bytes(data)
    fits_field = len(data) == (field.length + 7) // 8 and value.bit_length() <= field.length
    has_digits = data.isdigit() and (field.flags & FLAG.BINARY or not fits_field)
    return int(data) if has_digits else value


def _decode_vector(data: bytes) -> list[float]:
    return [value for (value,) in struct.iter_unpack("<f", data)]


def _create_tls_arguments(options: Sequence[UrlOption]) -> dict[str, Any]:
    config = parse_tls_options(options)
    match config.encryption:
        case Encryption.DISABLED:
            return {"ssl_disabled": True}
        case Encryption.PREFERRED:
            return {}  # PyMySQL's default
        case Encryption.REQUIRED:
            # Given a context, PyMySQL fails before authentication if the server offers no TLS.
            return {"ssl": create_ssl_context(config)}

"""MySQL and MariaDB give whole and correct values, whatever the server's defaults."""

from datetime import UTC, datetime

import pytest
from mariadb_server import create_database
from sources.helpers import get_error_message, read_column, read_documents


@pytest.fixture(params=["mariadb_server", "mysql_server"])
def database(request, monkeypatch):
    database = create_database(request.getfixturevalue(request.param), monkeypatch)
    yield database
    database.execute(
        "SET GLOBAL sql_select_limit = DEFAULT, GLOBAL group_concat_max_len = DEFAULT, "
        "GLOBAL max_allowed_packet = DEFAULT"
    )


def read_utc_dates(url, **settings):
    return [date.astimezone(UTC) for date in read_column(url, "date", **settings)]


@pytest.mark.parametrize("timezone", ["Asia/Shanghai", "Asia/Kolkata", "America/Bogota", "UTC"])
def test_from_unixtime_gives_same_instant_in_any_timezone(database, timezone):
    query = "SELECT '' AS text, FROM_UNIXTIME(1709676000) AS date"
    database.execute(f"CREATE VIEW posts AS {query}")
    expected = [datetime(2024, 3, 5, 22, tzinfo=UTC)]
    assert read_utc_dates(database.url, query=query, timezone=timezone) == expected
    assert read_utc_dates(database.url, timezone=timezone) == expected


def test_from_unixtime_with_daylight_saving_time_uses_zone_tables(database):
    query = "SELECT '' AS text, FROM_UNIXTIME(1719792000) AS date"
    database.execute(f"CREATE VIEW posts AS {query}")
    for settings in ({"query": query}, {}):
        message = get_error_message(database.url, timezone="Europe/Paris", **settings)
        assert "select the Unix time itself" in message
    for table, values in {
        "time_zone": "(1, 'N')",
        "time_zone_name": "('Europe/Berlin', 1)",
        "time_zone_transition_type": "(1, 0, 3600, 0, 'CET'), (1, 1, 7200, 1, 'CEST')",
        "time_zone_transition": "(1, 1711846800, 1), (1, 1729990800, 0)",
    }.items():
        database.execute(f"INSERT INTO mysql.{table} VALUES {values}")
    assert read_utc_dates(database.url, timezone="Europe/Berlin") == [
        datetime(2024, 7, 1, tzinfo=UTC)
    ]


@pytest.mark.parametrize("timezone", ["America/New_York", "Pacific/Kiritimati"])
def test_timestamp_is_exact_when_clocks_go_back(database, timezone):
    database.execute("CREATE TABLE posts (text TEXT, date TIMESTAMP)")
    database.execute("INSERT INTO posts VALUES ('', '2024-11-03 05:30'), ('', '2024-11-03 06:30')")
    assert read_utc_dates(database.url, query="SELECT * FROM posts", timezone=timezone) == [
        datetime(2024, 11, 3, hour, 30, tzinfo=UTC) for hour in (5, 6)
    ]


def test_server_limits_do_not_truncate_rows_or_texts(database):
    database.execute("CREATE TABLE posts (id INT PRIMARY KEY, text TEXT)")
    database.execute(f"INSERT INTO posts VALUES {', '.join(f'({n}, {n:04})' for n in range(1500))}")
    database.execute("SET GLOBAL sql_select_limit = 1000, GLOBAL group_concat_max_len = 1024")
    assert len(read_documents(database.url)) == 1500
    query = "SELECT GROUP_CONCAT(text ORDER BY id SEPARATOR ' ') AS text FROM posts"
    assert read_column(database.url, "text", query=query) == [" ".join(map(str, range(1500)))]


def test_value_over_packet_limit_is_an_error(database):
    database.execute("SET GLOBAL max_allowed_packet = 16384")
    query = "SELECT REPEAT('a', 20000) AS text"
    assert "max_allowed_packet" in get_error_message(database.url, query=query)


def test_bit_values_are_numbers(database):
    database.execute("CREATE TABLE posts (id BIT(16) PRIMARY KEY, text TEXT, label BIT(1))")
    database.execute("INSERT INTO posts VALUES (49, 'a', 1), (256, 'b', 0), (257, 'c', NULL)")
    expected = [("49", "1"), ("256", "0"), ("257", None)]
    for query in (
        None,
        "SELECT id, text, MAX(label) AS label FROM posts GROUP BY id, text ORDER BY id",
        "SELECT id, text, IFNULL(label, label) AS label FROM posts",
        "SELECT id, text, (SELECT label FROM posts WHERE id = p.id) AS label FROM posts p",
        "SELECT * FROM posts UNION SELECT * FROM posts",
    ):
        rows = read_documents(database.url, **({"query": query} if query else {}))
        assert [(row["id"], row["label"]) for row in rows] == expected, query


def test_vector_column_is_read_or_ignored(mysql_server, monkeypatch):
    database = create_database(mysql_server, monkeypatch)
    database.execute("CREATE TABLE posts (n INT PRIMARY KEY, text TEXT, embedding VECTOR(2))")
    database.execute("INSERT INTO posts VALUES (1, '😀 نفط', STRING_TO_VECTOR('[1.5, -2]'))")
    expected = [{"id": "1", "text": "😀 نفط"}]
    assert read_documents(database.url) == expected
    assert read_documents(database.url, query="SELECT * FROM posts") == expected
    assert read_column(database.url, "embedding", keep=["embedding"]) == ["[1.5, -2.0]"]


@pytest.mark.parametrize("query", ["DELETE FROM posts", "DROP TABLE posts"])
def test_query_cannot_write(database, query):
    database.execute("CREATE TABLE posts SELECT 'oil' AS text")
    assert "READ ONLY" in get_error_message(database.url, query=query)
    assert database.execute("SELECT text FROM posts") == (("oil",),)

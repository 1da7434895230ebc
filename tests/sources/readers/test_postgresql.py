"""Extraction from PostgreSQL servers with and without TLS."""

import json
import socket
import tracemalloc
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest
from commands import run_siyaq
from mariadb_server import PASSWORD
from postgresql_server import run_postgresql
from sources.helpers import get_error_message, read_column, read_documents

from siyaq.errors import SiyaqError
from siyaq.sources import documents
from siyaq.sources.documents import read_batches, read_source_stopwords

TLS_VERSION_QUERY = "SELECT version AS text FROM pg_stat_ssl WHERE pid = pg_backend_pid()"


@pytest.fixture(scope="module")
def plain_server():
    with run_postgresql() as server:
        yield server


@pytest.fixture(scope="module")
def tls_server(certificate_directory):
    with run_postgresql(certificate_directory) as server:
        yield server


@pytest.fixture(autouse=True)
def client_environment(certificate_directory, monkeypatch):
    monkeypatch.chdir(certificate_directory)
    monkeypatch.setenv("SIYAQ_DB_PASSWORD", PASSWORD)


@pytest.fixture
def server(plain_server):
    """Return the server without TLS, with an empty database."""
    plain_server.execute('DROP SCHEMA IF EXISTS public, "My Archive" CASCADE; CREATE SCHEMA public')
    plain_server.execute("ALTER USER reader RESET ALL")
    return plain_server


def create_posts(server, row_count):
    server.execute(
        "DROP TABLE IF EXISTS posts; CREATE TABLE posts (post_id int PRIMARY KEY, text text); "
        f"INSERT INTO posts SELECT generate_series({row_count}, 1, -1), repeat('word ', 200)"
    )


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg2"])
def test_postgresql_reads_table_in_primary_key_order(server, scheme):
    create_posts(server, 3)
    assert read_column(server.get_url().replace("postgresql", scheme), "id") == ["1", "2", "3"]


def test_postgresql_connects_through_unix_socket(server):
    create_posts(server, 1)
    options = f"host={server.socket_directory}&port={server.port}&user=reader"
    assert read_column(f"postgresql:///postgres?{options}", "id") == ["1"]


def test_postgresql_formats_types_independently_of_server_defaults(server):
    expected_by_expression = {
        "'😀 𠮷 نفط'::varchar": "😀 𠮷 نفط",
        "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'::uuid": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
        "12345678901234567890.50::numeric": "12345678901234567890.50",
        "0.00000001::numeric": "0.00000001",
        "'NaN'::float8": None,
        "true": "true",
        "B'1'": "1",
        "'نص'::bytea": "نص",
        """'{"a": ["ب", 1]}'::jsonb""": '{"a": ["ب", 1]}',
        """'"plain"'::jsonb""": "plain",
        """ARRAY['a,"b', NULL, 'NULL']""": '["a,\\"b", null, "NULL"]',
        "ARRAY[[1, 2], [3, 4]]": "[[1, 2], [3, 4]]",
        "ARRAY['happy'::mood]": '["happy"]',
        "'2024-03-05'::date": "2024-03-05",
        "'1 mon'::interval": "1 mon",
        "NULL::int": None,
    }
    names = [f"c{index}" for index in range(len(expected_by_expression))]
    columns = ", ".join(map("{} AS {}".format, expected_by_expression, names, strict=True))
    server.execute("CREATE TYPE mood AS ENUM ('happy')")
    server.execute(f"CREATE TABLE posts AS SELECT '' AS text, {columns}")
    for setting in ("DateStyle = German", "bytea_output = escape", "client_encoding = LATIN1"):
        server.execute(f"ALTER USER reader SET {setting}")
    (row,) = read_documents(server.get_url(), keep=names)
    assert [row[name] for name in names] == list(expected_by_expression.values())


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("'2024-03-05 10:00+03'::timestamptz", datetime(2024, 3, 5, 7, tzinfo=UTC)),
        ("'2024-11-03 06:30Z'::timestamptz", datetime(2024, 11, 3, 6, 30, tzinfo=UTC)),
        ("'2024-03-05 10:00'::timestamp", datetime(2024, 3, 5, 15, tzinfo=UTC)),
        ("to_timestamp(1709676000)::timestamp", datetime(2024, 3, 5, 22, tzinfo=UTC)),
        ("1709676000::numeric(16, 6)", datetime(2024, 3, 5, 22, tzinfo=UTC)),
        ("'-infinity'::timestamptz", None),
    ],
)
def test_postgresql_reads_dates_in_timezone(server, expression, expected):
    query = f"SELECT '' AS text, {expression} AS date"
    (date,) = read_column(server.get_url(), "date", query=query, timezone="America/New_York")
    assert (date and date.astimezone(UTC)) == expected


def test_postgresql_resolves_schemas_and_special_names(server):
    create_posts(server, 1)
    server.execute(
        'CREATE SCHEMA "My Archive"; CREATE TABLE "My Archive".posts '
        '("order" int, "5% ""a"":b" bytea, text text, PRIMARY KEY ("5% ""a"":b", "order")); '
        "INSERT INTO \"My Archive\".posts VALUES (7, '\\x00ff', 'oil'); "
        'CREATE MATERIALIZED VIEW recent AS SELECT text FROM "My Archive".posts'
    )
    url = server.get_url()
    for table in ("My Archive.posts", '"My Archive"."posts"', "my archive.POSTS"):
        assert read_documents(url, table=table) == [{"id": "00ff/7", "text": "oil"}]
    assert read_column(url, "id") == read_column(url, "id", table="public.posts") == ["1"]
    assert read_column(f'{url}?options=-csearch_path="My\\ Archive"', "id") == ["00ff/7"]
    assert read_source_stopwords({"url": url, "stopwords": {"recent": "text"}}) == ["oil"]
    assert "its tables are My Archive.posts, posts, recent" in get_error_message(url, table="x")


def test_postgresql_runs_query_verbatim(server):
    create_posts(server, 20)
    query = "SELECT post_id AS id, ':a 5%s;' AS text FROM posts WHERE post_id % 20 = 2; -- note"
    assert read_documents(server.get_url(), query=query) == [{"id": "2", "text": ":a 5%s;"}]
    assert "has no rows" in get_error_message(server.get_url(), query="TABLE posts LIMIT 0")
    assert "syntax error" in get_error_message(server.get_url(), query="SELEC 1")


@pytest.mark.parametrize(
    ("query", "expected_message"),
    [
        ("DELETE FROM posts", "must be a SELECT"),
        ("DELETE FROM posts RETURNING text", 'at or near "DELETE"'),
        ("SELECT * INTO backup FROM posts", "must be a SELECT"),
        ("WITH d AS (DELETE FROM posts RETURNING *) SELECT * FROM d", "data-modifying"),
        ("SELECT delete_posts() AS text", "read-only transaction"),
        ("TABLE posts; COMMIT; DELETE FROM posts; COMMIT", "multiple commands"),
        ("SELECT set_config('transaction_read_only', 'off', true) AS text", "before any query"),
    ],
)
def test_postgresql_rejects_query_that_writes(server, query, expected_message):
    create_posts(server, 2)
    server.execute(
        "CREATE FUNCTION delete_posts() RETURNS text AS 'DELETE FROM posts RETURNING text' "
        "LANGUAGE sql"
    )
    assert expected_message in get_error_message(server.get_url(), query=query)
    assert server.execute("SELECT count(*) FROM posts") == [[2]]


@pytest.mark.parametrize("password", ["incorrect", "incorrect\a", "incorrect\udcff", ""])
def test_postgresql_password_error_names_variable_only(server, monkeypatch, password):
    monkeypatch.setenv("SIYAQ_DB_PASSWORD", password)
    message = get_error_message(server.get_url())
    assert "SIYAQ_DB_PASSWORD" in message
    assert "incorrect" not in message
    message = get_error_message(server.get_url(user="reader:incorrect"))
    assert "A password in the config" in message
    assert "incorrect" not in message


def test_postgresql_reports_connection_failures(server):
    with socket.socket() as silent_socket:
        silent_socket.bind(("127.0.0.1", 0))
        url = f"postgresql://reader@127.0.0.1:{silent_socket.getsockname()[1]}/postgres"
        assert "Connection refused" in get_error_message(url)
        silent_socket.listen()
        assert "timed out" in get_error_message(f"{url}?connect_timeout=1")
    assert '"postgres2" does not exist' in get_error_message(f"{server.get_url()}2")
    assert "unsupported option 'passfile'" in get_error_message(f"{server.get_url()}?passfile=a")
    query = "SELECT pg_sleep(60) AS text"
    assert "timed out" in get_error_message(f"{server.get_url()}?read_timeout=1", query=query)


def test_postgresql_streams_rows_in_bounded_memory(server, monkeypatch):
    monkeypatch.setattr(documents, "ROWS_PER_BATCH", 500)
    create_posts(server, 1)
    read_documents(server.get_url())  # so that imports are not counted
    create_posts(server, 20_000)
    tracemalloc.start()
    row_count = sum(len(batch) for batch in read_batches({"url": server.get_url()}))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert row_count == 20_000
    assert peak_bytes < 8e6  # the table has 20 MB of text


def test_postgresql_reports_connection_loss_without_traceback(server, monkeypatch, caplog):
    monkeypatch.setattr(documents, "ROWS_PER_BATCH", 100)
    create_posts(server, 2000)
    batches = read_batches({"url": server.get_url()})
    next(batches)
    server.execute(
        "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = 'reader'"
    )
    with pytest.raises(SiyaqError, match=r"Cannot read postgresql.*network error"):
        list(batches)
    assert not caplog.records


@pytest.mark.parametrize(
    ("user", "options", "expected_version"),
    [
        ("reader", "", "TLSv1.3"),
        ("reader", "sslmode=disable", None),
        ("reader", "sslmode=require&channel_binding=require", "TLSv1.3"),
        ("reader", "sslmode=require&channel_binding=disable", "TLSv1.3"),
        ("reader", "sslmode=verify-full&sslrootcert=ca.pem", "TLSv1.3"),
        ("reader", "sslrootcert=ca.pem&ssl_max_protocol_version=TLSv1.2", "TLSv1.2"),
        ("certified", "sslrootcert=ca.pem&sslcert=client.pem&sslkey=client.key", "TLSv1.3"),
        ("cleartext", "sslmode=require", "TLSv1.3"),
    ],
)
def test_postgresql_negotiates_tls(tls_server, user, options, expected_version):
    url = f"{tls_server.get_url(user)}?{options}"
    assert read_column(url, "text", query=TLS_VERSION_QUERY) == [expected_version]


@pytest.mark.parametrize(
    ("user", "options", "expected_message"),
    [
        ("reader", "sslmode=verify-full&sslrootcert=other_ca.pem", "certificate verify failed"),
        ("reader", "sslmode=require&sslrootcert=other_ca.pem", "certificate verify failed"),
        ("reader", "sslrootcert=system", "certificate verify failed"),
        ("reader", "sslrootcert=ca.pem&sslcrl=server_revoked.crl", "certificate revoked"),
        ("reader", "sslmode=disable&channel_binding=require", "needs SCRAM over TLS"),
        ("cleartext", "sslmode=require&channel_binding=require", "needs SCRAM over TLS"),
        ("certified", "sslrootcert=ca.pem", "requires a valid client certificate"),
    ],
)
def test_postgresql_rejects_unverified_connection(tls_server, user, options, expected_message):
    assert expected_message in get_error_message(f"{tls_server.get_url(user)}?{options}")


def test_postgresql_verifies_hostname(tls_server):
    url = f"{tls_server.get_url(host='127.1')}?sslrootcert=ca.pem"  # the certificate has 127.0.0.1
    assert "mismatch" in get_error_message(url)
    assert read_column(f"{url}&sslmode=verify-ca", "text", query=TLS_VERSION_QUERY) == ["TLSv1.3"]


def test_postgresql_rejects_server_without_tls(server):
    assert "refuses SSL" in get_error_message(f"{server.get_url()}?sslmode=require")


def test_run_extracts_postgresql_without_storing_password(server, tmp_path):
    create_posts(server, 2)
    process = run_siyaq(tmp_path, "run", "extract", "--source", server.get_url())
    assert process.returncode == 0, process.stderr
    (record_path,) = tmp_path.rglob("extraction.json")
    assert json.loads(record_path.read_text())["source"] == server.get_url()
    assert pq.read_table(record_path.with_name("documents.parquet"))["id"].to_pylist() == ["1", "2"]
    contents = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert b"p@ss" not in b"".join([*contents, process.stderr.encode()])

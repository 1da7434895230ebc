"""The options of a MySQL URL, against MariaDB servers with and without TLS."""

import shutil
import subprocess

import pytest
from commands import get_error_line, run_siyaq
from mariadb_server import PASSWORD, run_mariadb
from sources.certificates import KEY_PASSWORD
from sources.helpers import get_error_message, read_column

TLS_VERSION_QUERY = (
    "SELECT VARIABLE_VALUE AS text FROM information_schema.SESSION_STATUS "
    "WHERE VARIABLE_NAME = 'SSL_VERSION'"
)
UNCERTIFIED_HOST = "localhost"  # the server's certificate names only 127.0.0.1


@pytest.fixture(scope="module")
def tls_server(certificate_directory):
    """Yield a server that also accepts plain text, so that a downgrade would go unnoticed."""
    files = {"ca": "ca.pem", "cert": "server.pem", "key": "server.key"}
    options = [f"--ssl-{name}={certificate_directory / file}" for name, file in files.items()]
    with run_mariadb(*options) as server:
        server.execute("CREATE DATABASE wisdom")
        server.create_user("certified", "X509")
        yield server


@pytest.fixture(autouse=True)
def client_environment(certificate_directory, monkeypatch):
    monkeypatch.chdir(certificate_directory)
    monkeypatch.setenv("SIYAQ_DB_PASSWORD", PASSWORD)


def add_options(url, options):
    # The server listens only on IPv4, and "localhost" may also resolve to ::1.
    return f"{url}?bind_address=127.0.0.1&{options}"


def get_tls_version(url, options):
    """Return the session's TLS version as the server reports it, or "" for plain text."""
    (version,) = read_column(add_options(url, options), "text", query=TLS_VERSION_QUERY)
    return version


def get_connection_error(url, options):
    return get_error_message(add_options(url, options), query=TLS_VERSION_QUERY)


VERIFYING_OPTIONS = [
    "ssl_ca={}",
    "ssl_ca={}&ssl_disabled=false",
    "ssl_ca={}&ssl_verify_identity=true",
    "ssl_ca={}&ssl_verify_cert=true",
    "ssl-ca={}&ssl-mode=VERIFY_IDENTITY",
]


@pytest.mark.parametrize("options", VERIFYING_OPTIONS)
def test_connection_verifies_ca_and_hostname(tls_server, options):
    url = tls_server.get_url()
    assert get_tls_version(url, options.format("ca.pem")) == "TLSv1.3"
    assert "certificate verify failed" in get_connection_error(url, options.format("other_ca.pem"))
    url = tls_server.get_url(host=UNCERTIFIED_HOST)
    assert "Hostname mismatch" in get_connection_error(url, options.format("ca.pem"))


@pytest.mark.parametrize(
    "option", ["ssl_check_hostname=false", "ssl_mode=verify_ca", "ssl_mode=required"]
)
def test_connection_without_hostname_check_verifies_ca(tls_server, option):
    url = tls_server.get_url(host=UNCERTIFIED_HOST)
    assert get_tls_version(url, f"ssl_ca=ca.pem&{option}") == "TLSv1.3"
    assert "certificate verify failed" in get_connection_error(url, f"ssl_ca=other_ca.pem&{option}")


def test_connection_trusts_system_cas_only_without_ssl_ca(tls_server, monkeypatch):
    url = tls_server.get_url()
    assert "certificate verify failed" in get_connection_error(url, "ssl=true")
    monkeypatch.setenv("SSL_CERT_FILE", "ca.pem")
    assert get_tls_version(url, "ssl=true") == "TLSv1.3"
    assert "certificate verify failed" in get_connection_error(url, "ssl_ca=other_ca.pem")


@pytest.mark.skipif(not shutil.which("openssl"), reason="requires the openssl command")
def test_connection_uses_ca_directory(tls_server, tmp_path):
    url, options = tls_server.get_url(), f"ssl_capath={tmp_path}"
    assert "certificate verify failed" in get_connection_error(url, options)
    shutil.copy("ca.pem", tmp_path)
    subprocess.run(["openssl", "rehash", tmp_path], check=True)
    assert get_tls_version(url, options) == "TLSv1.3"


def test_connection_rejects_revoked_certificate(tls_server):
    url = tls_server.get_url()
    assert get_tls_version(url, "ssl_ca=ca.pem&ssl_crl=client_revoked.crl") == "TLSv1.3"
    message = get_connection_error(url, "ssl_ca=ca.pem&ssl_crl=server_revoked.crl")
    assert "certificate revoked" in message


@pytest.mark.parametrize(
    ("options", "expected_version"),
    [
        ("", "TLSv1.3"),
        ("ssl_mode=required", "TLSv1.3"),
        ("ssl_ca=ca.pem&tls_version=TLSv1.2&ssl_cipher=ECDHE%2BAESGCM", "TLSv1.2"),
        ("ssl_disabled=true", ""),
    ],
)
def test_connection_negotiates_tls_version(tls_server, options, expected_version):
    assert get_tls_version(tls_server.get_url(), options) == expected_version


def test_connection_presents_client_certificate(tls_server):
    url = tls_server.get_url(user="certified")
    options = "ssl_ca=ca.pem&ssl_cert={0}.pem&ssl_key={0}.key"
    assert get_tls_version(url, options.format("client")) == "TLSv1.3"
    assert "Cannot read" in get_connection_error(url, options.format("other_client"))
    assert "Access denied" in get_connection_error(url, "ssl_ca=ca.pem")


def test_connection_decrypts_client_key(tls_server, monkeypatch):
    url = tls_server.get_url(user="certified")
    options = "ssl_ca=ca.pem&ssl_cert=client.pem&ssl_key=encrypted.key"
    assert "set SIYAQ_DB_KEY_PASSWORD" in get_connection_error(url, options)
    monkeypatch.setenv("SIYAQ_DB_KEY_PASSWORD", KEY_PASSWORD)
    assert get_tls_version(url, options) == "TLSv1.3"


@pytest.mark.parametrize(
    "options",
    [
        *(options.format("ca.pem") for options in VERIFYING_OPTIONS),
        "ssl",
        "ssl_mode=required",
        "ssl_disabled=false",
        "ssl_verify_cert=false",
        "ssl_cert=client.pem&ssl_key=client.key",
    ],
)
def test_connection_rejects_server_without_tls(database, options):
    assert "SSL is required" in get_connection_error(database.url, options)


@pytest.mark.parametrize("options", ["", "ssl_mode=preferred", "connect_timeout=5&use_unicode=1"])
def test_connection_uses_plain_text_unless_tls_is_requested(database, options):
    assert get_tls_version(database.url, options) == ""


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ("ssl_ca=missing.pem", "ssl_ca 'missing.pem': No such file"),
        ("ssl_ca=client.key", "ssl_ca 'client.key': expected a PEM file"),
        ("ssl_capath=missing", "ssl_capath 'missing': No such file"),
        ("ssl_cert=client.pem&ssl_key=server.key", "expected a PEM certificate and its key"),
        ("ssl_cipher=unknown", "expected an OpenSSL cipher list"),
        ("ssl_ca=", "expected a non-empty value"),
        ("sll_ca=ca.pem", "unsupported option 'sll_ca'"),
        ("read_default_file=my.cnf", "unsupported option 'read_default_file'"),
        ("charset=utf8;ssl_ca=ca.pem", "expected a name"),
        ("connect_timeout=0", "expected a positive integer"),
        ("read_timeout=1&read_timeout=2", "read_timeout is set to 2 different values"),
    ],
)
def test_connection_rejects_invalid_option(database, options, expected_message):
    assert expected_message in get_connection_error(database.url, options)


def test_run_reports_tls_error_in_one_line(tls_server, tmp_path):
    shutil.copy("other_ca.pem", tmp_path)
    url = f"{tls_server.get_url()}?ssl_ca=other_ca.pem&ssl_disabled=false"
    process = run_siyaq(tmp_path, "run", "extract", "--source", url)
    assert "certificate verify failed" in get_error_line(process)

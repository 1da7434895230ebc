"""Parsing of TLS options. readers/test_mysql.py tests their effect on a connection."""

import ssl

import pytest

from siyaq.errors import SiyaqError
from siyaq.sources.tls import Encryption, TlsConfig, parse_tls_options
from siyaq.sources.url import split_url

CONFIG_BY_QUERIES = {
    (
        "",
        "charset=utf8",
        "ssl_mode=PREFERRED",
        "sslmode=prefer",
        "sslmode=allow",
        "sslsni=1",
    ): TlsConfig(Encryption.PREFERRED, verify_certificate=False, verify_hostname=False),
    (
        "ssl=false",
        "ssl_disabled=True",
        "skip-ssl",
        "ssl-mode=DISABLED",
        "ssl_disabled=1&ssl_verify_cert=0",
    ): TlsConfig(Encryption.DISABLED, verify_certificate=False, verify_hostname=False),
    (
        "ssl_mode=required",
        "sslmode=require",
        "requiressl=1&sslcompression=0",
        "ssl_verify_cert=false",
        "ssl&skip-ssl-verify-server-cert",
        "ssl_mode=required&ssl_check_hostname=false",
    ): TlsConfig(verify_certificate=False, verify_hostname=False),
    (
        "ssl",
        "ssl=true",
        "sslrootcert=system",
        "ssl_disabled=false",
        "ssl_verify_cert=yes",
        "ssl_check_hostname=on",
        "ssl-verify-server-cert",
        "ssl-mode=VERIFY_IDENTITY",
        "ssl_mode=required&ssl_verify_identity=true",
    ): TlsConfig(),
    (
        "ssl_ca=a%26b.pem",
        "ssl-ca=a%26b.pem&ssl_ca=a%26b.pem",
        "sslrootcert=a%26b.pem&sslmode=verify-full",
    ): TlsConfig(ca_file="a&b.pem"),
    (
        "ssl_ca=a&ssl_mode=verify_ca",
        "ssl_ca=a&ssl_mode=required",
        "ssl_ca=a&ssl_check_hostname=false",
        "ssl_ca=a&ssl_verify_identity=false",
        "ssl_ca=a&ssl-verify-server-cert=0",
    ): TlsConfig(verify_hostname=False, ca_file="a"),
    ("ssl_capath=a&ssl_crlpath=b", "ssl_capath=a&sslcrldir=b"): TlsConfig(
        ca_directory="a", crl_directory="b"
    ),
    ("tls_version=TLSv1.3", "ssl_min_protocol_version=TLSv1.3"): TlsConfig(
        minimum_version=ssl.TLSVersion.TLSv1_3
    ),
    ("ssl_cert=a&ssl_key=b",): TlsConfig(certificate_file="a", key_file="b"),
}


def parse_query(query):
    _, options = split_url(f"mysql://reader@127.0.0.1/wisdom?{query}")
    return parse_tls_options(options)


@pytest.mark.parametrize(
    ("query", "expected"),
    [(query, config) for queries, config in CONFIG_BY_QUERIES.items() for query in queries],
)
def test_parse_tls_options_accepts_each_spelling_in_any_order(query, expected):
    assert parse_query(query) == expected
    assert parse_query("&".join(reversed(query.split("&")))) == expected


@pytest.mark.parametrize(
    "query",
    [
        "ssl_ca=a&ssl_disabled=true",
        "ssl_ca=a&ssl_mode=preferred",
        "ssl_ca=a&ssl_verify_cert=false",
        "ssl_ca=a&ssl-ca=b",
        "ssl_cert=a&ssl=0",
        "ssl&skip_ssl",
        "sslrootcert=system&sslmode=verify-ca",
        "tls_version=TLSv1.3&ssl_mode=disabled",
        "ssl_verify_identity=true&ssl_check_hostname=false",
        "ssl_verify_identity=true&ssl_verify_cert=false",
        "ssl_verify_identity=true&ssl_mode=verify_ca",
    ],
)
def test_parse_tls_options_rejects_contradiction(query):
    first, second = query.split("&")
    with pytest.raises(SiyaqError, match=f"'{second}' contradicts '{first}'"):
        parse_query(query)
    with pytest.raises(SiyaqError, match=f"'{first}' contradicts '{second}'"):
        parse_query(f"{second}&{first}")


@pytest.mark.parametrize(
    ("query", "expected_message"),
    [
        ("ssl_disabled=maybe", "'ssl_disabled=maybe': expected true or false"),
        ("ssl_disabled=", "expected true or false"),
        ("ssl_ca=", "'ssl_ca=': expected a non-empty value"),
        ("ssl_ca", "expected a non-empty value"),
        ("ssl_mode=strict", "expected disabled, preferred"),
        ("tls_version=TLSv1.1,TLSv1.2", "expected TLSv1.2, TLSv1.3"),
        ("useSSL=true", "unsupported TLS option 'useSSL'"),
        ("ssl_min_protocol_version=TLSv1.3&ssl_max_protocol_version=TLSv1.2", "exceeds"),
        ("sslnegotiation=direct", "expected postgres"),
        ("ssl_key=a", "ssl_key requires ssl_cert"),
        ("ssl_mode=verify_ca", "requires ssl_ca"),
        ("ssl_check_hostname=false", "requires ssl_ca"),
    ],
)
def test_parse_tls_options_rejects_invalid_option(query, expected_message):
    with pytest.raises(SiyaqError, match=expected_message):
        parse_query(query)

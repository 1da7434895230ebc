"""The TLS options of a database URL, parsed independently of the database driver.

Each option is translated into constraints on the fields of `TlsConfig`. Two options contradict
each other if they constrain one field to different values. An unconstrained field takes its most
secure value.
"""

import re
import ssl
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

from siyaq.errors import SiyaqError
from siyaq.sources.password import KEY_PASSWORD_VARIABLE, read_password
from siyaq.sources.url import UrlOption, create_value_error


class Encryption(Enum):
    DISABLED = auto()
    PREFERRED = auto()  # plain text if the server offers no TLS
    REQUIRED = auto()


@dataclass(frozen=True)
class TlsConfig:
    """The TLS settings of a connection. The other fields apply only if `encryption` is required."""

    encryption: Encryption = Encryption.REQUIRED
    verify_certificate: bool = True
    verify_hostname: bool = True
    ca_file: str | None = None
    ca_directory: str | None = None
    crl_file: str | None = None
    crl_directory: str | None = None
    certificate_file: str | None = None
    key_file: str | None = None
    ciphers: str | None = None
    minimum_version: ssl.TLSVersion = ssl.TLSVersion.TLSv1_2
    maximum_version: ssl.TLSVersion = ssl.TLSVersion.TLSv1_3


type _Constraints = dict[str, Any]  # values by field of TlsConfig

_DISABLE: _Constraints = {"encryption": Encryption.DISABLED}
_PREFER: _Constraints = {"encryption": Encryption.PREFERRED}
_REQUIRE: _Constraints = {"encryption": Encryption.REQUIRED}
_VERIFY_CERTIFICATE = _REQUIRE | {"verify_certificate": True}
_VERIFY_HOSTNAME = _VERIFY_CERTIFICATE | {"verify_hostname": True}
_SKIP_HOSTNAME: _Constraints = {"verify_hostname": False}
_SKIP_CERTIFICATE = _SKIP_HOSTNAME | {"verify_certificate": False}
# Not a field: lowers the defaults of both checks, which other options may still request.
_VERIFY_ON_REQUEST: _Constraints = {"verify_on_request": True}

# The keys of the following tables are normalized by `_normalize_name`.
_MODES = {
    **dict.fromkeys(("disabled", "disable"), _DISABLE),
    **dict.fromkeys(("preferred", "prefer", "allow"), _PREFER),
    **dict.fromkeys(("required", "require"), _REQUIRE | _VERIFY_ON_REQUEST),
    "verifyca": _VERIFY_CERTIFICATE | _SKIP_HOSTNAME,
    **dict.fromkeys(("verifyidentity", "verifyfull"), _VERIFY_HOSTNAME),
}
# The constraints if the option is true, and if it is false.
_BOOLEAN_OPTIONS = {
    **dict.fromkeys(("ssl", "enablessl"), (_REQUIRE, _DISABLE)),
    **dict.fromkeys(("ssldisabled", "skipssl", "disablessl"), (_DISABLE, _REQUIRE)),
    "requiressl": (_REQUIRE | _VERIFY_ON_REQUEST, _PREFER),
    "sslverifycert": (_VERIFY_CERTIFICATE, _SKIP_CERTIFICATE),
    **dict.fromkeys(("sslverifyidentity", "sslcheckhostname"), (_VERIFY_HOSTNAME, _SKIP_HOSTNAME)),
    "sslverifyservercert": (_VERIFY_HOSTNAME, _SKIP_HOSTNAME | _VERIFY_ON_REQUEST),
    **dict.fromkeys(
        ("skipsslverifyservercert", "disablesslverifyservercert"),
        (_SKIP_HOSTNAME | _VERIFY_ON_REQUEST, _VERIFY_HOSTNAME),
    ),
}
# The field that receives the value, and the constraints that the option implies.
_STRING_OPTIONS = {
    **dict.fromkeys(("sslca", "sslrootcert"), ("ca_file", _VERIFY_CERTIFICATE)),
    "sslcapath": ("ca_directory", _VERIFY_CERTIFICATE),
    "sslcrl": ("crl_file", _VERIFY_CERTIFICATE),
    **dict.fromkeys(("sslcrlpath", "sslcrldir"), ("crl_directory", _VERIFY_CERTIFICATE)),
    "sslcert": ("certificate_file", _REQUIRE),
    "sslkey": ("key_file", _REQUIRE),
    "sslcipher": ("ciphers", _REQUIRE),
}
_VERSION_BOUND_OPTIONS = {
    "sslminprotocolversion": "minimum_version",
    "sslmaxprotocolversion": "maximum_version",
}
# libpq's defaults, which some tools write into URLs. No other value is supported.
_FIXED_OPTIONS = {"sslcompression": "0", "sslsni": "1", "sslnegotiation": "postgres"}
_BOOLEANS = {
    **dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "off", "0"), False),
}
_VERSIONS = {"tlsv1.2": ssl.TLSVersion.TLSv1_2, "tlsv1.3": ssl.TLSVersion.TLSv1_3}


def is_tls_option(option: UrlOption) -> bool:
    """Return whether `option` concerns TLS, even if `parse_tls_options` does not support it."""
    return bool(re.search("ssl|tls", option.name, re.IGNORECASE))


def parse_tls_options(options: Iterable[UrlOption]) -> TlsConfig:
    """Return the settings that the TLS options among `options` specify.

    Without TLS options, encryption is preferred. With any, it is required and the server's
    certificate and host name are verified, unless an option explicitly states otherwise.

    Raises:
        SiyaqError: If an option is unknown, has an invalid value or contradicts another.
    """
    fields = _merge_constraints(filter(is_tls_option, options)) or dict(_PREFER)
    verify_by_default = (
        not fields.pop("verify_on_request", False)
        and fields.get("encryption", Encryption.REQUIRED) is Encryption.REQUIRED
    )
    defaults: _Constraints = dict.fromkeys(
        ("verify_certificate", "verify_hostname"), verify_by_default
    )
    config = TlsConfig(**defaults | fields)
    if config.minimum_version > config.maximum_version:
        raise SiyaqError("source.url: ssl_min_protocol_version exceeds ssl_max_protocol_version")
    if config.key_file and not config.certificate_file:
        raise SiyaqError("source.url: ssl_key requires ssl_cert")
    has_ca = config.ca_file or config.ca_directory
    if config.verify_certificate and not config.verify_hostname and not has_ca:
        # The system's CAs sign certificates for anyone's host, so the check would prove nothing.
        raise SiyaqError(
            "source.url: verifying a certificate without its host name requires ssl_ca. To encrypt "
            "without verification, set only ssl_mode=required"
        )
    return config


def create_ssl_context(config: TlsConfig) -> ssl.SSLContext:
    """Return a client context for `config`. It trusts the system's CAs only if none is named."""
    # Unlike `ssl.create_default_context`, this does not set VERIFY_X509_STRICT, which rejects
    # the certificates that MySQL generates.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # ssl_ca may be an intermediate CA
    context.check_hostname = config.verify_hostname
    context.verify_mode = ssl.CERT_REQUIRED if config.verify_certificate else ssl.CERT_NONE
    context.minimum_version = config.minimum_version
    context.maximum_version = config.maximum_version
    if config.verify_certificate:
        _load_trust_store(context, config)
    if config.certificate_file:
        _load_client_certificate(context, config.certificate_file, config.key_file)
    if config.ciphers:
        with _translate_errors(f"ssl_cipher {config.ciphers!r}", "an OpenSSL cipher list"):
            context.set_ciphers(config.ciphers)
    return context


def _merge_constraints(options: Iterable[UrlOption]) -> _Constraints:
    merged: _Constraints = {}
    option_by_field: dict[str, UrlOption] = {}
    for option in options:
        for field, value in _parse_option(option).items():
            first_option = option_by_field.setdefault(field, option)
            if merged.setdefault(field, value) != value:
                raise SiyaqError(f"source.url: {option} contradicts {first_option}")
    return merged


def _parse_option(option: UrlOption) -> _Constraints:
    name, value = _normalize_name(option.name), option.value or ""
    if name in _BOOLEAN_OPTIONS:
        is_enabled = option.value is None or _BOOLEANS.get(value.lower())
        if is_enabled is None:
            raise create_value_error(option, "true or false")
        return _BOOLEAN_OPTIONS[name][0 if is_enabled else 1]
    if (name, value) == ("sslrootcert", "system"):
        return _VERIFY_HOSTNAME | {"ca_file": None}
    if name in _FIXED_OPTIONS:
        if value != _FIXED_OPTIONS[name]:
            raise create_value_error(option, _FIXED_OPTIONS[name])
        return {}
    if name in _VERSION_BOUND_OPTIONS:
        if value.lower() not in _VERSIONS:
            raise create_value_error(option, "TLSv1.2 or TLSv1.3")
        return _REQUIRE | {_VERSION_BOUND_OPTIONS[name]: _VERSIONS[value.lower()]}
    if name in _STRING_OPTIONS:
        if not value:
            raise create_value_error(option, "a non-empty value")
        field, implied_constraints = _STRING_OPTIONS[name]
        return implied_constraints | {field: value}
    if name == "sslmode":
        if (mode := _normalize_name(value)) not in _MODES:
            raise create_value_error(
                option, "disabled, preferred, required, verify_ca or verify_identity"
            )
        return _MODES[mode]
    if name == "tlsversion":
        version_names = {part.strip() for part in value.lower().split(",")}
        if not version_names <= _VERSIONS.keys():
            raise create_value_error(option, "TLSv1.2, TLSv1.3 or both, separated by a comma")
        versions = [_VERSIONS[version_name] for version_name in version_names]
        return _REQUIRE | {"minimum_version": min(versions), "maximum_version": max(versions)}
    raise SiyaqError(
        f"source.url: unsupported TLS option {option.name!r}. The options include ssl_mode, "
        "ssl_ca, ssl_capath, ssl_cert, ssl_key, ssl_crl, ssl_crlpath, ssl_cipher and tls_version"
    )


def _normalize_name(name: str) -> str:
    return re.sub("[-_]", "", name).lower()


def _load_trust_store(context: ssl.SSLContext, config: TlsConfig) -> None:
    if not config.ca_file and not config.ca_directory:
        context.load_default_certs()
    if config.crl_file or config.crl_directory:
        context.verify_flags |= ssl.VERIFY_CRL_CHECK_LEAF
    for name, path in (("ssl_ca", config.ca_file), ("ssl_crl", config.crl_file)):
        if path:
            with _translate_errors(f"{name} {path!r}", "a PEM file"):
                context.load_verify_locations(cafile=Path(path).expanduser())
    for name, path in (("ssl_capath", config.ca_directory), ("ssl_crlpath", config.crl_directory)):
        if path:
            with _translate_errors(f"{name} {path!r}", "a directory"):
                directory = Path(path).expanduser()
                directory.iterdir()  # raises if it is missing, which OpenSSL would ignore
                context.load_verify_locations(capath=directory)


def _load_client_certificate(
    context: ssl.SSLContext, certificate_file: str, key_file: str | None
) -> None:
    description = f"ssl_cert {certificate_file!r}"
    if key_file:
        description += f" with ssl_key {key_file!r}"
    # An empty password, unlike None, stops OpenSSL from prompting on the terminal.
    password = read_password(KEY_PASSWORD_VARIABLE)
    expected = f"a PEM certificate and its key (if encrypted, set {KEY_PASSWORD_VARIABLE})"
    with _translate_errors(description, expected):
        key_path = Path(key_file).expanduser() if key_file else None
        context.load_cert_chain(Path(certificate_file).expanduser(), key_path, password)


@contextmanager
def _translate_errors(description: str, expected: str) -> Iterator[None]:
    try:
        yield
    except ssl.SSLError, ValueError, RuntimeError:  # RuntimeError: an unknown user in "~user"
        raise SiyaqError(f"source.url: cannot load {description}: expected {expected}") from None
    except OSError as error:
        raise SiyaqError(f"source.url: cannot load {description}: {error.strerror}") from None

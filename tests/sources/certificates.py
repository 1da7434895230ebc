"""Generation of certificate authorities, certificates and revocation lists for TLS tests."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

KEY_PASSWORD = "key-pässword"
VALID_FROM = datetime.now(UTC) - timedelta(days=1)
VALID_UNTIL = VALID_FROM + timedelta(days=3)
PEM = serialization.Encoding.PEM


class Identity(NamedTuple):
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey


def write_certificates(directory, server_address):
    """Write NAME.pem and NAME.key for ca, other_ca, server, client and other_client, and CRLs."""
    ca, other_ca = create_identity("ca"), create_identity("other_ca")
    server = create_identity("server", ca, server_address)
    client = create_identity("client", ca)
    identities = {"ca": ca, "other_ca": other_ca, "server": server, "client": client}
    identities["other_client"] = create_identity("other_client", other_ca)
    for name, (certificate, key) in identities.items():
        (directory / f"{name}.pem").write_bytes(certificate.public_bytes(PEM))
        (directory / f"{name}.key").write_bytes(serialize_key(key, serialization.NoEncryption()))
    encryption = serialization.BestAvailableEncryption(KEY_PASSWORD.encode())
    (directory / "encrypted.key").write_bytes(serialize_key(client.key, encryption))
    (directory / "server_revoked.crl").write_bytes(create_revocation_list(ca, server))
    (directory / "client_revoked.crl").write_bytes(create_revocation_list(ca, client))


def create_identity(name, issuer=None, address=None):
    """Return a certificate that `issuer` signed, or a self-signed CA."""
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    builder = x509.CertificateBuilder(
        issuer_name=issuer.certificate.subject if issuer else subject,
        subject_name=subject,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
    )
    builder = builder.not_valid_before(VALID_FROM).not_valid_after(VALID_UNTIL)
    builder = builder.add_extension(x509.BasicConstraints(issuer is None, None), critical=True)
    if address:
        names = x509.SubjectAlternativeName([x509.IPAddress(address)])
        builder = builder.add_extension(names, critical=False)
    return Identity(builder.sign(issuer.key if issuer else key, hashes.SHA256()), key)


def create_revocation_list(issuer, revoked):
    entry = x509.RevokedCertificateBuilder().serial_number(revoked.certificate.serial_number)
    builder = (
        x509.CertificateRevocationListBuilder()
        .issuer_name(issuer.certificate.subject)
        .last_update(VALID_FROM)
        .next_update(VALID_UNTIL)
        .add_revoked_certificate(entry.revocation_date(VALID_FROM).build())
    )
    return builder.sign(issuer.key, hashes.SHA256()).public_bytes(PEM)


def serialize_key(key, encryption):
    return key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, encryption)

"""A throwaway certificate authority, the server's TLS settings and a wallet like Autonomous Database's."""

import ipaddress
import ssl
import tempfile
import zipfile
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.standin.listener import HOST

_PEM = serialization.Encoding.PEM


class Wallet(NamedTuple):
    folder: Path
    zip: Path
    password: str
    alias: str  # demo_low; demo_high and demo_medium exist too.
    descriptor: str
    ca_file: Path  # For one-way TLS, point SSL_CERT_FILE here.


@cache
def _identity(common_name):
    """A key and its certificate. Python 3.13 insists on the key identifiers and the key usage."""
    is_authority = common_name == "authority"
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, common_name)])
    signer, issuer = (key, None) if is_authority else _identity("authority")
    now = datetime.now(UTC)
    hosts = [x509.DNSName(HOST), x509.DNSName("localhost"), x509.IPAddress(ipaddress.ip_address(HOST))]
    return key, (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(issuer.subject if issuer else name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=30))
        .add_extension(x509.BasicConstraints(is_authority, None), True)
        .add_extension(x509.SubjectAlternativeName(hosts), False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), False)
        .add_extension(x509.KeyUsage(True, False, False, False, False, is_authority, *[False] * 3), True)
        .sign(signer, hashes.SHA256())
    )


def _authority_pem():
    return _identity("authority")[1].public_bytes(_PEM)


def _chain_pem(common_name, password=None):
    key, certificate = _identity(common_name)
    lock = (
        serialization.BestAvailableEncryption(password.encode()) if password else serialization.NoEncryption()
    )
    private = key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, lock)
    return private + certificate.public_bytes(_PEM) + _authority_pem()


@cache
def server_context(mutual):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "server.pem")
        path.write_bytes(_chain_pem(HOST))
        context.load_cert_chain(path)
    context.load_verify_locations(cadata=_authority_pem().decode())
    context.verify_mode = ssl.CERT_REQUIRED if mutual else ssl.CERT_NONE
    return context


def _descriptor(port, service):
    return (
        f"(description= (retry_count=20)(retry_delay=3)(address=(protocol=tcps)(port={port})(host={HOST}))"
        f"(connect_data=(service_name={service}.adb.example.com))(security=(ssl_server_dn_match=yes)))"
    )


def write_wallet(parent, port, password):
    aliases = ("demo_high", "demo_low", "demo_medium")
    files = {
        "ewallet.pem": _chain_pem("client", password),
        "tnsnames.ora": "".join(f"{alias} = {_descriptor(port, alias)}\n\n" for alias in aliases).encode(),
        "sqlnet.ora": b"SSL_SERVER_DN_MATCH=yes\n",
        "cwallet.sso": b"Thin mode does not read this file.",
    }
    folder, archive, ca_file = (Path(parent, name) for name in ("Wallet_demo", "Wallet_demo.zip", "ca.pem"))
    folder.mkdir(parents=True, exist_ok=True)
    ca_file.write_bytes(_authority_pem())
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in files.items():
            (folder / name).write_bytes(content)
            zipped.writestr(name, content)
    return Wallet(folder, archive, password, "demo_low", _descriptor(port, "demo_low"), ca_file)

"""Where the servers are and how to talk to them, and the secrets that a pickle omits."""

import os
import re
import ssl
import urllib.parse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from .._errors import InvalidArgument, invalid

File: TypeAlias = str | os.PathLike[str]

_LONGEST_SOCKET_PATH = 107

# Where Debian, Red Hat and SUSE keep the system's authorities. A Python from conda has a
# list of its own, and `ssl` cannot list Ubuntu's.
_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
)


@dataclass(frozen=True, repr=False)
class Credentials:
    """The token, and the contents of the PEM files."""

    ca: bytes | None
    cert: bytes | None
    key: bytes | None
    token: str | None


@dataclass(frozen=True)
class Settings:
    addresses: tuple[str, ...]
    timeout: float | None
    parallel: int
    tls: bool
    tls_ca: str | None
    tls_cert: str | None
    tls_key: str | None
    token_file: str | None
    pickle_secrets: bool
    credentials: Credentials | None = None  # None in a pickle, by default

    def __post_init__(self) -> None:
        if (self.tls_cert is None) != (self.tls_key is None):
            raise InvalidArgument("tls_cert and tls_key go together", field="tls_key")
        if self.parallel < 1:
            raise invalid("parallel", str(self.parallel), "at least 1")

    def find_credentials(self, token: str | None = None) -> Credentials:
        """Reads this machine's files and, for want of another token, its environment."""
        source = "token"
        if self.token_file is not None:
            if token is not None:
                raise invalid("token_file", "one beside `token`", "only one of the two")
            source = "token_file"
            token = _read(source, self.token_file).decode("utf-8-sig", "replace")
        elif token is None:
            token = os.environ.get("WARPCALC_TOKEN") or None
        if token is not None and not re.fullmatch("[!-~]+", token := token.strip()):
            raise invalid(source, "other text", "one word of printable ASCII")
        return Credentials(
            _read_pem("tls_ca", self.tls_ca),
            _read_pem("tls_cert", self.tls_cert),
            _read_pem("tls_key", self.tls_key),
            token,
        )


def addresses_of(server: str | Sequence[str] | None) -> tuple[str, ...]:
    if server is None:
        server = os.environ.get("WARPCALC_SERVER") or "127.0.0.1:50051"
    if isinstance(server, str):
        # gRPC's own lists have commas too.
        whole = server.startswith(("ipv4:", "ipv6:"))
        server = [server] if whole else server.split(",")
    addresses = tuple(address.strip() for address in server)
    web = ("http://", "https://")
    if not addresses or any(not one or one.startswith(web) for one in addresses):
        raise invalid("server", repr(",".join(addresses)), "HOST:PORT, or several")
    for address in addresses:
        target_of(address)
    return addresses


def is_unix(address: str) -> bool:
    return address.startswith("unix:")


def target_of(address: str) -> str:
    """The address for gRPC, which would read a path's %, ? and # as those of a URI."""
    if not is_unix(address):
        return address
    path = os.fsencode(re.sub("^unix:(//(?=/))?", "", address))
    if not 0 < len(path) <= _LONGEST_SOCKET_PATH or re.search(b"^//|,", path):
        expected = f"unix:PATH, of 1 to {_LONGEST_SOCKET_PATH} bytes with no comma"
        raise invalid("server", repr(address), expected)
    return "unix:" + urllib.parse.quote(path)


def system_authorities() -> bytes | None:
    """In PEM. Left to itself, grpcio trusts only the list that it comes with."""
    for variable in ("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "SSL_CERT_FILE"):
        if path := os.environ.get(variable):
            return _read_pem(variable, path)
    for path in filter(os.path.exists, _BUNDLES):
        return _read_pem("tls", path)
    trusted = ssl.create_default_context().get_ca_certs(binary_form=True)
    return "".join(map(ssl.DER_cert_to_PEM_cert, trusted)).encode() or None


def path_of(file: File | None) -> str | None:
    """Absolute, since a worker may run in another folder."""
    return None if file is None else str(Path(file).absolute())


def _read(name: str, path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise invalid(name, f"{path} ({error.strerror})", "a readable file") from None


def _read_pem(name: str, path: str | None) -> bytes | None:
    if path is None:
        return None
    content = _read(name, path)
    if b"-----BEGIN " not in content:
        raise invalid(name, path, "a PEM file")
    return content

"""Where the servers are and how to talk to them: all that a pickled client holds."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from ._errors import InvalidArgument, invalid

File: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class Settings:
    addresses: tuple[str, ...]
    timeout: float | None
    parallel: int
    tls: bool
    # The files' contents, so that a copy works on a machine that lacks them.
    ca: bytes | None = field(repr=False)
    cert: bytes | None = field(repr=False)
    key: bytes | None = field(repr=False)
    token: str | None = field(repr=False)

    def __post_init__(self) -> None:
        if (self.cert is None) != (self.key is None):
            raise InvalidArgument("tls_cert and tls_key go together", field="tls_key")
        if self.token is not None and not re.fullmatch("[!-~]+", self.token):
            raise invalid("token", "other text", "one word of printable ASCII")
        if self.parallel < 1:
            raise invalid("parallel", str(self.parallel), "at least 1")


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
    return addresses


def token_of(token: str | None) -> str | None:
    if token is None:
        token = os.environ.get("WARPCALC_TOKEN") or None
    return token and token.strip()


def read_pem(name: str, path: File | None) -> bytes | None:
    if path is None:
        return None
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise invalid(name, f"{path} ({error.strerror})", "a PEM file") from None
    if b"-----BEGIN " not in content:
        raise invalid(name, str(path), "a PEM file")
    return content

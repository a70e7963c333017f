"""A client's connections, the choice of one for each call, and what the calls took."""

import itertools
import math
import re
import threading
import time
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

import grpc

from .._errors import Error
from .schema import SERVICE, Message
from .settings import Credentials, Settings, is_unix, system_authorities, target_of

ID_KEY = "x-request-id"
CONNECT_SECONDS = 2.5
_FEWEST_CONNECTIONS = 4  # one is read by one thread at a time, on either side

_THIS_HOST = re.compile(
    r"(dns:(///)?|ipv[46]:)?(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])(:|$)",
    re.IGNORECASE,
)

_CHANNEL_OPTIONS = [
    ("grpc.lb_policy_name", "round_robin"),
    # The caller reads its own replies, which saves starting a thread for most calls.
    ("SingleThreadedUnaryStream", 1),
    ("grpc.use_local_subchannel_pool", 1),
    # gRPC's hidden retries have no limit, and can spin at a server's shutdown.
    ("grpc.enable_retries", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # Despite its name, this is the time allowed for a connection and its handshake.
    ("grpc.min_reconnect_backoff_ms", int(1000 * CONNECT_SECONDS)),
    ("grpc.dns_ares_query_timeout", int(1000 * CONNECT_SECONDS)),
    ("grpc.dns_min_time_between_resolutions_ms", 2000),
    # Pings notice a host that vanished. The server takes one every 5 s.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
]


@dataclass(frozen=True)
class Usage:
    """The devices that computed a client's replies, and what those took in all.

    The times are sums over replies, which may overlap.
    """

    devices: frozenset[str] = frozenset()
    queue_seconds: float = 0.0
    kernel_seconds: float = 0.0
    peak_device_bytes: int = 0


@dataclass
class Connection:
    address: str
    channel: Any
    greeting: Any = None
    calls: int = 0
    last_turn: int = 0
    _stubs: dict[tuple[str, str], Any] = field(default_factory=dict)

    def stub(self, kind: str, method: str) -> Any:
        """`kind` is a method of the channel, such as "unary_stream"."""
        if (kind, method) not in self._stubs:
            self._stubs[kind, method] = getattr(self.channel, kind)(SERVICE + method)
        return self._stubs[kind, method]


class Fleet:
    """Thread-safe. Connects at the first call."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.metadata: list[tuple[str, str]] = []  # set on connecting
        self._lock = threading.Lock()  # guards all below, and each Connection
        self._devices: set[str] = set()
        self._queue_seconds = self._kernel_seconds = 0.0
        self._peak_device_bytes = 0
        self._closed = False
        self._connections: list[Connection] = []
        self._resting_until = dict.fromkeys(settings.addresses, 0.0)
        self._turns = itertools.count(1)

    def borrow(self, tried: Collection[str]) -> Connection:
        """Lends the least busy connection to a server that is not among `tried`."""
        with self._lock:
            self.check_open()
            if not self._connections:
                self._connect()
            now = time.monotonic()
            best = min(
                self._connections,
                key=lambda one: (
                    one.address in tried,
                    self._resting_until[one.address] > now,
                    one.calls,
                    one.last_turn,
                ),
            )
            best.calls += 1
            best.last_turn = next(self._turns)
            return best

    def give_back(self, connection: Connection) -> None:
        with self._lock:
            connection.calls -= 1

    def rest(self, address: str, seconds: float) -> None:
        """Prefers the other servers for a while."""
        with self._lock:
            self._resting_until[address] = time.monotonic() + seconds

    def reconnect(self, connection: Connection) -> None:
        """Keeps trying in the background, for a while."""
        with self._lock:
            self.check_open()
            self._greet(connection)

    def count_usage(self, reply: Message) -> None:
        with self._lock:
            self._devices.add(reply.device)
            self._queue_seconds += reply.queue_seconds
            self._kernel_seconds += reply.kernel_seconds
            self._peak_device_bytes = max(
                self._peak_device_bytes, reply.peak_device_bytes
            )

    @property
    def usage(self) -> Usage:
        with self._lock:
            return Usage(
                frozenset(self._devices),
                self._queue_seconds,
                self._kernel_seconds,
                self._peak_device_bytes,
            )

    def check_open(self) -> None:
        if self._closed:
            raise Error("the client is closed") from None

    def close(self) -> None:
        """Cancels the calls in progress."""
        with self._lock:
            self._closed = True
            connections, self._connections = self._connections, []
        for connection in connections:
            connection.channel.close()

    def _connect(self) -> None:
        addresses = self.settings.addresses
        # Only now, since a scheduler that passes a pickle on may have no files.
        credentials = self.settings.credentials or self.settings.find_credentials()
        if credentials.token:
            self.metadata = [("authorization", f"Bearer {credentials.token}")]
        if self.settings.tls and credentials.ca is None:
            credentials = replace(credentials, ca=system_authorities())
        for address in addresses * math.ceil(_FEWEST_CONNECTIONS / len(addresses)):
            channel = self._channel_to(address, credentials)
            self._connections.append(Connection(address, channel))
        if len(addresses) > 1:
            # All at once, so that silent servers take one wait between them.
            for connection in self._connections:
                self._greet(connection)

    def _greet(self, connection: Connection) -> None:
        """Leaves a call waiting: older gRPC makes no headway on a channel without one."""
        if connection.greeting is None or connection.greeting.done():
            get_info = connection.stub("unary_unary", "GetInfo")
            connection.greeting = get_info.future(
                b"", 2 * CONNECT_SECONDS, self.metadata, wait_for_ready=True
            )

    def _channel_to(self, address: str, credentials: Credentials) -> Any:
        # gRPC would send even a loopback call to https_proxy, which would look for the
        # server on its own host.
        by_proxy = int(not (is_unix(address) or _THIS_HOST.match(address)))
        options = [*_CHANNEL_OPTIONS, ("grpc.enable_http_proxy", by_proxy)]
        if is_unix(address):
            # The name that a certificate must have. gRPC's releases differ on it.
            options.append(("grpc.default_authority", "localhost"))
        if not self.settings.tls:
            return grpc.insecure_channel(target_of(address), options)
        tls = grpc.ssl_channel_credentials(
            credentials.ca, credentials.key, credentials.cert
        )
        return grpc.secure_channel(target_of(address), tls, options)

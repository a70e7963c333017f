"""What the two clients share besides their methods: settings, connections and usage."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from .._rpc.fleet import Fleet, Usage
from .._rpc.operation import Operation
from .._rpc.progress import Progress
from .._rpc.settings import File, Settings, addresses_of, path_of


class BaseClient:
    def __init__(
        self,
        server: str | Sequence[str] | None = None,
        *,
        timeout: float | None = None,
        tls: bool = False,
        tls_ca: File | None = None,
        tls_cert: File | None = None,
        tls_key: File | None = None,
        token: str | None = None,
        token_file: File | None = None,
        parallel: int | None = None,
        pickle_secrets: bool = False,
    ) -> None:
        """Connects at the first call.

        Args:
            server: HOST:PORT or unix:PATH, or several in a list or with commas. By
                default WARPCALC_SERVER, or else 127.0.0.1:50051.
            timeout: Seconds for each operation, retries included. A method's own
                `timeout` overrides it.
            tls: Use TLS with the system's authorities. Any of the files implies TLS.
            tls_ca: A PEM file of other authorities.
            tls_cert: The client's own certificate, for mutual TLS.
            tls_key: Its private key.
            token: A bearer token; by default WARPCALC_TOKEN.
            token_file: Or a file that holds it.
            parallel: Calls in flight for one operation; 4 for each address, and at
                least 8.
            pickle_secrets: A pickle holds the token and the files' contents. By default
                it holds the paths, and its reader uses its own files and WARPCALC_TOKEN.
        """
        addresses = addresses_of(server)
        settings = Settings(
            addresses=addresses,
            timeout=timeout,
            parallel=max(8, 4 * len(addresses)) if parallel is None else parallel,
            tls=bool(tls or tls_ca or tls_cert),
            tls_ca=path_of(tls_ca),
            tls_cert=path_of(tls_cert),
            tls_key=path_of(tls_key),
            token_file=path_of(token_file),
            pickle_secrets=pickle_secrets,
        )
        credentials = settings.find_credentials(token)
        self.__setstate__(replace(settings, credentials=credentials))

    def __getstate__(self) -> Settings:
        settings = self._fleet.settings
        if settings.pickle_secrets:
            return settings
        return replace(settings, credentials=None)

    def __copy__(self) -> Self:
        """A copy stays in this process, so it keeps the secrets."""
        copy = type(self).__new__(type(self))
        copy.__setstate__(self._fleet.settings)
        return copy

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    def __setstate__(self, settings: Settings) -> None:
        self._fleet: Fleet = Fleet(settings)

    def __repr__(self) -> str:
        settings = self._fleet.settings
        tls = ", tls=True" if settings.tls else ""
        return f"{type(self).__name__}({','.join(settings.addresses)!r}{tls})"

    @property
    def usage(self) -> Usage:
        """Which devices have computed this client's results, and what that took."""
        return self._fleet.usage

    def _timeout(self, given: float | None) -> float | None:
        return self._fleet.settings.timeout if given is None else given

    def _operation(
        self, timeout: float | None = None, progress: Progress = False
    ) -> Operation:
        return Operation(self._fleet, self._timeout(timeout), progress)

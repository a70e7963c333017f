"""The two clients, put together from each workload's methods."""

from __future__ import annotations

import functools
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, Unpack, overload

from numpy.typing import ArrayLike, NDArray

from ._methods.base import BaseClient
from ._methods.bigint import BigintMethods
from ._methods.frame_types import Frame, Labelled
from ._methods.pi import PiMethods
from ._methods.pricing import ImpliedVolKeywords, PriceKeywords, PricingMethods
from ._methods.risk import RiskMethods
from ._methods.scan import ScanMethods, ScanOp
from ._methods.simulation import SimulateKeywords, SimulationMethods
from ._rpc.operation import Result
from ._rpc.settings import Settings
from ._rpc.threads import Threads
from ._workloads.info import Info, server_info
from ._workloads.pricing import ImpliedVols, Prices
from ._workloads.scan import ScanKeywords
from ._workloads.simulation import SimulatedPrices

Arguments = ParamSpec("Arguments")


class Client(
    PricingMethods,
    RiskMethods,
    SimulationMethods,
    PiMethods,
    ScanMethods,
    BigintMethods,
):
    """A blocking client of one or several servers. Thread-safe, and can be pickled.

    Every operation takes `timeout`, in seconds. All but `info` take `progress`: True
    for a bar, or a function of (done, total), which any thread may call.
    """

    def close(self) -> None:
        """Cancels the operations in progress and closes the connections."""
        self._fleet.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def info(self, *, timeout: float | None = None) -> Info:
        """Describes one of the servers: its release, device and limits."""
        with self._operation(timeout) as operation:
            return server_info(operation)


def _awaitable(
    method: Callable[Concatenate[Client, Arguments], Result],
) -> Callable[Concatenate[AsyncClient, Arguments], Coroutine[Any, Any, Result]]:
    @functools.wraps(method)
    async def run(self: AsyncClient, /, *arguments: Any, **keywords: Any) -> Result:
        work = functools.partial(method, self._blocking, *arguments, **keywords)
        self._fleet.check_open()
        return await self._threads.run(work, self._timeout(keywords.get("timeout")))

    return run


class AsyncClient(BaseClient):
    """`Client`'s methods as coroutines. Cancelling one cancels its work on the server."""

    def __setstate__(self, settings: Settings) -> None:
        self._blocking = Client.__new__(Client)
        self._blocking.__setstate__(settings)
        self._fleet = self._blocking._fleet
        self._threads = Threads()

    async def close(self) -> None:
        """Cancels the operations in progress and closes the connections."""
        self._blocking.close()
        self._threads.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    info = _awaitable(Client.info)
    risk = _awaitable(Client.risk)
    pi = _awaitable(Client.pi)
    pi_digits = _awaitable(Client.pi_digits)
    bigint = _awaitable(Client.bigint)
    add = _awaitable(Client.add)
    sub = _awaitable(Client.sub)
    mul = _awaitable(Client.mul)
    divmod = _awaitable(Client.divmod)
    modmul = _awaitable(Client.modmul)
    modexp = _awaitable(Client.modexp)
    modinv = _awaitable(Client.modinv)
    gcd = _awaitable(Client.gcd)
    isprime = _awaitable(Client.isprime)
    isqrt = _awaitable(Client.isqrt)
    pow = _awaitable(Client.pow)
    batch_gcd = _awaitable(Client.batch_gcd)
    sum = _awaitable(Client.sum)
    product = _awaitable(Client.product)

    if not TYPE_CHECKING:
        price = _awaitable(Client.price)
        implied_vol = _awaitable(Client.implied_vol)
        simulate = _awaitable(Client.simulate)
        scan = _awaitable(Client.scan)
    else:  # overloads do not survive a decorator

        @overload
        async def price(
            self, book: None = None, **keywords: Unpack[PriceKeywords]
        ) -> Prices: ...
        @overload
        async def price(
            self, book: Frame, **keywords: Unpack[PriceKeywords]
        ) -> Frame: ...
        async def price(self, *arguments: Any, **keywords: Any) -> Any: ...

        @overload
        async def implied_vol(
            self, book: None = None, **keywords: Unpack[ImpliedVolKeywords]
        ) -> ImpliedVols: ...
        @overload
        async def implied_vol(
            self, book: Frame, **keywords: Unpack[ImpliedVolKeywords]
        ) -> Frame: ...
        async def implied_vol(self, *arguments: Any, **keywords: Any) -> Any: ...

        @overload
        async def simulate(
            self, book: None = None, **keywords: Unpack[SimulateKeywords]
        ) -> SimulatedPrices: ...
        @overload
        async def simulate(
            self, book: Frame, **keywords: Unpack[SimulateKeywords]
        ) -> Frame: ...
        async def simulate(self, *arguments: Any, **keywords: Any) -> Any: ...

        @overload
        async def scan(
            self,
            items: Labelled,
            op: ScanOp = "sum",
            **keywords: Unpack[ScanKeywords],
        ) -> Labelled: ...
        @overload
        async def scan(
            self, items: ArrayLike, op: ScanOp = "sum", **keywords: Unpack[ScanKeywords]
        ) -> NDArray[Any]: ...
        async def scan(self, *arguments: Any, **keywords: Any) -> Any: ...

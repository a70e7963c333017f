"""The asyncio client: the blocking one's methods, each run on a thread of a pool.

So encoding and decoding never hold up the event loop, and a client suits any loop.
"""

from __future__ import annotations

import asyncio
import contextvars
import functools
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    ParamSpec,
    Self,
    TypeVar,
    Unpack,
    overload,
)

from numpy.typing import ArrayLike, NDArray

from ._base_client import BaseClient
from ._client import Client
from ._errors import DeadlineExceeded
from ._keywords import (
    Frame,
    ImpliedVolKeywords,
    Labelled,
    PriceKeywords,
    ScanKeywords,
    ScanOp,
)
from ._rpc.scope import GIVEN_SCOPE, SIGNAL_SECONDS, Scope
from ._rpc.settings import Settings
from ._workloads.results import ImpliedVols, Prices, Usage

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_MOST_OPERATIONS = 256  # at once; more wait their turn


def _awaitable(
    method: Callable[Concatenate[Client, Arguments], Result],
) -> Callable[Concatenate[AsyncClient, Arguments], Coroutine[Any, Any, Result]]:
    @functools.wraps(method)
    async def call(self: AsyncClient, /, *arguments: Any, **keywords: Any) -> Result:
        work = functools.partial(method, self._blocking, *arguments, **keywords)
        return await self._run(work, self._timeout(keywords.get("timeout")))

    return call


class AsyncClient(BaseClient):
    """`Client`'s methods as coroutines. Cancelling one cancels its work on the server."""

    def __setstate__(self, settings: Settings) -> None:
        self._blocking = Client.__new__(Client)
        self._blocking.__setstate__(settings)
        self._fleet = self._blocking._fleet
        self._threads = ThreadPoolExecutor(_MOST_OPERATIONS, "warpcalc")

    @property
    def usage(self) -> Usage:
        """Which devices have computed this client's results, and what that took."""
        return self._blocking.usage

    async def close(self) -> None:
        """Cancels the operations in progress and closes the connections."""
        self._blocking.close()
        self._threads.shutdown(wait=False)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _run(self, work: Callable[[], Result], timeout: float | None) -> Result:
        self._fleet.check_open()
        scope = Scope()
        context = contextvars.copy_context()
        context.run(GIVEN_SCOPE.set, scope)
        loop = asyncio.get_running_loop()

        def keep_waking() -> None:
            if future.running():
                loop.call_later(SIGNAL_SECONDS, keep_waking)

        def begin() -> Result:
            loop.call_soon_threadsafe(keep_waking)
            return context.run(work)

        future = self._threads.submit(begin)
        outcome = asyncio.wrap_future(future)
        try:
            await asyncio.wait([outcome], timeout=timeout)
            if future.cancel():  # once it has started, it minds its own deadline
                raise DeadlineExceeded("the timeout passed behind other operations")
            return await outcome
        finally:
            outcome.cancel()
            scope.cancel()

    info = _awaitable(Client.info)
    pi = _awaitable(Client.pi)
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
    sum = _awaitable(Client.sum)
    product = _awaitable(Client.product)

    if not TYPE_CHECKING:
        price = _awaitable(Client.price)
        implied_vol = _awaitable(Client.implied_vol)
        scan = _awaitable(Client.scan)
    else:  # overloads do not pass through a decorator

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

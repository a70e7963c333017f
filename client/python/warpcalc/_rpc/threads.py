"""Runs blocking operations for asyncio, each on a thread of a pool.

So encoding and decoding never hold up the event loop, and a client suits any loop.
"""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from .._errors import DeadlineExceeded
from .operation import Result
from .scope import GIVEN_SCOPE, SIGNAL_SECONDS, Scope

_MOST_OPERATIONS = 256  # at once; more wait their turn


class Threads:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(_MOST_OPERATIONS, "warpcalc")

    def close(self) -> None:
        self._pool.shutdown(wait=False)

    async def run(self, work: Callable[[], Result], timeout: float | None) -> Result:
        """Cancelling this coroutine cancels the calls that `work` has open."""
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

        future = self._pool.submit(begin)
        outcome = asyncio.wrap_future(future)
        try:
            await asyncio.wait([outcome], timeout=timeout)
            if future.cancel():  # once it has started, it minds its own deadline
                raise DeadlineExceeded("the timeout passed behind other operations")
            return await outcome
        finally:
            outcome.cancel()
            scope.cancel()

"""The calls of one operation, so that any thread can cancel them all."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

# The longest that a caller sleeps at a time while other threads work. Any of them may
# receive Ctrl-C, and the main thread acts on it only when it next wakes.
SIGNAL_SECONDS = 0.1


class Scope:
    """Thread-safe. Once it is cancelled, its other methods raise CancelledError."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        self._cancelled = threading.Event()
        self._lock = threading.Lock()  # guards _calls
        self._calls: set[Any] = set()

    def cancel(self) -> None:
        self._cancelled.set()
        with self._lock:
            calls = list(self._calls)
        for call in calls:
            call.cancel()

    def check(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError

    def sleep(self, seconds: float) -> None:
        self._cancelled.wait(seconds)
        self.check()

    @contextmanager
    def holding(self, call: Any) -> Iterator[None]:
        """Cancels the call with the scope, or on leaving if it is not over by then."""
        try:
            with self._lock:
                self._calls.add(call)
            self.check()
            yield
        finally:
            call.cancel()
            with self._lock:
                self._calls.discard(call)


# Set by whoever needs to cancel an operation from outside its thread.
GIVEN_SCOPE: ContextVar[Scope | None] = ContextVar("scope", default=None)

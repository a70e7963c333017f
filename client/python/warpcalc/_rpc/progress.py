"""Progress, shown as a bar or handed to a function."""

import threading
from collections.abc import Callable
from typing import Any, TypeAlias

Progress: TypeAlias = bool | Callable[[int, int | None], object]


class Meter:
    """Thread-safe. The function is called by one thread at a time."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._lock = threading.Lock()  # guards _done and the bar
        self._done = 0
        self._total: int | None = None
        self._bar: Any = None

    def begin(self, total: int | None, unit: str) -> None:
        self._total = total
        if self._progress and not callable(self._progress):
            try:
                from tqdm.auto import tqdm
            except ImportError:
                raise ImportError(
                    "progress=True needs tqdm: pip install tqdm"
                ) from None
            self._bar = tqdm(total=total, unit=f" {unit}", unit_scale=True)

    def advance(self, count: int) -> None:
        with self._lock:
            self._done += count
            if self._bar is not None:
                self._bar.update(count)
            elif callable(self._progress):
                self._progress(self._done, self._total)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

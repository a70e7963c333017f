"""What a failed call means, and whether and when to try it again."""

import random
import re
import time
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from google.protobuf.message import DecodeError

from . import _errors
from ._fleet import CONNECT_SECONDS
from ._schema import message

RETURN_SECONDS = 30.0  # for a server that was lost in mid-work to come back
_MOST_LOSSES = 20  # without a reply between them: the request may be what kills it
_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 1.0

# gRPC tells these apart only in words.
_NOT_CONNECTED = re.compile(
    "failed to connect|all backends failing|resol(v|ution)|address list|lame client",
    re.IGNORECASE,
)
_TORN = re.compile("Stream removed|RST_STREAM")

_ERRORS: dict[str, type[_errors.Error]] = {
    "INVALID_ARGUMENT": _errors.InvalidArgument,
    "OUT_OF_RANGE": _errors.OutOfRange,
    "RESOURCE_EXHAUSTED": _errors.ResourceExhausted,
    "UNAUTHENTICATED": _errors.Unauthenticated,
    "UNAVAILABLE": _errors.Unavailable,
    "DEADLINE_EXCEEDED": _errors.DeadlineExceeded,
}


class Cause(Enum):
    FINAL = auto()
    BUSY = auto()
    UNREACHED = auto()
    LOST = auto()


@dataclass(frozen=True)
class Failure:
    cause: Cause
    error: _errors.Error
    delay: float  # seconds that the server asks for


def failure_of(call: Any) -> Failure:
    """Reads the status of a call that failed without being cancelled from here."""
    code, text = call.code().name, call.details() or ""
    detail = _detail_of(call)
    cause = Cause.FINAL
    if detail is not None:
        if code == "UNAVAILABLE":
            cause = Cause.BUSY
    elif code == "RESOURCE_EXHAUSTED":
        if "larger than max" not in text:  # else gRPC is shedding load
            cause = Cause.BUSY
    elif code == "UNAVAILABLE" and _NOT_CONNECTED.search(text):
        cause = Cause.UNREACHED
    elif code in ("UNAVAILABLE", "CANCELLED") or _TORN.search(text):
        cause = Cause.LOST

    if detail is None:
        detail = message("ErrorDetail")
    error = _ERRORS.get(code, _errors.Error)(
        text if code in _ERRORS else f"{code}: {text}",
        field=detail.field or None,
        limit=detail.limit or None,
        needed=detail.needed or None,
    )
    return Failure(cause, error, detail.retry_delay_ms / 1000)


def _detail_of(call: Any) -> Any:
    trailer = dict(call.trailing_metadata() or ()).get("grpc-status-details-bin", b"")
    status, detail = message("ErrorStatus"), message("ErrorDetail")
    try:
        status.ParseFromString(trailer)
        return detail if any(one.Unpack(detail) for one in status.details) else None
    except DecodeError:
        return None


class Patience:
    """The retries of one piece of work. A round tries each server once, with no pause."""

    def __init__(self, addresses: tuple[str, ...]) -> None:
        self._addresses = tuple(dict.fromkeys(addresses))
        self.renew()

    def renew(self) -> None:
        """Starts afresh, as after a reply."""
        self.tried: dict[str, Failure] = {}
        self._pause = _FIRST_PAUSE
        self._losses = 0
        self._last_contact = time.monotonic()

    def pause_after(self, address: str, failure: Failure, under_way: bool) -> float:
        """Seconds to wait before the next try. Raises Unavailable to give up."""
        self.tried[address] = failure
        self._losses += failure.cause is Cause.LOST
        if failure.cause is not Cause.UNREACHED:
            self._last_contact = time.monotonic()
        if len(self.tried) < len(self._addresses):
            return 0.0

        allowed = RETURN_SECONDS if under_way else CONNECT_SECONDS
        left = self._last_contact + allowed - time.monotonic()
        if left <= 0 or self._losses >= _MOST_LOSSES:
            raise self._unavailable(under_way) from None
        asked = min((one.delay for one in self.tried.values() if one.delay), default=0)
        pause = asked + min(self._pause * random.uniform(0.5, 1.0), left)
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        self.tried = {}
        return pause

    def _unavailable(self, under_way: bool) -> _errors.Unavailable:
        where = ", ".join(self._addresses)
        advice = (
            f"lost {where} in mid-work, for good; see the server's log"
            if under_way
            else f"cannot reach {where}; is warpcalcd running there, with the same use "
            "of TLS, and below its limit on connections? A private certificate needs "
            "tls_ca. Name another server in Client(...) or in WARPCALC_SERVER"
        )
        reasons = (f"\n  {at}: {one.error}" for at, one in self.tried.items())
        return _errors.Unavailable(advice + "".join(reasons))

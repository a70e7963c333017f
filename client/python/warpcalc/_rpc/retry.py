"""What a failed call means, and whether and when to try it again.

The C++ client has the same rules, and tests/python/test_scenarios.py holds both to them.
"""

import random
import re
import time
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from google.protobuf.message import DecodeError

from .. import _errors
from .fleet import CONNECT_SECONDS, ID_KEY
from .schema import message, numbers

RETURN_SECONDS = 30.0  # for a server that was lost in mid-work to come back
# With no progress between them. The request may be what kills its servers.
_MOST_LOSSES = 20
_MOST_DEVICE_LOSSES = 3
_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 1.0

# gRPC tells these apart only in words.
_NOT_CONNECTED = re.compile(
    "failed to connect|all backends failing|resol(v|ution)|address list|lame client"
    "|status: 503",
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
    FINAL = auto()  # another try would fail alike
    BUSY = auto()  # the server refused the call for now
    UNREACHED = auto()  # no server got the call
    LOST = auto()  # the connection ended with the call open
    DEVICE_LOST = auto()  # the device failed while it ran the call, which may be why


@dataclass(frozen=True)
class Failure:
    cause: Cause
    error: _errors.Error
    delay: float  # seconds that the server asks for


def failure_of(call: Any, sent_id: str) -> Failure:
    """Reads the status of a call that failed without being cancelled from here."""
    code, text = call.code().name, call.details() or ""
    trailers = dict(call.trailing_metadata() or ())
    detail = _detail_in(trailers.get("grpc-status-details-bin", b""))
    cause = _cause_of(code, text, detail)
    # The server's word counts, since a proxy may have given the call another id.
    request_id = None if cause is Cause.UNREACHED else trailers.get(ID_KEY, sent_id)
    if code not in _ERRORS:
        text = f"{code}: {text}"
    if request_id:
        text += f" [request id {request_id}]"
    if detail is None:
        detail = message("ErrorDetail")
    error = _ERRORS.get(code, _errors.Error)(
        text,
        field=detail.field or None,
        limit=detail.limit or None,
        needed=detail.needed or None,
        index=detail.index if detail.HasField("index") else None,
        request_id=request_id,
    )
    return Failure(cause, error, detail.retry_delay_ms / 1000)


def _cause_of(code: str, text: str, detail: Any) -> Cause:
    if code == "CANCELLED":
        return Cause.LOST
    if detail is not None:
        if code != "UNAVAILABLE":
            return Cause.FINAL
        device_lost = detail.reason == numbers("ErrorReason")["device_lost"]
        return Cause.DEVICE_LOST if device_lost else Cause.BUSY
    if code == "RESOURCE_EXHAUSTED":  # too large, or else gRPC is shedding load
        return Cause.FINAL if "larger than max" in text else Cause.BUSY
    if code == "UNAVAILABLE":
        return Cause.UNREACHED if _NOT_CONNECTED.search(text) else Cause.LOST
    torn = code != "DEADLINE_EXCEEDED" and _TORN.search(text)
    return Cause.LOST if torn else Cause.FINAL


def _detail_in(trailer: bytes) -> Any:
    status, detail = message("ErrorStatus"), message("ErrorDetail")
    try:
        status.ParseFromString(trailer)
        return detail if any(one.Unpack(detail) for one in status.details) else None
    except DecodeError:
        return None


def _pause_after_device_loss(losses: int, ran: float) -> float:
    """Separates the calls that shared a device from the one that broke it.

    Chance separates them at first. A call that is hit again had reached the device
    before the culprit, so it ran for longer, waits for longer, and makes its last try
    after the culprit's.
    """
    return min(4 * ran, 10.0) + (random.uniform(0, 0.5) if losses == 1 else 0)


class Patience:
    """The retries of one exchange.

    A round tries each server once, and the pauses come between rounds.
    """

    def __init__(self, addresses: tuple[str, ...]) -> None:
        self._addresses = tuple(dict.fromkeys(addresses))
        self.renew()

    def renew(self) -> None:
        """Starts afresh, after a reply that a new call need not ask for again."""
        self.tried: dict[str, Failure] = {}
        self._pause = _FIRST_PAUSE
        self._losses = 0
        self._device_losses = 0
        self._last_loss: tuple[str, Failure] | None = None
        self._last_contact = time.monotonic()

    def pause_after(
        self, address: str, failure: Failure, ran: float, under_way: bool
    ) -> float:
        """Seconds to wait after a call that failed once it had run for `ran` seconds.

        Raises Unavailable to give up.
        """
        self.tried[address] = failure
        if failure.cause is not Cause.UNREACHED:
            self._last_contact = time.monotonic()
        aside = self._count_loss(address, failure, ran)
        if len(self.tried) < len(self._addresses):
            return aside

        allowed = RETURN_SECONDS if under_way else CONNECT_SECONDS
        left = self._last_contact + allowed - time.monotonic()
        if left <= 0:
            raise self._unavailable(self._advice(under_way)) from None
        asked = min((one.delay for one in self.tried.values() if one.delay), default=0)
        pause = asked + min(self._pause * random.uniform(0.5, 1.0), left)
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        self.tried = {}
        return aside + pause

    def _count_loss(self, address: str, failure: Failure, ran: float) -> float:
        """Returns the seconds that this loss, if it is one, adds to the pause."""
        if failure.cause not in (Cause.LOST, Cause.DEVICE_LOST):
            return 0.0
        self._last_loss = address, failure
        if failure.cause is Cause.LOST:
            self._losses += 1
            if self._losses < _MOST_LOSSES:
                return 0.0
            why = f"{self._losses} lost connections"
        else:
            self._device_losses += 1
            if self._device_losses < _MOST_DEVICE_LOSSES:
                return _pause_after_device_loss(self._device_losses, ran)
            why = (
                f"{self._device_losses} devices failed under this request, which may "
                "be the cause"
            )
        raise self._unavailable(f"gave up after {why}; see the server's log") from None

    def _advice(self, under_way: bool) -> str:
        where = ", ".join(self._addresses)
        if under_way:
            return f"lost {where} in mid-work, for good; see the server's log"
        return (
            f"cannot reach {where}; is warpcalcd running there, with the same use "
            "of TLS, and below its limit on connections? A private certificate needs "
            "tls_ca. Name another server in Client(...) or in WARPCALC_SERVER"
        )

    def _unavailable(self, advice: str) -> _errors.Unavailable:
        failures, request_id = dict(self.tried), None
        if self._last_loss is not None:  # which says more than what came after it
            address, loss = self._last_loss
            failures[address], request_id = loss, loss.error.request_id
        reasons = (f"\n  {at}: {one.error}" for at, one in failures.items())
        return _errors.Unavailable(advice + "".join(reasons), request_id=request_id)

"""The decimals of pi: one stream, which goes on from the next digit if it breaks."""

from .._arrays.columns import whole_number
from .._rpc import wire
from .._rpc.operation import Operation
from .._rpc.schema import Message, message, parsed


class _Digits:
    method = "PiDigitsStream"
    resumes = True

    def __init__(self, operation: Operation, digits: int) -> None:
        self._meter = operation.meter
        self._request = message("PiDigitsStreamRequest", run={"digits": digits})
        self.pieces = ["3."]
        self.received = 0

    def requests(self) -> bytes:
        # A stream may break after its last digit, and no request can skip them all.
        self._request.run.skip = min(self.received, self._request.run.digits - 1)
        return wire.encode(self._request, {})

    def take(self, data: bytes) -> Message:
        run = parsed("PiDigitsStreamResponse", data).run
        wire.expect(run.first_digit <= self.received)
        self.pieces.append(run.digits[self.received - run.first_digit :])
        self.received += len(self.pieces[-1])
        self._meter.advance(len(self.pieces[-1]))
        return run.usage


def digits_of_pi(operation: Operation, n: float) -> str:
    digits = whole_number("n", n, 1, 2**64 - 1)
    operation.meter.begin(digits, "digits")
    stream = _Digits(operation, digits)
    operation.run(stream)
    wire.expect(stream.received == digits)
    return "".join(stream.pieces)

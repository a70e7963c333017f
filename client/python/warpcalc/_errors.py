"""The exceptions. Each is also the built-in one that a caller would think of first."""


class Error(Exception):
    """A failed operation.

    `field` names the argument at fault or the limit that was reached, `limit` is that
    limit's value, and `needed` is what the request needs. `index` is the place of
    a scan's overflow, as the message names it. `request_id` is the id by which the
    server's log knows the call that failed. Each may be None.
    """

    def __init__(
        self,
        message: str,
        *,
        field: str | None = None,
        limit: int | None = None,
        needed: int | None = None,
        index: int | None = None,
        request_id: str | None = None,
    ) -> None:
        super().__init__(message)
        self.field = field
        self.limit = limit
        self.needed = needed
        self.index = index
        self.request_id = request_id


class InvalidArgument(Error, ValueError):
    """The request is malformed."""


class OutOfRange(Error, OverflowError):
    """A result of an integer scan does not fit its type."""


class ResourceExhausted(Error):
    """The request can never fit one of the server's limits."""


class Unauthenticated(Error):
    """The server wants a token, or another one."""


class Unavailable(Error, ConnectionError):
    """No server could be reached, none came back, or the request kept breaking them."""


class DeadlineExceeded(Error, TimeoutError):
    """The timeout passed. If the server was busy, `field` names its limit."""


class RowError(Error, ArithmeticError):
    """A row of big integers has no result. `row` is the first such, in flat order."""

    def __init__(self, message: str, *, row: int = 0, status: str = "") -> None:
        super().__init__(message)
        self.row = row
        self.status = status


def invalid(field: str, got: str, expected: str) -> InvalidArgument:
    """An error in the server's own wording."""
    return InvalidArgument(f"{field}: got {got}, expected {expected}", field=field)


def overflow_at(error: OutOfRange, index: int, counts_back: bool) -> OutOfRange:
    """A scan's overflow, restated at the place that the caller knows the item by."""
    way = ", counting back from 0 at the end," if counts_back else ""
    return OutOfRange(
        f"items: the result at index {index}{way} does not fit the dtype; widen it, "
        f"or let it wrap [request id {error.request_id}]",
        field=error.field,
        index=index,
        request_id=error.request_id,
    )

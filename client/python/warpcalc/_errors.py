"""The exceptions. Each is also the built-in one that a caller would think of first."""


class Error(Exception):
    """A failed operation.

    `field` names the argument at fault or the limit that was reached, `limit` is that
    limit's value, and `needed` is what the request needs. `request_id` is the id by
    which the server's log knows the call that failed. Each may be None.
    """

    def __init__(
        self,
        message: str,
        *,
        field: str | None = None,
        limit: int | None = None,
        needed: int | None = None,
        request_id: str | None = None,
    ) -> None:
        super().__init__(message)
        self.field = field
        self.limit = limit
        self.needed = needed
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

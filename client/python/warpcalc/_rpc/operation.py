"""One use of a client: its deadline, and its calls with their threads and retries."""

import copy
import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, Self, TypedDict, TypeVar

import grpc

from .._errors import DeadlineExceeded, invalid
from .fleet import ID_KEY, Connection, Fleet
from .progress import Meter, Progress
from .retry import Cause, Failure, Patience, failure_of
from .schema import Message, parsed
from .scope import GIVEN_SCOPE, SIGNAL_SECONDS, Scope
from .wire import keep_freed_messages

Item = TypeVar("Item")
Result = TypeVar("Result")

_REST_SECONDS = 1.0  # for a server that failed, while others work
_LEAD = 2  # of a fold's work over its results, in items for each thread
_LONGEST_TIMEOUT = 1e8  # gRPC's clock overflows not far beyond


class OperationKeywords(TypedDict, total=False):
    timeout: float | None
    progress: Progress


class Exchange(Protocol):
    """Requests and their replies, in as many calls as it takes to get them through."""

    method: str
    resumes: bool  # a new call goes on from the last reply, and not from the start

    def requests(self) -> bytes | Iterator[bytes]:
        """The next call's one message, or its several, which another thread reads."""

    def take(self, reply: bytes) -> Message | None:
        """Takes in a reply, and returns its Usage if it has one."""


class _Question:
    """A unary call."""

    resumes = False

    def __init__(self, method: str, request: Message) -> None:
        self.method = method
        self._request = request
        self.reply: Message = None

    def requests(self) -> bytes:
        data: bytes = self._request.SerializeToString()
        return data

    def take(self, reply: bytes) -> Message | None:
        self.reply = parsed(f"{self.method}Response", reply)
        return getattr(self.reply, "usage", None)


class Operation:
    """Thread-safe. As a context manager, it closes its bar of progress."""

    def __init__(self, fleet: Fleet, timeout: float | None, progress: Progress) -> None:
        if timeout is not None and math.isnan(timeout):
            raise invalid("timeout", "nan", "seconds, or None")
        self.meter = Meter(progress)
        self.parallel = fleet.settings.parallel
        self._fleet = fleet
        given = GIVEN_SCOPE.get()
        self._scope = given or Scope()
        self._can_be_cancelled = given is not None  # by another thread
        self._timeout = math.inf if timeout is None else timeout
        self._under_way = False  # a server has been reached

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.meter.close()

    def divided(self, ways: int) -> "Operation":
        """The same operation, for each of so many items that `map` work of their own."""
        each = copy.copy(self)
        each.parallel = max(1, self.parallel // max(ways, 1))
        return each

    def map(
        self, work: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """Works on several items at once. The first failure cancels the rest."""
        if len(items) <= 1:
            return [work(item) for item in items]
        self._can_be_cancelled = True
        keep_freed_messages()
        count = min(self.parallel, len(items))
        waiting = deque([*range(len(items)), *[None] * count])  # None ends a thread
        results: list[Any] = [None] * len(items)
        failures: list[BaseException] = []
        ended = threading.Semaphore(0)

        def serve() -> None:
            try:
                while (place := waiting.popleft()) is not None:
                    results[place] = work(items[place])
            except BaseException as failure:  # noqa: BLE001 (the caller raises it)
                failures.append(failure)
                self._scope.cancel()
            ended.release()

        # Not an executor, which refuses work once the main thread has ended.
        try:
            for _ in range(count):
                threading.Thread(target=serve, name="warpcalc", daemon=True).start()
            for _ in range(count):
                while not ended.acquire(timeout=SIGNAL_SECONDS):
                    pass
        except BaseException:
            self._scope.cancel()
            raise
        if failures:
            raise failures[0]
        return results

    def fold(
        self,
        work: Callable[[Item], Result],
        items: Sequence[Item],
        take: Callable[[Result], None],
    ) -> None:
        """Like `map`, but hands each result to `take`, one at a time and in order.

        Work runs only a little ahead of the earliest unfinished item, so however slow
        that is, few results are held.
        """
        turn = threading.Condition()  # guards `early`, `taken` and the calls of `take`
        early: dict[int, Result] = {}
        taken = 0

        def serve(place: int) -> None:
            nonlocal taken
            with turn:
                while place >= taken + _LEAD * self.parallel:
                    turn.wait(SIGNAL_SECONDS)
                    self._scope.check()
            result = work(items[place])
            with turn:
                early[place] = result
                while taken in early:
                    take(early.pop(taken))
                    taken += 1
                turn.notify_all()

        self.map(serve, range(len(items)))

    def ask(self, method: str, request: Message) -> Message:
        """Makes a unary call, with the retries of `run`."""
        question = _Question(method, request)
        self.run(question)
        return question.reply

    def run(self, exchange: Exchange) -> None:
        """Calls one server after another until a call succeeds."""
        patience = Patience(self._fleet.settings.addresses)
        failure = cut_short = None
        while self._seconds_left() > 0:
            # Made here, so that a call which the server never answers has one too.
            request_id, started = os.urandom(8).hex(), time.monotonic()
            connection = self._fleet.borrow(patience.tried)
            try:
                return self._call(connection, exchange, patience, request_id)
            except grpc.RpcError as error:
                latest = failure_of(error, request_id)
            finally:
                self._fleet.give_back(connection)
            self._scope.check()
            self._fleet.check_open()
            if isinstance(latest.error, DeadlineExceeded):
                cut_short = latest.error.request_id
                break
            failure = latest
            if failure.cause is Cause.FINAL:
                raise failure.error
            if failure.cause is Cause.UNREACHED:
                self._fleet.reconnect(connection)
            else:
                self._under_way = True
            self._fleet.rest(connection.address, failure.delay or _REST_SECONDS)
            pause = patience.pause_after(
                connection.address, failure, time.monotonic() - started, self._under_way
            )
            self._scope.sleep(min(pause, self._seconds_left()))
        raise self._too_late(failure, cut_short)

    def _call(
        self,
        connection: Connection,
        exchange: Exchange,
        patience: Patience,
        request_id: str,
    ) -> None:
        self._scope.check()
        requests = exchange.requests()
        if isinstance(exchange, _Question) and not self._can_be_cancelled:
            # grpcio's quickest call. It heeds Ctrl-C, but gives no handle to cancel it by.
            stub = connection.stub("unary_unary", exchange.method)
            self._take(exchange, self._start(stub, requests, request_id))
            return
        # On the wire every call is a stream. One message needs no thread to send it.
        kind = "unary_stream" if isinstance(requests, bytes) else "stream_stream"
        call = self._start(connection.stub(kind, exchange.method), requests, request_id)
        with self._scope.holding(call):
            for reply in call:
                if exchange.resumes:
                    patience.renew()
                self._take(exchange, reply)

    def _take(self, exchange: Exchange, reply: bytes) -> None:
        self._under_way = True
        if (usage := exchange.take(reply)) is not None:
            self._fleet.count_usage(usage)

    def _start(
        self, stub: Any, requests: bytes | Iterator[bytes], request_id: str
    ) -> Any:
        left = self._seconds_left()
        try:
            return stub(
                requests,
                timeout=left if left < _LONGEST_TIMEOUT else None,
                metadata=[*self._fleet.metadata, (ID_KEY, request_id)],
            )
        except ValueError:
            self._fleet.check_open()
            raise

    def _seconds_left(self) -> float:
        return self._scope.started + self._timeout - time.monotonic()

    def _too_late(
        self, failure: Failure | None, cut_short: str | None
    ) -> DeadlineExceeded:
        """`cut_short` is the id of the call that was open at the deadline, if one was."""
        where = ", ".join(self._fleet.settings.addresses)
        text = f"{where} did not finish within the timeout of {self._timeout:g} s"
        if cut_short is not None:
            text += f" [request id {cut_short}]"
        if failure is None:
            return DeadlineExceeded(text, request_id=cut_short)
        last = failure.error
        return DeadlineExceeded(
            f"{text}; the last failure was: {last}",
            field=last.field,
            limit=last.limit,
            request_id=cut_short or last.request_id,
        )

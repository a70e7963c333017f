"""Big integers: rows cut into chunks by their size, a call for each."""

import math
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._arrays.columns import Shape, column, labelled, shared_shape
from .._arrays.frames import Array
from .._arrays.keys import choices
from .._arrays.kinds import like
from .._errors import Error, RowError
from .._rpc import wire
from .._rpc.chunks import by_size, cut
from .._rpc.operation import Operation
from .._rpc.schema import Message, message, name_of, numbers
from .integer_forms import Form, FormKeywords, form_of, is_big_endian, is_bytes
from .integers import Operand, decode_integers
from .rows import RowResults

_CHUNK_BYTES = 3 << 20
_FEWEST_BYTES = 16 << 10  # in a chunk, unless it is the only one
_ROW_BYTES = 16  # for a row's operation and sizes

_OPS = numbers("BigintOp")
_OK = numbers("BigintStatus")["ok"]
_RESULTS = ("result", "remainder")
_LONG_COLUMNS = ("batch.status", *(f"batch.{name}.magnitudes" for name in _RESULTS))


@dataclass(frozen=True, kw_only=True, eq=False)
class Integers(RowResults):
    """Big integers, in arrays of objects. A failed row has None.

    In the form "bytes" the arrays have a fixed width, and a failed row has zeros.
    Only a division has a remainder.
    """

    _VALUES = _RESULTS
    _DTYPE = object
    _STATUS = "BigintStatus"

    result: Any
    remainder: Any


class Columns(NamedTuple):
    """Where results go."""

    status: Array
    result: Array
    remainder: Array

    @classmethod
    def blank(cls, count: int, form: Form) -> "Columns":
        return cls(np.zeros(count, np.uint8), form.blanks(count), form.blanks(count))

    def of(self, rows: range) -> "Columns":
        return Columns(*(array[rows.start : rows.stop] for array in self))


class Chunk:
    """Writes the results of some rows in place. A retry writes them again."""

    method = "BigintStream"
    resumes = False

    def __init__(
        self,
        options: Mapping[str, object],
        operands: Sequence[Operand],
        shape: Shape,
        rows: range,
        form: Form,
        results: Columns,
        ops: Array | None = None,
    ) -> None:
        """`ops` has one for each row or one for all, and is None for a fold."""
        self._rows = rows
        self._form = form
        self._results = results
        self._short: dict[str, Array] = {} if ops is None else {"batch.op": ops}
        self._long: dict[str, memoryview] = {}
        batch = {**options, "result_form": form.number}
        for operand in operands:
            sizes, data = operand.encode(shape, rows)
            if sizes is None:
                batch[operand.name] = {"text": ""}
                self._long[f"batch.{operand.name}.text"] = data
            else:
                self._short[f"batch.{operand.name}.sizes"] = sizes
                self._long[f"batch.{operand.name}.magnitudes"] = data
        self._head = message("BigintStreamRequest", batch=batch)
        self._received = 0
        self._fragments: list[tuple[Message, dict[str, memoryview]]] = []

    def run(self, operation: Operation) -> None:
        try:
            operation.run(self)
        except Error as error:
            renumber(error, lambda row: self._rows.start + row)
            raise
        wire.expect(self._received == len(self._results.status))

    def requests(self) -> bytes | Iterator[bytes]:
        self._received = 0
        self._fragments = []
        self._head.more = sum(map(len, self._long.values())) > _CHUNK_BYTES
        if self._head.more:
            return self._in_fragments()
        return wire.encode(self._head, {**self._short, **self._long})

    def _in_fragments(self) -> Iterator[bytes]:
        """The first fragment has all but the integers' bytes, and the last is empty."""
        yield wire.encode(self._head, self._short)
        more = message("BigintStreamRequest", more=True)
        for path, data in self._long.items():
            for span in cut(range(len(data)), _CHUNK_BYTES):
                yield wire.encode(more, {path: data[span.start : span.stop]})
        yield b""

    def take(self, data: bytes) -> Message | None:
        reply = message("BigintStreamResponse")
        columns = wire.decode(data, reply, _LONG_COLUMNS)
        if not self._fragments:
            wire.expect(reply.first_row == self._received)
        self._fragments.append((reply.batch, columns))
        if reply.more:
            return None
        fragments, self._fragments = self._fragments, []
        first, columns = fragments[0]
        rows = range(self._received, self._received + len(columns["batch.status"]))
        self._received = rows.stop
        own = self._results.of(rows)
        wire.fill(own.status, columns["batch.status"])
        for name in filter(first.HasField, _RESULTS):
            decode_integers(name, fragments, rows, self._form, getattr(own, name))
        return first.usage


def renumber(error: Error, place_of: Callable[[int], int]) -> None:
    """The server counts rows from the start of the call, as in "a[5]"."""
    if match := re.fullmatch(r"(\w+)\[(\d+)\]", error.field or ""):
        error.field = f"{match[1]}[{place_of(int(match[2]))}]"
        error.args = (str(error).replace(match[0], error.field, 1),)


def cut_rows(operands: Sequence[Operand], shape: Shape, ways: int) -> list[range]:
    """Shared operands count for every row, because results are about as long."""
    sizes = np.full(shape, _ROW_BYTES)
    for operand in operands:
        sizes += operand.sizes
    return by_size(sizes, ways, _FEWEST_BYTES, _CHUNK_BYTES)


def compute_rows(
    operation: Operation,
    op: Any,
    given: Mapping[str, Any],
    floor: bool,
    writing: FormKeywords,
) -> Integers:
    """`given` has the operands by name."""
    kind = labelled({**given, "op": op})
    ops = choices("op", op, _OPS)
    operands, form = read_operands(
        {k: v for k, v in given.items() if k == "a" or v is not None}, writing
    )
    shape = shared_shape({"op": ops} | {o.name: o.sizes for o in operands})
    results = Columns.blank(math.prod(shape), form)
    # Python converts one `int` at a time, so taking turns sends the first chunks sooner.
    converts = any(o.width is None and o.sizes.size > 1 for o in operands)
    turn = threading.Lock() if converts else nullcontext()

    def work(rows: range) -> None:
        codes = np.ascontiguousarray(column(ops, shape, rows))
        options = {"floor": bool(floor)}
        own = results.of(rows)
        with turn:
            chunk = Chunk(options, operands, shape, rows, form, own, codes)
        chunk.run(operation)
        operation.meter.advance(len(rows))

    operation.meter.begin(len(results.status), "rows")
    operation.map(work, cut_rows(operands, shape, operation.parallel))
    status, result, remainder = (array.reshape(shape) for array in results)
    if form.width is None:
        result[status != _OK] = None
        if (divides := ops == _OPS["divmod"]).any():
            remainder[(status != _OK) | ~divides] = None
    return Integers(
        result=result[()], remainder=remainder[()], _status=status, _like=kind
    )


def read_operands(
    given: Mapping[str, Any], writing: FormKeywords
) -> tuple[list[Operand], Form]:
    big_endian = is_big_endian(writing.get("byteorder", "big"))
    operands = [Operand(name, values, big_endian) for name, values in given.items()]
    widths = [operand.width for operand in operands if operand.width]
    form = form_of(writing.get("form", "int"), writing.get("width"), big_endian, widths)
    return operands, form


def plain(integers: Integers, name: str = "result", dtype: type = object) -> Any:
    """One column, of the inputs' kind, if no row failed."""
    check(integers._status, ", and bigint() would return the others")
    results = getattr(integers, name)
    if isinstance(results, np.void | np.ndarray) and is_bytes(np.asarray(results)):
        return results if results.ndim else results.tobytes()
    values: Array = np.asarray(results, object).astype(dtype, copy=False)
    if values.ndim == 0:
        return values.item()
    given = integers._like
    if given is None or values.shape != getattr(given, "shape", (len(given),)):
        return values
    return like(given, values)


def check(status: Array, advice: str = "") -> None:
    failed = np.flatnonzero(status != _OK)
    if len(failed) == 0:
        return
    row = int(failed[0])
    reason = name_of("BigintStatus", int(status.flat[row]))
    text = reason.replace("_", " ")
    if status.size > 1:
        text = f"row {row}: {text}; {len(failed)} of {status.size} rows failed{advice}"
    raise RowError(text, row=row, status=reason)

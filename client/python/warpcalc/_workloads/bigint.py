"""Big integers: rows cut into chunks by their size, a call for each."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays.columns import Shape, column, labelled, shared_shape
from .._arrays.frames import Array
from .._arrays.keys import choice, choices
from .._arrays.kinds import like
from .._errors import Error, RowError
from .._rpc import wire
from .._rpc.chunks import by_size, cut
from .._rpc.operation import Operation
from .._rpc.schema import Message, message, name_of, numbers, parsed
from .integers import Operand, decode_integers
from .rows import RowResults

_CHUNK_BYTES = 2 << 20
_FEWEST_BYTES = 16 << 10  # in a chunk, unless it is the only one
_ROW_BYTES = 16  # for a row's operation and sizes

_OPS = numbers("BigintOp")
_OK = numbers("BigintStatus")["ok"]
FORMS = {"int": numbers("IntegerForm")["binary"]} | {
    form: numbers("IntegerForm")[form] for form in ("decimal", "hex")
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Integers(RowResults):
    """Big integers, in arrays of objects. A failed row has None.

    Only a division has a remainder.
    """

    _VALUES = ("result", "remainder")
    _DTYPE = object
    _STATUS = "BigintStatus"

    result: Any
    remainder: Any


class Chunk:
    """Gathers the `count` results of some rows. A retry starts afresh."""

    method = "BigintStream"
    resumes = False

    def __init__(
        self,
        options: Mapping[str, object],
        operands: Sequence[Operand],
        shape: Shape,
        rows: range,
        count: int,
    ) -> None:
        self._rows = rows
        self._long: dict[str, memoryview] = {}
        batch = dict(options)
        for operand in operands:
            batch[operand.name], field, data = operand.encode(shape, rows)
            self._long[f"batch.{operand.name}.{field}"] = memoryview(data)
        self._head = message("BigintStreamRequest", batch=batch)
        self.status = np.zeros(count, np.uint8)
        self.results = {"result": _nones(count), "remainder": _nones(count)}
        self._received = 0
        self._fragments: list[Message] = []

    def run(self, operation: Operation) -> None:
        try:
            operation.run(self)
        except Error as error:
            renumber(error, lambda row: self._rows.start + row)
            raise
        wire.expect(self._received == len(self.status))

    def requests(self) -> bytes | Iterator[bytes]:
        self._received = 0
        self._fragments = []
        self._head.more = sum(map(len, self._long.values())) > _CHUNK_BYTES
        if self._head.more:
            return self._in_fragments()
        return wire.encode(self._head, self._long)

    def _in_fragments(self) -> Iterator[bytes]:
        """The first fragment has all but the integers' bytes, and the last is empty."""
        yield wire.encode(self._head, {})
        more = message("BigintStreamRequest", more=True)
        for path, data in self._long.items():
            for span in cut(range(len(data)), _CHUNK_BYTES):
                yield wire.encode(more, {path: data[span.start : span.stop]})
        yield b""

    def take(self, data: bytes) -> Message | None:
        reply = parsed("BigintStreamResponse", data)
        self._fragments.append(reply)
        if reply.more:
            return None
        fragments, self._fragments = self._fragments, []
        first = fragments[0].batch
        rows = slice(self._received, self._received + len(first.status))
        wire.expect(fragments[0].first_row == rows.start)
        wire.expect(rows.stop <= len(self.status))
        self._received = rows.stop
        self.status[rows] = np.fromiter(first.status, np.uint8)
        for name, values in self.results.items():
            if first.HasField(name):
                columns = [getattr(one.batch, name) for one in fragments]
                values[rows] = decode_integers(columns, len(first.status))
        return first.usage


def _nones(count: int) -> Array:
    return np.full(count, None, object)


def renumber(error: Error, place_of: Callable[[int], int]) -> None:
    """The server counts rows from the start of the call, as in "a[5]"."""
    if match := re.fullmatch(r"(\w+)\[(\d+)\]", error.field or ""):
        error.field = f"{match[1]}[{place_of(int(match[2]))}]"
        error.args = (str(error).replace(match[0], error.field, 1),)


def cut_rows(operands: Sequence[Operand], shape: Shape, ways: int) -> list[range]:
    """Shared operands count for every row, because results are about as long."""
    sizes = np.full(shape, _ROW_BYTES) + sum(operand.sizes for operand in operands)
    return by_size(sizes, ways, _FEWEST_BYTES, _CHUNK_BYTES)


def compute_rows(
    operation: Operation, op: Any, a: Any, b: Any, m: Any, floor: bool, form: str
) -> Integers:
    given = labelled({"a": a, "b": b, "m": m, "op": op})
    ops = choices("op", op, _OPS)
    operands = [Operand("a", a)]
    operands += [Operand(k, v) for k, v in (("b", b), ("m", m)) if v is not None]
    shape = shared_shape({"op": ops} | {o.name: o.values for o in operands})
    options = {"floor": bool(floor), "result_form": choice("form", form, FORMS)}
    count = math.prod(shape)
    status, result, remainder = np.empty(count, np.uint8), _nones(count), _nones(count)

    def work(rows: range) -> None:
        codes = column(ops, shape, rows)
        chunk = Chunk(
            {**options, "op": codes.tolist()}, operands, shape, rows, len(rows)
        )
        chunk.run(operation)
        ok, places = chunk.status == _OK, slice(rows.start, rows.stop)
        divided = ok & (codes == _OPS["divmod"])
        status[places] = chunk.status
        np.copyto(result[places], chunk.results["result"], where=ok)
        np.copyto(remainder[places], chunk.results["remainder"], where=divided)
        operation.meter.advance(len(rows))

    operation.meter.begin(count, "rows")
    operation.map(work, cut_rows(operands, shape, operation.parallel))
    return Integers(
        result=result.reshape(shape)[()],
        remainder=remainder.reshape(shape)[()],
        _status=status.reshape(shape),
        _like=given,
    )


def plain(integers: Integers, name: str = "result", dtype: type = object) -> Any:
    """One column, of the inputs' kind, if no row failed."""
    check(integers._status, ", and bigint() would return the others")
    objects = np.asarray(getattr(integers, name), object)
    values: Array = objects.astype(dtype, copy=False)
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

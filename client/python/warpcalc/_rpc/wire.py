"""Moves long columns between NumPy's buffers and the wire with one copy.

A packed column is encoded as `bytes` are, so it can go round protobuf, which would copy
it several times. Columns are named by path, as "batch.spot". Protobuf does the rest.
"""

import ctypes
import io
from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._errors import Error
from .schema import Message

_VARINT, _FIXED64, _DELIMITED, _FIXED32 = 0, 1, 2, 5
_LONG_BYTES = 1 << 18  # a copy that is worth letting other threads run for
_new_bytes = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_char_p, ctypes.c_ssize_t)(
    ("PyBytes_FromStringAndSize", ctypes.pythonapi)
)

# By a field's number: a nested message's name and its routes, or a column's path and none.
_Routes: TypeAlias = dict[int, tuple[str, "_Routes"]]


def encode(message: Message, columns: Mapping[str, NDArray[Any] | memoryview]) -> bytes:
    """Serializes a message, with columns that are contiguous and in their wire form."""
    buffers: list[Any] = [message.SerializeToString()]
    descriptor, longest = message.DESCRIPTOR, 0
    for path, column in columns.items():
        size = column.nbytes
        buffers += _header(descriptor, path, size), column
        longest = max(longest, size)
    return b"".join(buffers) if longest < _LONG_BYTES else _join_unlocked(buffers)


def blank_bytes(size: int) -> io.BytesIO:
    """Room for so many bytes, all of which the caller must write.

    `bytes(size)` would clear them while it holds the interpreter's lock. A BytesIO takes
    over the bytes that it is given, and gives them back, with no copy.
    """
    return io.BytesIO(_new_bytes(None, size))


def _join_unlocked(buffers: list[Any]) -> bytes:
    """`bytes.join` keeps the interpreter's lock while it copies, and NumPy does not.

    Releasing the lock pays only for a long part.
    """
    parts = [np.frombuffer(buffer, np.uint8) for buffer in buffers]
    joined = blank_bytes(sum(map(len, parts)))
    for part in parts:
        if len(part) < _LONG_BYTES:
            joined.write(part.data)
        else:
            end = joined.seek(len(part), io.SEEK_CUR)
            np.frombuffer(joined.getbuffer(), np.uint8)[end - len(part) : end] = part
    return joined.getvalue()


@cache
def keep_freed_messages() -> None:
    """Has glibc reuse the memory of messages, and not return it to the system each time.

    It keeps up to twice the largest block that has been freed, so this frees an untouched
    one. A million RSA checks then take 70,000 page faults in place of 420,000.
    """
    np.empty(16 << 20, np.uint8)


@lru_cache(1024)
def _header(descriptor: Any, path: str, size: int) -> bytes:
    """A nested message may come several times, and its reader merges them."""
    name, _, rest = path.partition(".")
    field = descriptor.fields_by_name[name]
    inner = _header(field.message_type, rest, size) if rest else b""
    return _varint(field.number << 3 | _DELIMITED) + _varint(len(inner) + size) + inner


def varints(values: NDArray[np.intp]) -> NDArray[Any]:
    """The wire form of a column of integers from 0 to 2**56, with an item for each.

    Protobuf reads a varint that is padded with zeros, so all can have one width.
    """
    most = values.max(initial=0)
    width = next(width for width in (1, 2, 4, 8) if most < 1 << 7 * width)
    words = values.astype(f"<u{width}")
    items = words & 0x7F if width > 1 else words
    for place in range(1, width):
        items |= (words >> 7 * place & 0x7F) << 8 * place | 0x80 << 8 * (place - 1)
    return items


def decode(
    data: bytes, message: Message, paths: Collection[str] = ()
) -> dict[str, memoryview]:
    """Parses into `message`, but returns the columns at `paths` as views of `data`."""
    found: dict[str, list[memoryview]] = {path: [] for path in paths}
    _split(memoryview(data), message, _routes(message.DESCRIPTOR, tuple(paths)), found)
    return {
        path: buffers[0] if len(buffers) == 1 else memoryview(b"".join(buffers))
        for path, buffers in found.items()
    }


def fill(target: NDArray[Any], column: memoryview) -> None:
    """Copies a little-endian column, or one of enums for a target of bytes."""
    expect(column.nbytes == target.nbytes)
    target[:] = np.frombuffer(column, target.dtype.newbyteorder("<"))


def expect(condition: bool) -> None:
    if not condition:
        raise Error("the server's replies do not match the request")


@cache
def _routes(descriptor: Any, paths: tuple[str, ...]) -> _Routes:
    routes: _Routes = {}
    for path in paths:
        *outer, last = path.split(".")
        level, fields = routes, descriptor.fields_by_name
        for name in outer:
            level = level.setdefault(fields[name].number, (name, {}))[1]
            fields = fields[name].message_type.fields_by_name
        level[fields[last].number] = path, {}
    return routes


def _split(
    data: memoryview,
    message: Message,
    routes: _Routes,
    found: dict[str, list[memoryview]],
) -> None:
    others = []
    at, end = 0, len(data)
    while at < end:
        start = at
        tag, at = _read_varint(data, at)
        kind = tag & 7
        if kind == _DELIMITED:
            size, at = _read_varint(data, at)
        elif kind == _VARINT:
            size = _read_varint(data, at)[1] - at
        else:
            expect(kind in (_FIXED64, _FIXED32))
            size = 8 if kind == _FIXED64 else 4
        at += size
        if (route := routes.get(tag >> 3)) is None:
            others.append(data[start:at])
        elif route[1]:
            inner = getattr(message, route[0])
            inner.SetInParent()
            _split(data[at - size : at], inner, route[1], found)
        else:
            found[route[0]].append(data[at - size : at])
    if others:
        message.MergeFromString(b"".join(others))


def _varint(value: int) -> bytes:
    groups = bytearray()
    while value > 0x7F:
        groups.append(value & 0x7F | 0x80)
        value >>= 7
    groups.append(value)
    return bytes(groups)


def _read_varint(data: memoryview, at: int) -> tuple[int, int]:
    if (value := data[at]) < 0x80:
        return value, at + 1
    value = shift = 0
    while True:
        byte = data[at]
        at += 1
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            return value, at

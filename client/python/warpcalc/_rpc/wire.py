"""Moves long columns between NumPy's buffers and the wire with one copy.

A packed column is encoded as `bytes` are, so it can go round protobuf, which would copy
it several times. Columns are named by path, as "batch.spot". Protobuf does the rest.
"""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import Error
from .schema import Message

_VARINT, _FIXED64, _DELIMITED, _FIXED32 = 0, 1, 2, 5


def encode(message: Message, columns: Mapping[str, NDArray[Any] | memoryview]) -> bytes:
    """Serializes a message, with columns that are contiguous and in their wire form."""
    buffers = [message.SerializeToString()]
    for path, column in columns.items():
        # A nested message may come several times, and its reader merges them.
        header = b""
        for tag in _tags(message.DESCRIPTOR, path):
            size = len(header) + column.nbytes
            header = tag + _varint(size) + header
        buffers += [header, column]
    return b"".join(buffers)


@cache
def _tags(descriptor: Any, path: str) -> list[bytes]:
    """Those of the fields along a path, from the innermost."""
    tags: list[bytes] = []
    for name in path.split("."):
        field = descriptor.fields_by_name[name]
        tags.insert(0, _varint(field.number << 3 | _DELIMITED))
        descriptor = field.message_type
    return tags


def varints(values: NDArray[np.intp]) -> NDArray[Any]:
    """The wire form of a column of integers below 2**28, with an item for each.

    Protobuf reads a varint that is padded with zeros, so all can have one width.
    """
    most = values.max(initial=0)
    if most < 1 << 7:
        return values.astype(np.uint8)
    width = 2 if most < 1 << 14 else 4
    groups = (values[:, None] >> 7 * np.arange(width) & 0x7F).astype(np.uint8)
    groups[:, :-1] |= 0x80
    return groups.view(f"u{width}").reshape(-1)


def decode(
    data: bytes, message: Message, paths: Collection[str] = ()
) -> dict[str, memoryview]:
    """Parses into `message`, but returns the columns at `paths` as views of `data`."""
    found: dict[str, list[memoryview]] = {path: [] for path in paths}
    _split(memoryview(data), message, "", found)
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


def _split(
    data: memoryview, message: Message, prefix: str, found: dict[str, list[memoryview]]
) -> None:
    at = 0
    while at < len(data):
        start = at
        tag, at = _read_varint(data, at)
        kind = tag & 7
        if kind == _VARINT:
            size = _read_varint(data, at)[1] - at
        elif kind == _DELIMITED:
            size, at = _read_varint(data, at)
        else:
            expect(kind in (_FIXED64, _FIXED32))
            size = 8 if kind == _FIXED64 else 4
        content = data[at : at + size]
        at += size

        field = message.DESCRIPTOR.fields_by_number.get(tag >> 3)
        if field is None:
            continue
        path = prefix + field.name
        if path in found:
            found[path].append(content)
        elif any(wanted.startswith(path + ".") for wanted in found):
            _split(content, getattr(message, field.name), path + ".", found)
        else:
            message.MergeFromString(bytes(data[start:at]))


def _varint(value: int) -> bytes:
    groups = bytearray()
    while value > 0x7F:
        groups.append(value & 0x7F | 0x80)
        value >>= 7
    groups.append(value)
    return bytes(groups)


def _read_varint(data: memoryview, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        byte = data[at]
        at += 1
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            return value, at

"""The API's messages and enums, from schema.binpb, which `./run format` makes of proto/.

A descriptor, unlike generated code, suits every release of the protobuf runtime.
"""

from functools import cache
from importlib import resources
from typing import Any, TypeAlias

from google.protobuf import any_pb2, descriptor_pb2, descriptor_pool, message_factory

Message: TypeAlias = Any  # the classes are made at run time

SERVICE = "/warpcalc.v1.WarpcalcService/"


def _load() -> Any:
    pool: Any = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(any_pb2.DESCRIPTOR.serialized_pb)
    data = resources.files("warpcalc").joinpath("schema.binpb").read_bytes()
    for file in descriptor_pb2.FileDescriptorSet.FromString(data).file:
        pool.Add(file)
    return pool


_POOL = _load()


@cache
def _class_of(name: str) -> Any:
    descriptor = _POOL.FindMessageTypeByName(f"warpcalc.v1.{name}")
    return message_factory.GetMessageClass(descriptor)


def message(name: str, /, **fields: object) -> Message:
    """A new message. A dict fills a nested message, and None leaves a field out."""
    return _class_of(name)(**fields)


def parsed(name: str, data: bytes) -> Message:
    return _class_of(name).FromString(data)


@cache
def numbers(enum: str) -> dict[str, int]:
    """An enum's specified values by short name, as "put" for OPTION_TYPE_PUT."""
    unspecified, *values = _POOL.FindEnumTypeByName(f"warpcalc.v1.{enum}").values
    prefix = unspecified.name.removesuffix("UNSPECIFIED")
    return {value.name.removeprefix(prefix).lower(): value.number for value in values}


def names(enum: str) -> list[str]:
    """An enum's short names by number. The first, "unknown", also serves newer values."""
    return ["unknown", *numbers(enum)]


def name_of(enum: str, number: int) -> str:
    known = names(enum)
    return known[number if number < len(known) else 0]

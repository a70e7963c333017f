"""A server's description of itself."""

from collections.abc import Mapping
from dataclasses import dataclass

from .._rpc.operation import Operation
from .._rpc.schema import message


@dataclass(frozen=True)
class Info:
    """A server, with its limits by the names that errors use."""

    version: str
    device: str
    device_name: str
    workers: int
    limits: Mapping[str, int]


def server_info(operation: Operation) -> Info:
    reply = operation.ask("GetInfo", message("GetInfoRequest"))
    names = reply.limits.DESCRIPTOR.fields_by_name
    limits = {name: getattr(reply.limits, name) for name in names}
    return Info(reply.version, reply.device, reply.device_name, reply.workers, limits)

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


class _Question:
    method = "GetInfo"
    resumes = False

    def __init__(self) -> None:
        self.reply = message("GetInfoResponse")

    def requests(self) -> bytes:
        return b""

    def take(self, data: bytes) -> None:
        self.reply.ParseFromString(data)


def server_info(operation: Operation) -> Info:
    question = _Question()
    operation.run(question)
    reply = question.reply
    names = reply.limits.DESCRIPTOR.fields_by_name
    limits = {name: getattr(reply.limits, name) for name in names}
    return Info(reply.version, reply.device, reply.device_name, reply.workers, limits)

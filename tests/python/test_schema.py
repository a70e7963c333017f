"""The package's copy of the API, and the columns that go round protobuf."""

import subprocess
import sys

import numpy as np
import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from servers import ROOT
from warpcalc._rpc import wire
from warpcalc._rpc.schema import message, parsed


def test_the_descriptor_is_that_of_the_protos(tmp_path):
    def files(path):
        return {f.name: f for f in FileDescriptorSet.FromString(path.read_bytes()).file}

    folder, made = ROOT / "proto", tmp_path / "made"
    protos = [path.relative_to(folder) for path in folder.glob("warpcalc/v1/*.proto")]
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", f"-o{made}"]
    subprocess.run([*protoc, *protos], cwd=folder, check=True)
    kept = ROOT / "client/python/warpcalc/schema.binpb"
    assert files(kept) == files(made), "run ./run format"


def test_protobuf_reads_our_columns():
    spots = np.linspace(1, 2, 3000)
    head = message("PriceStreamRequest", batch={"steps": 300})
    data = wire.encode(head, {"batch.spot": spots, "batch.type": np.uint8([2, 1])})
    expected = {"steps": 300, "spot": spots.tolist(), "type": [2, 1]}
    assert type(head).FromString(data) == message("PriceStreamRequest", batch=expected)


def test_long_columns_are_joined_alike():
    spots = np.linspace(1, 2, 50_000)
    head = message("PriceStreamRequest", batch={"steps": 300})
    data = wire.encode(head, {"batch.type": np.uint8([2, 1]), "batch.spot": spots})
    expected = {"steps": 300, "spot": spots.tolist(), "type": [2, 1]}
    assert type(head).FromString(data) == message("PriceStreamRequest", batch=expected)


@pytest.mark.parametrize("bits", [0, 7, 8, 14, 15, 28, 29, 56])
def test_varints_agree_with_protobufs(bits):
    values = [(1 << bits) - 1 >> shift for shift in range(bits + 1)]
    ours = wire.encode(
        message("ScanRequest"), {"boundaries": wire.varints(np.array(values))}
    )
    assert parsed("ScanRequest", ours).boundaries == values


def test_we_read_protobufs_columns_in_pieces_and_skip_newer_fields():
    def serialized(**batch):
        return message(
            "PriceStreamResponse", first_row=999, batch=batch
        ).SerializeToString()

    newer = b"\xf9\x07" + bytes(8) + b"\xfd\x07" + bytes(4) + b"\xfa\x07\x01x"
    data = serialized(price=[1.5] * 50, steps=7) + newer + serialized(price=[2.5])
    reply = message("PriceStreamResponse")
    columns = wire.decode(data, reply, ["batch.price", "batch.rho"])
    assert np.frombuffer(columns["batch.price"], "<f8").tolist() == [1.5] * 50 + [2.5]
    assert len(columns["batch.rho"]) == 0
    reply.DiscardUnknownFields()
    assert reply == message("PriceStreamResponse", first_row=999, batch={"steps": 7})

"""Bytes that are text in one encoding or another, or no text at all."""

import pytest


def test_encodings_are_named_and_their_errors_placed(warpcalc):
    words = ["scan", "-", "--column", "v"]
    data = "k,v\nМосква,1\n".encode("cp1251")
    assert "--encoding" in warpcalc.ok(*words, data=data).err
    assert warpcalc.ok(*words, "--encoding", "cp1251", data=data).column("k") == [
        "Москва"
    ]
    warpcalc.refuses(*words, "--encoding", "klingon", data=data, saying="klingon")
    mixed = "k,v\né,1\n".encode() + b"x,1\n" * 50_000 + b"\xe9,1\n"
    warpcalc.refuses(*words, data=mixed, saying=["line 50003", "--encoding"])
    late = b"v,k\n" + b"1,x\n" * 50_000 + b"1,caf\xe9"
    assert warpcalc.ok(*words, data=late).column("k")[-1] == "café"


def test_a_stray_zero_byte_does_not_make_utf_16(warpcalc):
    for data in [b"k,v\0\nx,1\n", b"k,v\nx\0,1\n"]:
        warpcalc.refuses("scan", "-", "--column", "v", data=data, saying="zero byte")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("before", range(2**16 - 3, 2**16 + 1))
def test_an_encoding_is_found_at_the_edge_of_a_read(warpcalc, encoding, before):
    data = "v,k\n1,".ljust(before, "x") + "é\n"
    run = warpcalc.ok("scan", "-", "--column", "v", data=data.encode(encoding))
    assert run.column("k")[0].endswith("xé")


@pytest.mark.parametrize(
    ("data", "saying"),
    [
        (b"PK\3\4\0", "save the sheet as CSV"),
        (b"PK\3\4" + bytes(26) + b"arr_0.npy", ".npz"),
        (b"PAR1\x15\x04\x15", "Parquet"),
        (b'[\n  {"spot": 1}\n]', "JSON"),
        (b'{"spot": [1]}', "JSON"),
        (b"[1, 2.5, null]\n", "JSON"),
    ],
)
def test_another_kind_of_file_is_named(warpcalc, data, saying):
    for command in ["price", "scan"]:
        warpcalc.refuses(command, "-", data=data, saying=saying)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_characters_and_line_ends_survive_the_edges_of_reads(warpcalc, encoding):
    keys = [f'😀"{"é" * (i % 7)}\n' for i in range(60_000)]
    rows = "".join(
        '"{}",1\r\n'.format(k.replace('"', '""').replace("\n", "\r\n")) for k in keys
    )
    words = ["scan", "-", "--column", "v"]
    assert (
        warpcalc.ok(*words, data=f"k,v\r\n{rows}".encode(encoding)).column("k") == keys
    )
    warpcalc.refuses(
        *words, data=f"k,v\r\n{rows}k,x".encode(encoding), saying="line 120002,"
    )

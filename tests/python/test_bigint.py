import math
import operator
import random

import numpy as np
import pandas as pd
import pytest
import warpcalc

PRIME = 2**521 - 1


def integers(count, bits, seed):
    source = random.Random(seed)
    return [
        source.choice((-1, 1)) * source.getrandbits(source.randint(0, bits))
        for _ in range(count)
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("add", operator.add),
        ("sub", operator.sub),
        ("mul", operator.mul),
        ("gcd", math.gcd),
    ],
)
def test_arithmetic_matches_python(client, name, expected):
    a, b = integers(3000, 2000, 1), integers(3000, 2000, 2)
    assert getattr(client, name)(a, b).tolist() == list(map(expected, a, b))


def test_division(client):
    a, b = integers(2000, 2000, 1), [x or 1 for x in integers(2000, 1000, 2)]
    assert list(zip(*client.divmod(a, b), strict=True)) == list(map(divmod, a, b))
    towards_zero = client.bigint("divmod", -7, 2, floor=False)
    assert (towards_zero.result, towards_zero.remainder) == (-3, -1)


def test_modular_arithmetic(client):
    a, b = [x or 1 for x in integers(200, 500, 1)], integers(200, 500, 2)
    pairs = list(zip(a, b, strict=True))
    assert client.modmul(a, b, PRIME).tolist() == [x * y % PRIME for x, y in pairs]
    assert client.modexp(a, b, PRIME).tolist() == [pow(x, y, PRIME) for x, y in pairs]
    assert client.modinv(a, PRIME).tolist() == [pow(x, -1, PRIME) for x in a]


def test_primes(client):
    numbers = np.arange(-5, 3000, dtype=">i2")
    expected = [n for n in range(2, 3000) if all(n % d for d in range(2, n))]
    assert numbers[client.isprime(numbers)].tolist() == expected
    assert client.isprime(PRIME) is True
    assert client.isprime(PRIME + 2) is False


def test_results_follow_the_inputs_shape(client):
    assert type(client.mul(np.int64(2**62), 4)) is int
    assert client.mul([[1], [2**64]], [1, -2]).tolist() == [[1, -2], [2**64, -(2**65)]]
    assert client.add([], 1).shape == (0,)
    doubled = client.mul(pd.Series([2**63 - 1, 3], ["x", "y"]), 2)
    assert doubled.to_dict() == {"x": 2**64 - 2, "y": 6}


def test_long_integers_travel_in_parts(proxy):
    a, b = random.Random(1).getrandbits(6 << 23), -(2**100 + 7)
    with warpcalc.Client(proxy.address) as client:
        assert client.mul([a, 3, -a], b).tolist() == [a * b, 3 * b, -a * b]
        assert client.divmod(a, a + 1) == (0, a)
        assert client.bigint("sub", hex(a), 1, form="hex").result == hex(a - 1)
    assert proxy.longest_request < 4 << 20


def test_text_passes_pythons_limit_on_digits(client):
    nines = client.bigint("sub", 10**20_000, 1, form="decimal").result
    assert nines == "9" * 20_000
    assert client.add(nines, "0x1") == 10**20_000
    assert client.add(np.array(["-0xff", "12"]), [1, "2"]).tolist() == [-254, 14]


def test_a_mixed_batch_fails_row_by_row(client):
    rows = pd.DataFrame(
        [
            ("divmod", 7, -2, None, -4, -1, "ok"),
            ("divmod", 7, 0, None, None, None, "division_by_zero"),
            ("add", "1,234", 1, None, None, None, "malformed"),
            ("add", "\N{ARABIC-INDIC DIGIT ONE}", 1, None, None, None, "malformed"),
            ("mul", 2, None, None, None, None, "malformed"),
            ("modinv", 2, None, 4, None, None, "no_inverse"),
            ("MODEXP", 2, 5, -3, None, None, "modulus_not_positive"),
            ("sub", 5, 5, None, 0, None, "ok"),
        ],
        index=list("abcdefgh"),
        columns=["op", "a", "b", "m", "result", "remainder", "status"],
        dtype=object,
    )
    frame = client.bigint(rows.op, rows.a, rows.b, rows.m).to_frame()
    assert frame.to_dict() == rows[["result", "remainder", "status"]].to_dict()


def test_plain_results_are_all_or_nothing(client):
    with pytest.raises(warpcalc.RowError, match="2 of 4") as caught:
        client.modinv([1, 2, 3, 4], 8)
    assert (caught.value.row, caught.value.status) == (1, "no_inverse")
    with pytest.raises(ArithmeticError, match="division by zero"):
        client.divmod(1, 0)


def test_folds(client):
    values = integers(8000, 8000, 1)
    assert client.sum(values) == sum(values)
    assert client.sum(iter(values), PRIME, form="hex") == hex(sum(values) % PRIME)
    expected = 1
    for value in (factors := [x or 1 for x in values]):
        expected = expected * value % PRIME
    assert client.product(factors, PRIME) == expected
    assert client.product(range(1, 3001)) == math.factorial(3000)
    assert client.product({2, "3"}, form="decimal") == "6"
    assert (client.sum([]), client.product([]), client.product([], 1)) == (0, 1, 0)
    with pytest.raises(warpcalc.RowError, match="modulus"):
        client.sum([1], 0)
    with pytest.raises(warpcalc.InvalidArgument, match=r"a\[8000\]"):
        client.sum([*values, "x"])


def test_roots_and_powers(client):
    a = integers(300, 3000, 1)
    assert client.isqrt(list(map(abs, a))).tolist() == [math.isqrt(abs(x)) for x in a]
    assert client.pow(a[:50], range(50)).tolist() == list(map(pow, a, range(50)))
    with pytest.raises(warpcalc.RowError, match="negative"):
        client.pow(2, -1)
    with pytest.raises(warpcalc.ResourceExhausted, match=r"\[1\]: operand_bits"):
        client.pow(3, [2, 10**10])


def test_folds_by_group_span_chunks(client):
    values = integers(8000, 8000, 1)
    keys = random.Random(2).choices(["b", 7, None, "a"], k=7999) + ["lone"]
    groups = {key: [] for key in keys}
    for key, value in zip(keys, values, strict=True):
        groups[key].append(value)
    sums = client.sum(values, by=keys)
    assert list(sums.items()) == [(key, sum(own)) for key, own in groups.items()]
    products = client.product([2, 3, 5], 7, by=pd.Series([9, 4, 9]), form="hex")
    assert products == {9: "0x3", 4: "0x3"}
    assert client.sum([], by=[]) == {}
    with pytest.raises(warpcalc.InvalidArgument, match=r"a\[1\]"):
        client.sum([1, "x", 3], by=[0, 1, 0])
    with pytest.raises(warpcalc.InvalidArgument, match="by"):
        client.sum([1, 2], by=[0])


def test_folds_by_group_need_one_index(client):
    values = pd.Series([1, 10, 100], index=[2, 1, 0])
    keys = pd.Series(list("xxy"), index=values.index)
    assert client.sum(values, by=keys) == {"x": 11, "y": 100}
    for fold in (client.sum, client.product):
        with pytest.raises(warpcalc.InvalidArgument, match="by: got another index"):
            fold(values.sort_index(), by=keys)


@pytest.mark.parametrize("dtype", ["M8[ns]", "m8[ns]"])
def test_folds_by_group_keep_times_as_keys(client, dtype):
    keys = np.array([5, 7, 5]).astype(dtype)
    for by, second in [(keys, keys[1]), (np.ma.masked_array(keys, [0, 1, 0]), None)]:
        sums = client.sum([1, 2, 4], by=by)
        assert sums == {keys[0]: 5, second: 2}
        assert not any(type(key) is int for key in sums)


def test_batch_gcd(client):
    values = [abs(x) + 1 for x in integers(200, 700, 1)]
    product = math.prod(values)
    expected = [math.gcd(x, product // x) for x in values]
    assert client.batch_gcd(values).tolist() == expected
    named = client.batch_gcd(pd.Series([15, 22, 35], ["x", "y", "z"]))
    assert named.to_dict() == {"x": 5, "y": 1, "z": 5}
    assert client.batch_gcd([]).shape == (0,)
    with pytest.raises(warpcalc.RowError, match="row 1"):
        client.batch_gcd([6, 0, 4])


def test_an_operand_over_the_limit_is_named_by_its_row(client):
    with pytest.raises(warpcalc.InvalidArgument, match=r"b\[5000\]") as caught:
        client.gcd([6] * 5000 + [2**20_000], [4] * 5000 + [2**20_000])
    error = caught.value
    assert error.field == "b[5000]"
    assert error.needed > error.limit == client.info().limits["modular_bits"]


@pytest.mark.parametrize("bad", [1e25, [1, 2.0], ["1", 2.0], np.ones(2), b"1"])
def test_only_integers_and_numerals_pass(client, bad):
    with pytest.raises(warpcalc.InvalidArgument) as caught:
        client.add(1, bad)
    assert caught.value.field == "b"


def packed(values, width, order="big"):
    return np.frombuffer(
        b"".join(x.to_bytes(width, order) for x in values), f"V{width}"
    )


@pytest.mark.parametrize("order", ["big", "little"])
@pytest.mark.parametrize("width", [1, 6, 67, 256])
def test_arrays_of_bytes_go_in_and_come_out(client, width, order):
    a = [0, 256**width - 1, *map(abs, integers(500, 8 * width, 1))]
    m = [abs(x) or 1 for x in integers(len(a), 8 * width, 2)]
    powers = [pow(x, 3, y) for x, y in zip(a, m, strict=True)]
    bases, moduli = packed(a, width, order), packed(m, width, order)
    assert client.modexp(bases, 3, moduli, byteorder=order).tolist() == powers
    results = client.modexp(bases[::-1], 3, m[::-1], form="bytes", byteorder=order)
    assert results.dtype == bases.dtype
    assert results[::-1].tolist() == packed(powers, width, order).tolist()


def test_bytes_broadcast_fold_and_fail_as_integers_do(client):
    values = packed([15, 22, 35], 2)
    table = client.mul(values[:, None], values, form="bytes", width=3)
    assert (table.shape, table.item(2, 1)) == ((3, 3), (770).to_bytes(3))
    assert client.add(values[0], 1, form="bytes") == b"\0\x10"
    assert client.isprime(
        packed([257, 258], 4, "little"), byteorder="little"
    ).tolist() == [True, False]
    assert client.sum(values, form="bytes") == b"\0\x48"
    assert client.product(values, by=[0, 1, 0]) == {0: 525, 1: 22}
    assert client.batch_gcd(values, form="bytes").tolist() == [
        b"\0\5",
        b"\0\1",
        b"\0\5",
    ]
    assert client.add(values[:0], 1, form="bytes").shape == (0,)
    assert client.batch_gcd(values[:0], form="bytes").shape == (0,)
    rows = client.bigint("divmod", values, [4, 0, 6], form="bytes", width=1)
    assert (rows.result.tobytes(), rows.remainder.tobytes()) == (b"\3\0\5", b"\3\0\5")
    assert rows.to_frame().status.tolist() == ["ok", "division_by_zero", "ok"]


@pytest.mark.parametrize(("last", "got"), [(256, "2 bytes"), (-1, "a negative")])
def test_a_result_is_never_cut_to_fit(client, last, got):
    with pytest.raises(warpcalc.OutOfRange, match=rf"result\[5000\]: got {got}"):
        client.add([255] * 5000 + [last], 0, form="bytes", width=1)


@pytest.mark.parametrize(
    ("a", "keywords", "field"),
    [
        (1, {"form": "bytes"}, "width"),
        (1, {"form": "bytes", "width": 0}, "width"),
        (1, {"width": 8}, "width"),
        (1, {"byteorder": "native"}, "byteorder"),
        (np.array([b"12"]), {}, "a"),  # which may as well be a numeral
        (np.zeros(1, "u1,u1"), {}, "a"),
    ],
)
def test_doubtful_bytes_are_refused(client, a, keywords, field):
    with pytest.raises(warpcalc.InvalidArgument) as caught:
        client.add(a, 1, **keywords)
    assert caught.value.field == field


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_bare_bytes_are_not_read_as_a_list_of_small_integers(client, kind):
    with pytest.raises(warpcalc.InvalidArgument, match="numpy.frombuffer"):
        client.add(kind(b"\1\0"), 1)

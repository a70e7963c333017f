"""Scans of tables with gaps and groups, and of NumPy's arrays."""

import itertools
import math
import operator
import pathlib
import random

import numpy as np
import pytest

FILES = pathlib.Path(__file__).parents[1] / "cases/files"
STEPS = {
    "sum": operator.add,
    "product": operator.mul,
    "min": min,
    "max": max,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "logsumexp": lambda x, item: math.log(math.exp(x) + math.exp(item)),
    "linear --coefficient 0.5": lambda x, item: 0.5 * x + item,
    "linear --coefficient half": lambda x, item: 0.5 * x + item,
    "min --dtype u32": min,
    "max --dtype i32 --widen": max,
}


def by_a_loop(step, rows):
    states = {}
    for key, item in rows:
        if item is not None:
            states[key] = step(states[key], item) if key in states else item
        yield None if item is None else pytest.approx(states[key])


def results(run):
    return [float(cell) if cell else None for cell in run.column("result")]


@pytest.mark.parametrize("op", STEPS)
@pytest.mark.parametrize("flags", ["", "--reverse", "--by k", "--by k --reverse"])
def test_gaps_and_interleaved_groups_agree_with_a_loop(warpcalc, op, flags):
    choose = random.Random(op + flags).choice
    keys = "abc" if "--by" in flags else "a"
    items = [None, 3, 5, 7, 6] + ([] if "u32" in op else [-2])
    rows = [("a", None), *((choose(keys), choose(items)) for _ in range(40))]
    data = "k,v,half\n" + "".join(
        f"{key},,\n" if item is None else f"{key},{item},0.5\n" for key, item in rows
    )
    words = ["scan", "-", "--column", "v", "--op", *op.split(), *flags.split()]
    order = -1 if "--reverse" in flags else 1
    expected = list(by_a_loop(STEPS[op], rows[::order]))[::order]
    assert results(warpcalc.ok(*words, data=data)) == expected


@pytest.mark.parametrize("flags", ["", "--reverse", "--by k"])
def test_gaps_and_groups_keep_their_places_over_many_messages(warpcalc, flags):
    groups = 100_000 if "--by" in flags else 1
    rows = [(i % groups, None if i % 7 == 0 else 1) for i in range(280_000)]
    data = "k,v\n" + "".join(f"{key},{item or 'NA'}\n" for key, item in rows)
    run = warpcalc.ok("scan", "-", "--column", "v", *flags.split(), data=data)
    order = -1 if "--reverse" in flags else 1
    counts = [0] * groups
    for line, (key, item) in zip(
        run.out.splitlines()[1:][::order], rows[::order], strict=True
    ):
        counts[key] += item or 0
        assert line.endswith(f",{counts[key]}" if item else ",")


def test_a_gap_and_interleaved_accounts(warpcalc):
    run = warpcalc.ok("scan", FILES / "gaps.csv", "--column", "x")
    assert results(run) == [4, None, 10, 11]
    words = ["--column", "amount", "--by", "account"]
    run = warpcalc.ok("scan", FILES / "interleaved.csv", *words)
    assert results(run) == [10, 1, 30, 3]


def test_a_key_goes_on_after_a_million_others(warpcalc):
    rows = "".join(f"{key},1\n" for key in range(1_100_000))
    data = f"k,v\n{rows}1099990,2\n0,4\n"
    run = warpcalc.ok("scan", "-", "--column", "v", "--by", "k", data=data)
    assert run.out.endswith("\n1099990,2,3\n0,4,5\n")


def test_groups_take_the_other_settings(warpcalc):
    def scan(flags):
        words = ["scan", "-", "--column", "v", "--by", "k", *flags.split()]
        return results(warpcalc.ok(*words, data="k,v\na,1\na,2\nb,4\na,\na,8\n"))

    assert scan("") == [1, 3, 4, None, 11]
    assert scan("--runs") == [1, 3, 4, None, 8]
    assert scan("--exclusive --initial 10") == [10, 11, 10, None, 13]
    assert scan("--row-length 3") == [1, 3, 4, None, 8]
    assert (
        warpcalc.ok("scan", "-", "--column", "v", "--by", "k", data="k,v\n").rows == []
    )


def test_an_overflow_in_a_group_names_its_place_in_the_file(warpcalc):
    words = ["scan", "-", "--column", "v", "--by", "k", "--dtype", "i32"]
    data = f"k,v\na,{2**31 - 1}\nb,1\nb,1\na,1\n"
    warpcalc.refuses(*words, data=data, saying="index 3 ")
    warpcalc.refuses(*words, "--reverse", data=data, saying="index 0 does")


def test_a_list_keeps_its_gaps_and_its_nan_spreads_unless_skipped(warpcalc):
    data = "gain\nNA\n1\n-\nnan\n2\n"
    assert warpcalc.ok("scan", "-", data=data).out == "\n1\n\nnan\nnan\n"
    assert warpcalc.ok("scan", "-", "--skipna", data=data).out == "\n1\n\n\n3\n"
    run = warpcalc.ok(
        "scan", "-", "--json", "--dtype", "i64", data=f"{2**53 + 1}\nNA\n2\n"
    )
    assert run.out.split() == ["[", f"{2**53 + 1},", "null,", f"{2**53 + 3}", "]"]


def test_amounts_that_could_be_misread_are_refused(warpcalc):
    words = ["scan", FILES / "currencies.csv", "--column", "amount"]
    warpcalc.refuses(*words, saying=["line 3", "ambiguous", "one currency"])
    assert warpcalc.ok("scan", "-", data="$1\n2\n3 USD\n").out == "1\n3\n6\n"
    data = (FILES / "euro.txt").read_text()
    warpcalc.refuses("scan", "-", data=data, saying=["line 1", "--decimal"])
    assert (
        warpcalc.ok("scan", "-", "--decimal", "comma", data=data).out == "1200\n3500\n"
    )
    assert warpcalc.ok("scan", "-", data=data + "0,5 €\n").out.endswith("\n3500.5\n")


@pytest.fixture
def scan_array(warpcalc, tmp_path):
    def scan(array, *flags):
        np.save(tmp_path / "in.npy", array)
        warpcalc.ok("scan", tmp_path / "in.npy", "-o", tmp_path / "out.npy", *flags)
        return np.load(tmp_path / "out.npy")

    return scan


@pytest.mark.parametrize(
    ("dtype", "result"),
    [
        *zip(
            ["?", "i1", ">i2", "u1", "u2", "f2", ">f8"],
            ["i8", "i8", "i8", "u8", "u8", "f4", "f8"],
        )
    ],
)
def test_an_array_of_any_type_and_order_is_taken(scan_array, dtype, result):
    array = np.arange(-30, 30).reshape(3, 4, 5).astype(dtype)
    for order, step in itertools.product("CF", [1, -1]):
        found = scan_array(np.array(array, order=order), *["--reverse"] * (step < 0))
        expected = np.cumsum(array[..., ::step], axis=-1, dtype=result)[..., ::step]
        np.testing.assert_array_equal(found, expected, strict=True)


def test_every_half_precision_float_keeps_its_value(scan_array):
    halves = np.arange(2**16, dtype="u2").view("f2")
    found = scan_array(halves, "--op", "max", "--row-length", "1")
    np.testing.assert_array_equal(found, halves.astype("f4"))


def test_a_column_vector_does_not_come_back_unchanged(warpcalc, scan_array, tmp_path):
    column = np.ones((4, 1))
    assert scan_array(column, "--row-length", "4").tolist() == [[1], [2], [3], [4]]
    assert scan_array(column, "--row-length", "1").tolist() == column.tolist()
    warpcalc.refuses("scan", tmp_path / "in.npy", saying="--row-length 4")


def test_a_gap_in_an_array_is_nan(warpcalc, scan_array, tmp_path):
    found = scan_array(np.array([[1, np.nan, 2], [np.nan, 1, 1]]), "--skipna")
    np.testing.assert_array_equal(found, [[1, np.nan, 3], [np.nan, 1, 2]])
    words = ["scan", "-", "--dtype", "i64", "-o", tmp_path / "sums.npy"]
    warpcalc.refuses(*words, data="1\nNA\n", saying="missing item")

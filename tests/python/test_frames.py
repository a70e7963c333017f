"""Other libraries' frames, columns and tensors, and scans with nulls and groups."""

import itertools
import math
import operator

import array_api_strict
import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import warpcalc
from books import PUT, black_scholes, random_book
from numpy.testing import assert_allclose, assert_array_equal

COLUMNS = {
    "arrow": pa.array,
    "chunked": lambda x: pa.chunked_array([x[:1], x[1:]], pa.array(x).type),
    "polars": lambda x: pl.Series("x", x),
    "nullable": lambda x: pd.Series(pd.array(x), list(range(len(x)))[::-1], name="x"),
    "pandas array": pd.array,
    "pandas on arrow": lambda x: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(x))),
}
FRAMES = {
    "polars": pl.DataFrame,
    "arrow": pa.table,
    "batch": pa.record_batch,
    "pandas": lambda x: pd.DataFrame({k: pd.array(v) for k, v in x.items()}),
}
OPS = {
    "sum": operator.add,
    "product": operator.mul,
    "min": min,
    "max": max,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "logsumexp": np.logaddexp,
}


@pytest.fixture(params=COLUMNS)
def column(request):
    return COLUMNS[request.param]


@pytest.fixture(params=FRAMES)
def frame(request):
    return FRAMES[request.param]


def items_of(column):
    return (
        column.tolist()
        if isinstance(column, np.ndarray)
        else pa.array(column).to_pylist()
    )


def loop(items, keys, step, reverse=False):
    totals, results = {}, [None] * len(items)
    for i in range(len(items))[:: -1 if reverse else 1]:
        if (item := items[i]) is not None:
            total = step(totals[keys[i]], item) if keys[i] in totals else item
            results[i] = totals[keys[i]] = total
    return results


def test_integers_with_nulls_stay_exact_and_of_their_kind(client, column):
    for items, sums in [
        ([2**53 + 1, 2, None], [2**53 + 1, 2**53 + 3, None]),
        ([2**53 + 1, 2], [2**53 + 1, 2**53 + 3]),
        ([4.0, None, 6.5], [4, None, 10.5]),
        ([None, True, True], [None, 1, 2]),
    ]:
        given = column(items)
        result = client.scan(given)
        assert items_of(result) == sums
        if items[-1] is not True:
            assert type(result) is type(given)
            assert str(getattr(result, "dtype", "")) == str(getattr(given, "dtype", ""))
        assert getattr(result, "name", None) == getattr(given, "name", None)
        if isinstance(given, pd.Series):
            assert result.index.equals(given.index)


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        (op, dtype)
        for op, dtype in itertools.product(OPS, ["i1", "u4", "i8", "f4", "f8"])
        if op not in (["and", "or", "xor"] if dtype[0] == "f" else ["logsumexp"])
    ],
)
def test_groups_with_nulls_match_a_loop(client, op, dtype, reverse):
    random = np.random.default_rng(5)
    values = random.integers(1, 8, 200) * (
        1 if dtype[0] == "u" else random.choice([-1, 1], 200)
    )
    items = np.ma.array(values.astype(dtype), mask=random.random(200) < 0.3)
    keys = random.integers(0, 40, 200) ** 7
    expected = loop(items.tolist(), keys, OPS[op], reverse)
    results = client.scan(items, op, by=keys, reverse=reverse)
    assert_array_equal(results.mask, items.mask)
    present = [total for total in expected if total is not None]
    assert_allclose(results.compressed(), present, 1e-6 * (dtype[0] == "f"))


def test_nan_propagates_unless_it_is_skipped(client):
    for items in (
        [4, math.nan, 6],
        pd.Series([4, math.nan, 6]),
        pa.array([4, math.nan, 6]),
    ):
        assert_array_equal(client.scan(items), [4, math.nan, math.nan])
        assert_array_equal(client.scan(items, skipna=True), [4, math.nan, 10])
    both = client.scan(pl.Series([1, None, math.nan, 2], dtype=pl.Float64), skipna=True)
    assert both.fill_nan(-1).to_list() == [1, None, -1, 3]


def test_nan_among_objects_is_a_gap_unless_it_is_among_floats(client):
    assert_array_equal(
        client.scan([4.5, None, math.nan, 6]).filled(-1), [4.5, -1, math.nan, math.nan]
    )
    for items in ([2**53 + 1, math.nan, 2], [str(2**53 + 1), math.nan, "2"]):
        sums = client.scan(pd.Series(items, dtype=object))
        assert sums.tolist() == [2**53 + 1, pd.NA, 2**53 + 3]


def test_gaps_in_other_scans(client):
    assert client.scan([4, None, 6, 1], exclusive=True).tolist() == [0, None, 4, 10]
    assert client.scan([4, None, 6, 1], row_length=3).tolist() == [4, None, 10, 1]
    assert client.scan(pa.nulls(2)).to_pylist() == [None, None]
    halving = client.scan([8.0, None, 1.0], "linear", coefficients=0.5)
    assert halving.tolist() == [8, None, 5]
    halving = client.scan(
        [8.0, 3.0, 1.0], "linear", coefficients=pa.array([0, None, 0.5])
    )
    assert halving.tolist() == [8, None, 5]
    state = warpcalc.ScanState()
    client.scan([4, None], state=state)
    assert client.scan([None, 6], state=state).tolist() == [None, 10]


def test_keys_of_any_kind(client, column):
    for keys in (["a", "b", None, "a", None, "b"], [7, 0, None, 7, None, 0]):
        sums = client.scan([10, 1, 5, 20, 5, 2], by=column(keys))
        assert sums.tolist() == [10, 1, 5, 30, 10, 3]


def test_keys_in_a_list_keep_their_types(client):
    keys = [1, "1", math.nan, None, 2**53, 2**53 + 1, float("nan")]
    assert client.scan([1] * 7, by=keys).tolist() == [1, 1, 1, 2, 1, 1, 3]


def test_any_number_of_groups(client):
    keys = np.tile(np.random.default_rng(6).permutation(1_100_000), 2)
    assert_array_equal(client.scan(keys, by=keys), keys * np.repeat([1, 2], 1_100_000))


def test_groups_along_an_axis(client):
    items, keys = (
        np.arange(24.0).reshape(2, 4, 3),
        np.array([0.5, math.nan, 0.5, math.nan]),
    )
    results = client.scan(items, "linear", axis=1, by=keys, coefficients=items)
    assert_array_equal(results[:, :2], items[:, :2])
    assert_array_equal(results[:, 2:], items[:, 2:] * (items[:, :2] + 1))
    assert client.scan([], by=[]).shape == (0,)


@pytest.mark.parametrize(("reverse", "index"), [(False, 2), (True, 0)])
def test_an_overflow_in_a_group_names_its_own_row(client, reverse, index):
    with pytest.raises(warpcalc.OutOfRange, match=f"index {index} does") as caught:
        client.scan([2**62, 1, 2**62, 1], by=[1, 0, 1, 0], reverse=reverse)
    assert caught.value.index == index


def test_each_column_of_a_frame_keeps_its_type(client, frame):
    amounts = {"n": [2**53 + 1, 1, None, 2, 2], "x": [0.5, 1.0, 2.0, None, 4.0]}
    keys = {"account": list("ababa"), "year": [1, 1, 1, 1, 2]}
    book = frame(keys | amounts)
    for result, groups in [
        (client.scan(frame(amounts)), [0] * 5),
        (client.scan(frame(amounts), by=book["account"]), keys["account"]),
        (client.scan(book, by=["year", "account"]), list("ababc")),
        (
            client.scan(frame(amounts), by=[book["year"], book["account"]]),
            list("ababc"),
        ),
    ]:
        assert type(result) is type(book)
        expected = {k: loop(v, groups, operator.add) for k, v in amounts.items()}
        assert pa.table(result).to_pydict() == expected
    across = client.scan(frame({"a": [1, None], "b": [2, 3]}), axis=1)
    assert pa.table(across).to_pydict() == {"a": [1, None], "b": [3, 3]}


def test_groups_match_pandas(client):
    book = pd.DataFrame({"k": list("abab"), "x": [10, 1, 20, 2], 5: 0.5}, list("wxyz"))
    pd.testing.assert_frame_equal(client.scan(book, by="k"), book.groupby("k").cumsum())
    assert client.scan(book.x, by=book.k.astype("category")).tolist() == [10, 1, 30, 3]


def test_a_misspelt_label_is_not_taken_for_a_key(client):
    book = pd.DataFrame({"k": [1, 1], "x": [1, 2]})
    for by in ("typo", ["k", "typo"]):
        with pytest.raises(warpcalc.InvalidArgument, match="by: got 'typo'"):
            client.scan(book, by=by)
    assert client.scan(book, by=["a", "a"]).x.tolist() == [1, 3]


def test_a_tensor_gives_a_tensor(client):
    items = array_api_strict.asarray([[1, 2], [3, 4]], dtype=array_api_strict.int32)
    sums = client.scan(items, axis=0)
    assert (type(sums), sums.dtype) == (type(items), items.dtype)
    assert np.asarray(sums).tolist() == [[1, 2], [4, 6]]


def test_a_book_gives_results_of_its_kind(client, frame):
    rows = pd.DataFrame(random_book(5)).to_dict("list")
    style = rows.pop("style")
    expected = [black_scholes(**row) for row in pd.DataFrame(rows).to_dict("records")]
    rows["strike"][3], expected[3] = None, math.nan
    book = frame(rows | {"style": style, "dividends": [None, "", "9:1", None, None]})
    prices = client.price(book)
    assert type(prices) is type(book)
    assert_allclose(prices["price"], expected)
    assert items_of(prices["status"])[2:4] == ["ok", "invalid_strike"]
    vols = client.implied_vol(book, price=prices["price"])
    assert type(vols) is type(book)
    assert_allclose(np.asarray(vols["implied_volatility"])[:3], rows["volatility"][:3])


@pytest.mark.parametrize(
    ("strikes", "kind"), [(pl.Series([100]), pl.DataFrame), (pa.array([100]), pa.Table)]
)
def test_a_column_lends_its_library(client, strikes, kind):
    prices = client.price(**PUT | {"strike": strikes}).to_frame()
    assert type(prices) is kind
    assert nw.from_native(prices)["price"].item() == client.price(**PUT).price


def test_a_lazy_frame_is_named(client):
    with pytest.raises(warpcalc.InvalidArgument, match="LazyFrame"):
        client.price(pl.LazyFrame([PUT]))


@pytest.mark.parametrize(
    "make",
    [
        *FRAMES.values(),
        pd.DataFrame,
        lambda x: pd.DataFrame(
            x | {"m": pd.Series([math.nan, 7, math.nan], dtype=object)}
        ),
        lambda x: pd.DataFrame(x | {"m": [math.nan, "7", math.nan]}),
    ],
)
def test_a_missing_modulus_fails_only_the_row_that_needs_it(client, make):
    ops = ["add", "modmul", "modmul"]
    rows = make(
        {"op": ops, "a": [2**53 + 1, 4, 4], "b": [2, 5, 5], "m": [None, 7, None]}
    )
    results = client.bigint(rows["op"], rows["a"], rows["b"], rows["m"])
    assert results.result.tolist() == [2**53 + 3, 6, None]
    assert results.status.tolist() == ["ok", "ok", "malformed"]
    assert list(nw.from_native(results.to_frame())["result"])[:2] == [2**53 + 3, 6]


def test_a_modulus_that_pandas_has_rounded_is_refused(client):
    with pytest.raises(warpcalc.InvalidArgument, match="lost digits"):
        client.bigint("modmul", 2, 3, pd.Series([2**53 + 1, None]))


def test_big_integers_come_back_as_their_kind(client):
    assert client.mul(pa.array([2, 3]), 7) == pa.array([14, 21])
    assert client.mul(pa.array([2]), 2**70) == pa.array([str(2**71)])
    assert client.isprime(pa.array([2, 4])) == pa.array([True, False])
    wide = pl.Series([2**100 + 1], dtype=pl.Int128)
    assert client.mul(wide, 2**70).to_list() == [2**170 + 2**70]
    book = pd.DataFrame({"a": [2**62], "b": [1]}, ["x"])
    assert client.mul(book, 4).to_dict() == {"a": {"x": 2**64}, "b": {"x": 4}}


def test_a_label_in_by_may_be_a_number(client):
    sums = client.scan(pd.DataFrame([[7, 10], [8, 1], [7, 20]]), by=0)
    assert sums.to_dict("list") == {1: [10, 1, 30]}

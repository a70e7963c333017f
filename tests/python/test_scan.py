import numpy as np
import pandas as pd
import pytest
import warpcalc
from numpy.testing import assert_allclose, assert_array_equal

UFUNCS = {
    "sum": np.add,
    "product": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
LONG = 400_003  # several messages, and a last one that is not whole


def integers(shape, dtype="i8"):
    return np.random.default_rng(1).integers(1, 1000, shape).astype(dtype)


@pytest.mark.parametrize("dtype", ["i4", "i8", "u4", "u8"])
@pytest.mark.parametrize("op", UFUNCS)
def test_integers_match_numpy(client, op, dtype):
    items = integers(LONG, dtype) | 1
    results = client.scan(items, op, wrap=True)
    assert_array_equal(results, UFUNCS[op].accumulate(items, dtype=dtype), strict=True)


@pytest.mark.parametrize(("dtype", "rtol"), [("f4", 1e-7), ("f8", 1e-11)])
@pytest.mark.parametrize("op", ["sum", "product", "min", "max", "logsumexp"])
def test_floats_match_numpy(client, op, dtype, rtol):
    items = np.random.default_rng(2).uniform(0.999, 1.001, LONG).astype(dtype)
    results = client.scan(items, op)
    assert results.dtype == dtype
    assert_allclose(
        results, UFUNCS.get(op, np.logaddexp).accumulate(items, dtype="f8"), rtol
    )


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("axis", [0, 1, 2, -1])
def test_any_axis(client, axis, reverse):
    items = integers((37, 101, 53))
    flip = (lambda x: np.flip(x, axis)) if reverse else (lambda x: x)
    results = client.scan(items, axis=axis, reverse=reverse)
    assert_array_equal(results, flip(flip(items).cumsum(axis)))


@pytest.mark.parametrize("dtype", [">i8", ">f8", ">i2", "u1", "?", "O"])
def test_strided_and_other_types(client, dtype):
    items = integers(3 * LONG).astype(dtype)[::-3]
    if dtype == "O":
        items = items.tolist()
    assert_array_equal(client.scan(items), np.cumsum(items), strict=True)


def test_exclusive_initial_and_widen(client):
    items = np.full(LONG, 2**31 - 1, np.int32)
    results = client.scan(items, exclusive=True, initial=-(2**40), widen=True)
    assert_array_equal(results, np.arange(LONG) * (2**31 - 1) - 2**40, strict=True)
    assert client.scan([1.0, 5.0], "max", initial=2.5, widen=True).tolist() == [2.5, 5]


@pytest.mark.parametrize("reverse", [False, True])
def test_segments(client, reverse):
    items, step = integers(LONG), -1 if reverse else 1

    def expected(places):
        parts = np.split(items, places)
        return np.concatenate([part[::step].cumsum()[::step] for part in parts])

    places = [0, 5, 2**17, 2**17 + 1, LONG - 2**17, LONG - 1, LONG]
    results = client.scan(items, boundaries=places, reverse=reverse)
    assert_array_equal(results, expected(places))
    rows = np.arange(LONG % 1000 if reverse else 0, LONG, 1000)
    results = client.scan(items, row_length=1000, reverse=reverse)
    assert_array_equal(results, expected(rows))


def test_the_densest_message_is_short_enough(proxy):
    items = integers(LONG, "f4")
    with warpcalc.Client(proxy.address) as client:
        results = client.scan(
            items, "linear", coefficients=items, boundaries=range(LONG)
        )
    assert_array_equal(results, items)
    assert proxy.longest_request < 4 << 20


@pytest.mark.parametrize("shape", [(), (400,), (500, 1), (500, 400)])
def test_linear(client, shape):
    random = np.random.default_rng(3)
    items, coefficients = random.random((500, 400)), random.random(shape)
    expected = items.copy()
    for i in range(498, -1, -1):
        expected[i] += np.broadcast_to(coefficients, items.shape)[i] * expected[i + 1]
    results = client.scan(
        items, "linear", axis=0, coefficients=coefficients, reverse=True
    )
    assert_allclose(results, expected, 1e-12)


@pytest.mark.parametrize("shape", [(), (200_000,)])
def test_coefficients_keep_their_precision_beside_float32(client, shape):
    ones, coefficients = np.ones(200_000, "f4"), np.full(shape, 0.99999)
    results = client.scan(ones, "linear", coefficients=coefficients, widen=True)
    assert_allclose(results[-1], (1 - 0.99999**200_000) / (1 - 0.99999), 1e-12)


def test_a_state_joins_scans_bit_for_bit(client):
    items = np.random.default_rng(4).normal(size=LONG)
    state = warpcalc.ScanState()
    parts = [client.scan(x, state=state) for x in np.split(items, [7, 7, 200_001])]
    assert_array_equal(np.concatenate(parts), client.scan(items))
    with pytest.raises(warpcalc.InvalidArgument, match="other settings"):
        client.scan(items, "max", state=state)


def test_pandas_keeps_its_labels(client):
    frame = pd.DataFrame(integers((4, 2)), list("dcbb"), ["x", "y"])
    pd.testing.assert_frame_equal(client.scan(frame), frame.cumsum())
    pd.testing.assert_frame_equal(
        client.scan(frame, "max", axis=1), frame.cummax(axis=1)
    )
    pd.testing.assert_series_equal(client.scan(frame.y, "min"), frame.y.cummin())


def test_nothing_to_scan(client):
    assert client.scan(np.empty((0, 3), "i4"), axis=0, widen=True).shape == (0, 3)
    assert client.scan([]).shape == (0,)


def test_overflow_names_its_index(client):
    items = np.zeros(LONG, np.int32)
    items[[10, 300_000]] = 2**30
    with pytest.raises(warpcalc.OutOfRange, match="index 300000 ") as caught:
        client.scan(items)
    assert isinstance(caught.value, OverflowError)
    assert (caught.value.field, caught.value.index) == ("items", 300_000)


@pytest.mark.parametrize("dtype", ["int64", "float64", "Int64"])
@pytest.mark.parametrize(
    ("options", "index"),
    [({}, 5), ({"reverse": True}, 7), ({"reverse": True, "by": [0, 0, 0]}, 4)],
)
def test_a_frames_overflow_has_one_index_whatever_its_other_columns_are(
    client, dtype, options, index
):
    zeros = pd.Series([0, 0, 0], dtype=dtype)
    frame = pd.DataFrame({"a": zeros, "b": [0, 2**63 - 1, 1], "c": zeros, "d": zeros})
    with pytest.raises(warpcalc.OutOfRange) as caught:
        client.scan(frame, **options)
    assert caught.value.index == index


@pytest.mark.parametrize("reverse", [False, True])
def test_an_overflow_is_restated_in_the_words_of_the_server(client, reverse):
    with pytest.raises(warpcalc.OutOfRange) as caught:
        client.scan([1], initial=2**63 - 1, reverse=reverse)
    restated, sent = caught.value, caught.value.__context__
    assert restated.index == 0
    assert (str(restated), vars(restated)) == (str(sent), vars(sent))


@pytest.mark.parametrize(
    ("items", "options", "field"),
    [
        ([[1, 2]], {}, "axis"),
        ([1, 2], {"axis": 1}, "axis"),
        ([2**70], {}, "items"),
        ([2**63 + 1, -1], {}, "items"),
        ([1j], {}, "items"),
        (pd.DataFrame({"x": [2**60 + 1], "y": [0.5]}), {"axis": 1}, "items"),
        ([2**63 + 1, -1, None], {}, "items"),
        (["1", "1,200"], {}, "items"),
        ([1, 2], {"by": [1]}, "by"),
        ([1, 2], {"by": "account"}, "by"),
        ([1, 2], {"by": [1, 2], "row_length": 1}, "row_length"),
        ([1, 2], {"by": [1, 2], "state": warpcalc.ScanState()}, "state"),
        (pd.Series([1, 2]), {"by": pd.Series([1, 2], [1, 0])}, "by"),
        (pd.DataFrame({"x": [1]}), {"by": "account"}, "by"),
        ([1, 2], {"op": "mean"}, "op"),
        ([1.0], {"op": "xor"}, "settings.dtype"),
        ([1, 2], {"initial": 0.5}, "initial"),
        ([1, 2], {"boundaries": [3]}, "boundaries"),
        ([1, 2], {"boundaries": [False, True]}, "boundaries"),
        ([[1, 2]], {"axis": 0, "row_length": 1}, "row_length"),
        ([1.0, 2.0], {"op": "linear"}, "coefficients"),
        ([1.0, 2.0], {"op": "linear", "coefficients": [1, 2, 3]}, "coefficients"),
    ],
)
def test_bad_arguments_are_named(client, items, options, field):
    with pytest.raises(warpcalc.InvalidArgument) as caught:
        client.scan(items, **options)
    assert caught.value.field == field


def test_a_state_is_for_one_column(client):
    for items in (pd.DataFrame({"a": [1, 1]}), np.ones((2, 2))):
        with pytest.raises(warpcalc.InvalidArgument, match="state"):
            client.scan(items, axis=0, state=warpcalc.ScanState())


def test_frames_pair_up_only_with_the_same_labels(client):
    frame = pd.DataFrame({"a": [1.0, 1.0], "b": [2.0, 2.0]})
    assert client.scan(frame, "linear", coefficients=frame).iloc[1].tolist() == [2, 6]
    for other in (frame[["b", "a"]], frame[::-1]):
        with pytest.raises(warpcalc.InvalidArgument, match="other labels"):
            client.scan(frame, "linear", coefficients=other)
        with pytest.raises(warpcalc.InvalidArgument, match="other labels"):
            client.add(frame.astype(int), other.astype(int))


@pytest.fixture
def short_shares(monkeypatch):
    monkeypatch.setattr("warpcalc._workloads.scan_shares._FEWEST_BYTES", 1)


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(
    "segments",
    [
        {"row_length": 768},
        {"row_length": 9001},
        {"boundaries": [5, 30_001, 30_002, 8 * 8192, 150_000, 200_003 - 8192]},
    ],
)
def test_shares_have_the_bits_of_one_stream(
    client, server, short_shares, segments, dtype, reverse
):
    """The last bits of a product of doubles depend on the order of every operation."""
    items = np.random.default_rng(5).uniform(0.99, 1.01, 200_003).astype(dtype)
    for options in (
        {"op": "product", "widen": True, "initial": 1.1},
        {"op": "logsumexp", "exclusive": True},
        {"op": "linear", "coefficients": items},
    ):
        options |= segments | {"reverse": reverse}
        whole = client.scan(items, state=warpcalc.ScanState(), **options)
        before, done = server.calls("scan"), []
        shared = client.scan(
            items, progress=lambda n, _, to=done: to.append(n), **options
        )
        assert server.calls("scan") - before >= 3
        assert (shared.tobytes() == whole.tobytes(), done[-1]) == (True, items.size)


def test_rows_and_groups_use_every_server(start, server, short_shares):
    servers, items = [server, start()], integers((100, 1000))
    keys = np.arange(items.size) % 1000
    with warpcalc.Client([one.address for one in servers]) as client:
        for options in ({"row_length": 1000}, {"by": keys}):
            before = [one.calls("scan") for one in servers]
            results = client.scan(items.ravel(), **options).reshape(items.shape)
            assert_array_equal(results, items.cumsum(0 if "by" in options else 1))
            assert all(np.greater([one.calls("scan") for one in servers], before))


@pytest.mark.parametrize("reverse", [False, True])
def test_the_first_overflow_is_named_whichever_share_ends_first(
    client, short_shares, reverse
):
    items = np.zeros(LONG, np.int32)
    items[149_998:] = 2**30  # at the end of one share, and at the start of the others
    with pytest.raises(warpcalc.OutOfRange, match="index 149999[ ,]") as caught:
        client.scan(items[:: -1 if reverse else 1], row_length=1000, reverse=reverse)
    assert caught.value.index == 149_999

"""Dates and times in the forms that Python has them."""

import contextlib
import datetime as dt
import random
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import warpcalc
from books import black_scholes
from numpy.testing import assert_allclose, assert_array_equal
from warpcalc._chains import names, symbols
from warpcalc._options import times

NEW_YORK = ZoneInfo("America/New_York")
CALL = {"type": "call", "spot": 500, "strike": 500, "rate": 0.04, "volatility": 0.2}
MORNING = dt.datetime.fromisoformat("2027-01-15 10:00")
TODAY = MORNING.date()
COLUMNS = [list, np.array, pd.Series, pd.Index, pl.Series, pa.array]


@pytest.fixture
def price(client):
    return lambda **given: client.price(style="european", **CALL | given).price


def after(*hours):
    return [black_scholes(**CALL, expiry_years=count / 8760) for count in hours]


@pytest.mark.parametrize("column", COLUMNS)
def test_columns_of_times_dates_and_durations(price, column):
    spans = [dt.timedelta(hours=6), dt.timedelta(hours=14), None]
    zoned = MORNING.replace(tzinfo=NEW_YORK)
    days = [dt.timedelta(days=1), dt.timedelta(days=35), None]
    for start, as_of, steps in [
        (MORNING, MORNING, spans),
        (zoned, zoned.astimezone(dt.UTC), spans),
        (TODAY, MORNING, days),
        (dt.timedelta(), None, spans),
    ]:
        expiry = column([step and start + step for step in steps])
        hours = [step / dt.timedelta(hours=1) for step in steps[:2]]
        assert_allclose(price(expiry=expiry, as_of=as_of), [*after(*hours), np.nan])


@pytest.mark.parametrize(
    "expiry",
    [
        "19-Feb-2027",
        "Fri Feb 19 2027",
        "February 19, 2027",
        "19FEB27",
        "2027/02/19",
        20270219,
        1802995200,
        1802995200000,
        1802995200 * 10**9,
        "19.02.2027",
        "2/19/27",
        np.datetime64("2027-02-19"),
        np.datetime64("2027-02-19", "ns"),
        pd.Timestamp("2027-02-19"),
        np.timedelta64(35, "D"),
        "2027-02-19 4:00 PM",
        35 / 365,
    ],
)
def test_forms_of_one_expiry(price, expiry):
    assert price(expiry=expiry, as_of=TODAY) == pytest.approx(after(840)[0])


def test_a_column_shows_whether_the_day_comes_first(price):
    for expiry in (["03/04/2027", "19/02/2027"], ["04/03/2027", "02/19/2027"]):
        assert_allclose(price(expiry=expiry, as_of=TODAY), after(78 * 24, 840))
    for expiry in (["19/02/2027", "02/19/2027"], "27/03/19"):
        with pytest.raises(warpcalc.InvalidArgument, match="order of day"):
            price(expiry=expiry, as_of=TODAY)


def test_times_of_day_follow_daylight_saving(price):
    as_of = dt.datetime(2027, 3, 13, 16, tzinfo=NEW_YORK)  # the clocks go on that night
    for close in (dt.time(16, tzinfo=NEW_YORK), "4:00 PM ET", "16:00 EDT", "20:00Z"):
        for start in (as_of, as_of.timestamp()):
            prices = price(expiry="2027-03-14", as_of=start, expiry_time=close)
            assert prices == pytest.approx(after(23)[0])
    expected = price(expiry_years=0.1, dividends=[(31 / 8760, 5)])
    for start in (as_of, pd.Series([as_of]), pa.array([as_of])):
        dividends = [("2027-03-15", 5)]
        assert price(expiry_years=0.1, dividends=dividends, as_of=start) == expected


def test_each_row_counts_ex_dates_from_its_own_day(price):
    cash = {
        "a": [(dt.date(2027, 2, 1), 5), (np.datetime64("2027-03-01"), 6)],
        "b": [(0.1, 7)],
    }
    as_of = np.array(["2027-01-15", "2027-02-10", "2027-01-15", "2027-02-10"], "M8[D]")
    years = {0: [(17 / 365, 5), (45 / 365, 6)], 1: [(19 / 365, 6)], 2: cash["b"]}
    assert_array_equal(
        price(expiry_years=0.5, as_of=as_of, dividends=cash, schedule=list("aabb")),
        price(expiry_years=0.5, dividends=years, schedule=[0, 1, 2, 2]),
    )
    table = pd.DataFrame({"ex": pd.to_datetime(["2027-02-01"]), "amount": [5.0]})
    assert price(expiry_years=0.5, as_of=TODAY, dividends=table) == price(
        expiry_years=0.5, dividends=[(17 / 365, 5)]
    )


def test_an_expired_option_has_no_price(client):
    prices = client.price(style="e", **CALL, expiry="2027-01-15 09:00", as_of=MORNING)
    assert prices.status == "invalid_expiry"


@pytest.mark.parametrize(
    ("given", "field"),
    [
        ({"expiry": TODAY}, "as_of"),
        ({"expiry": TODAY, "as_of": "30d"}, "as_of"),
        ({"expiry": TODAY, "as_of": MORNING}, "expiry"),
        ({"expiry": TODAY, "as_of": MORNING, "expiry_time": "late"}, "expiry_time"),
        (
            {"expiry": TODAY, "as_of": "2027-01-15 15:00Z", "expiry_time": "16:00"},
            "expiry",
        ),
        ({"expiry": "03/04/2027", "as_of": TODAY}, "expiry"),
        ({"expiry": 30}, "expiry"),
        ({"expiry": TODAY, "as_of": TODAY, "date_order": "iso"}, "date_order"),
        ({"expiry": 10**400}, "expiry"),
        ({"expiry": 46437.5, "as_of": TODAY}, "expiry"),
        ({"expiry": "30d", "expiry_years": 1}, "expiry"),
        ({"expiry": [TODAY] * 2, "as_of": [TODAY] * 3}, None),
        ({"expiry_years": 1, "dividends": [(TODAY, 1)]}, "as_of"),
        ({"expiry_years": 1, "dividends": [(MORNING, 1)], "as_of": TODAY}, "dividends"),
        ({"expiry_years": 1, "dividends": [(46437, 1)], "as_of": TODAY}, "dividends"),
    ],
)
def test_what_is_unclear_is_refused(price, given, field):
    with pytest.raises(warpcalc.InvalidArgument) as caught:
        price(**given)
    assert caught.value.field == field


def test_damaged_text_is_read_or_refused():
    seeds = [
        "2027-01-15T10:00:00-05:00",
        "Fri Feb 19 2027 4:00 PM",
        "6.5h",
        "1802995200",
    ]
    seeds += [
        "ACME  270219P00097500",
        "XYZ-5MAR27-102.5-P",
        "Call Bid (%).1",
        "2027-01-15 16:00 Europe/Paris",
    ]
    generator, read = random.Random(1), 0
    for _ in range(3000):
        text = list(generator.choice(seeds))
        for _ in range(generator.randrange(3)):
            text[generator.randrange(len(text))] = generator.choice(
                ["", *"09:-. eZ\n\0²٣"]
            )
        text = "".join(text)
        assert names.column_of(text, None).side in ("call", "put", None)
        with contextlib.suppress(warpcalc.InvalidArgument):
            assert symbols.contracts("type", [text])["type"] in ("C", "P")
        with contextlib.suppress(warpcalc.InvalidArgument):
            point = times.read("expiry", text, 10).points
            read += 1
            assert np.isnan(point["years"]) != np.isnat(point["wall"])
    assert read > 300

"""Runs docs/recipes.md, and checks its results against closed forms and pandas."""

import doctest
import io
import math
import statistics
import subprocess
from types import SimpleNamespace

import pandas as pd
import pytest
from books import black_scholes
from numpy.testing import assert_allclose
from servers import BIN, ROOT

PAGE = (ROOT / "docs/recipes.md").read_text()


@pytest.fixture(scope="module")
def page(server):
    """The names that the page defines, once all of its outputs have matched."""
    test = doctest.DocTestParser().get_doctest(PAGE, {}, "recipes.md", None, 0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WARPCALC_SERVER", server.address)
        outcome = doctest.DocTestRunner(verbose=False).run(test, clear_globs=False)
    assert outcome.attempted > 30
    assert outcome.failed == 0
    with test.globs["client"]:
        yield SimpleNamespace(**test.globs)


@pytest.fixture
def command_line(environment):
    """Runs a command on a frame, with flags that the page must show."""

    def run(command, frame, shown):
        assert shown in PAGE
        output = subprocess.check_output(
            f"'{BIN}/warpcalc' {command} - {shown}",
            shell=True,
            input=frame.to_csv(index=False),
            env=environment,
            text=True,
        )
        return pd.read_csv(io.StringIO(output))

    return run


def test_options_on_futures_have_blacks_prices(page, command_line):
    types = ["call", "put"]
    expected = [black_scholes(each, 80, 85, 0.04, 0.3, 0.5, 0.04) for each in types]
    assert_allclose(page.black.price, expected, rtol=1e-9)
    book = pd.DataFrame(page.future | {"type": types, "volatility": 0.3})
    priced = command_line("price", book, "--model black76")
    assert_allclose(priced.price, expected, rtol=1e-9)


def test_the_normal_volatility_gives_blacks_price_back(page):
    spread = float(page.normal.implied_volatility) * math.sqrt(0.5)
    unit, d = statistics.NormalDist(), (80 - 85) / spread
    call = math.exp(-0.04 * 0.5) * spread * (d * unit.cdf(d) + unit.pdf(d))
    assert call == pytest.approx(page.black.price[0], rel=1e-9)


def test_a_borrow_fee_adds_to_the_yield(page, command_line):
    expected = [black_scholes("put", 50, 50, 0.04, 0.4, 0.25, q) for q in (0.01, 0.16)]
    assert_allclose(page.puts.price, expected, rtol=1e-9)
    priced = command_line("price", page.book.assign(**page.put), "--map borrow=Borrow")
    assert_allclose(priced.price, expected, rtol=1e-9)


def test_expiry_day_counts_calendar_hours(page, command_line):
    years = [hours / 8760 for hours in (6, 1, 5 / 60)]
    expected = [black_scholes("call", 500, 500, 0.04, 0.2, each) for each in years]
    assert_allclose(page.today.price, expected, rtol=1e-9)
    book = pd.DataFrame([page.call | {"expiry": "2027-01-15"}])
    flags = "--as-of '2027-01-15 10:00' --expiry-time 16:00"
    assert_allclose(command_line("price", book, flags).price, expected[0], rtol=1e-9)


def test_the_moving_averages_are_those_of_pandas(page):
    assert_allclose(page.average, page.x.ewm(span=4, adjust=False).mean(), rtol=1e-14)
    assert_allclose(page.adjusted, page.x.ewm(span=4).mean(), rtol=1e-14)


def test_the_drawdown_is_that_of_pandas(page):
    wealth = (1 + page.returns).cumprod()
    expected = wealth / wealth.cummax().clip(lower=1) - 1
    assert_allclose(page.drawdown, expected, atol=1e-14)


def test_the_totals_by_group_are_those_of_pandas(page, command_line):
    expected = page.trades.groupby("ticker").shares.cumsum().tolist()
    assert page.trades.position.tolist() == expected
    scanned = command_line("scan", page.trades, "--column shares --by ticker")
    assert scanned.result.tolist() == expected

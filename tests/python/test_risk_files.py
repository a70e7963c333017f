"""The files of tests/cases/risk.toml, through both the command line and the package."""

import csv
import io
import re
import subprocess

import pandas as pd
import polars as pl
import pytest
import tomllib
import warpcalc
from servers import BIN, ROOT

pytestmark = pytest.mark.filterwarnings("ignore:no position has")

TABLE = tomllib.loads((ROOT / "tests/cases/risk.toml").read_text())
MARKET = {"style": "american", "rate": 0.04, "as_of": "2027-01-15", "multiplier": 100}
DOWN = "scenario,spot_return | down,-0.1"


class Refused(Exception):
    """There is no total."""


def by_command_line(address, files, keywords):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in keywords.items()]
    words = ["--server", address, "risk", files[0], "--scenarios", files[1], *flags]
    run = subprocess.run(
        [BIN / "warpcalc", *words], capture_output=True, text=True, check=False
    )
    if run.returncode in (2, 3):
        raise Refused(run.stderr)
    assert run.returncode == 0, run.stderr
    return [float(row["pnl"]) for row in csv.DictReader(io.StringIO(run.stdout))]


def by_package(address, frames, keywords):
    with warpcalc.Client(address) as client:
        try:
            return client.risk(*frames, **keywords).pnl.ravel().tolist()
        except warpcalc.InvalidArgument as error:
            raise Refused(error) from None


@pytest.fixture(
    params=[None, pd.read_csv, pl.read_csv], ids=["cli", "pandas", "polars"]
)
def pnl_of(request, server, tmp_path):
    def pnl_of(positions, scenarios, **keywords):
        files = [tmp_path / "positions.csv", tmp_path / "scenarios.csv"]
        for file, text in zip(files, (positions, scenarios), strict=True):
            file.write_text(text.replace(" | ", "\n") + "\n")
        if request.param is None:
            return by_command_line(server.address, files, keywords)
        return by_package(server.address, map(request.param, files), keywords)

    return pnl_of


def shares_beside(column, quantity):
    header, *cells = column
    rows = [f"stock,{quantity},100,{cell}" for cell in cells]
    return " | ".join([f"type,quantity,spot,{header}", *rows])


@pytest.mark.parametrize("column", TABLE["directions"]["short"], ids="=".join)
def test_a_short_position_needs_a_negative_quantity(pnl_of, column):
    with pytest.raises(Refused, match=re.escape(column[0]) + ".* as short"):
        pnl_of(shares_beside(column, 5), DOWN)
    shares = 5 * len(column[1:])
    assert pnl_of(shares_beside(column, -5), DOWN) == pytest.approx([10 * shares])
    ignoring = pnl_of(shares_beside(column, 5), DOWN, ignore=column[0])
    assert ignoring == pytest.approx([-10 * shares])


@pytest.mark.parametrize("column", TABLE["directions"]["not_short"], ids="=".join)
def test_other_text_is_no_direction(pnl_of, column):
    shares = 5 * len(column[1:])
    assert pnl_of(shares_beside(column, 5), DOWN) == pytest.approx([-10 * shares])


@pytest.mark.parametrize("name", TABLE["cases"])
def test_a_file_has_one_result_or_is_refused(pnl_of, name):
    case = TABLE["defaults"] | TABLE["cases"][name]
    keywords = {} if case.get("bare") else dict(MARKET)
    if "by" in case:
        keywords["by"] = case["by"]
    if "refused" in case:
        with pytest.raises(Refused, match=case["refused"]):
            pnl_of(case["positions"], case["scenarios"], **keywords)
    else:
        pnl = pnl_of(case["positions"], case["scenarios"], **keywords)
        assert pnl == pytest.approx(case["pnl"], abs=0.01)


def test_many_holdings_may_come_before_the_first_options_symbol(pnl_of):
    rows = ["ACME,stock,0,100,"] * 200 + ["ACME270618C00110000,call,0,100,0.25"]
    positions = " | ".join(["Symbol,Type,Qty,Spot,IV", *rows])
    assert pnl_of(positions, DOWN, **MARKET) == [0]

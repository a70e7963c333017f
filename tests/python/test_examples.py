"""The examples and the manual."""

import doctest
import io
import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from books import black_scholes
from matplotlib.image import imread
from servers import ROOT


@pytest.fixture
def run(environment):
    def run(program, *arguments):
        command = [sys.executable, ROOT / program, *arguments]
        return subprocess.check_output(command, env=environment, text=True)

    return run


def test_the_smile_is_the_one_that_the_quotes_were_made_from(run, tmp_path):
    chart = tmp_path / "smile.png"
    output = run("examples/smile.py", ROOT / "examples/chain.csv", chart)
    smile = pd.read_csv(io.StringIO(output), index_col="strike")
    assert smile.shape == (9, 3)
    moneyness = np.log(smile.index / 100)
    for expiry, vols in smile.items():
        years = (pd.Timestamp(expiry) - pd.Timestamp("2027-01-04")).days / 365
        made = 0.24 + (0.5 * moneyness - 0.08) * moneyness / np.sqrt(years)
        np.testing.assert_allclose(vols, made, atol=2e-3)
    assert imread(chart).std() > 0


def test_a_portfolios_risk_is_that_of_the_volatilities_it_was_quoted_at(
    environment, monkeypatch, capsys, tmp_path
):
    chart = tmp_path / "risk.png"
    monkeypatch.setenv("WARPCALC_SERVER", environment["WARPCALC_SERVER"])
    monkeypatch.setattr(sys, "argv", ["", str(ROOT / "examples/portfolio"), str(chart)])
    names = runpy.run_path(str(ROOT / "examples/portfolio_risk.py"))
    chain, ladder, history = names["chain"], names["ladder"], names["history"]
    level = chain["Underlying"].map({"ACME": 0.28, "BOLT": 0.45, "CRUX": 0.2})
    made = level * (1 - 0.5 * np.log(chain["Strike"] / chain["Underlying Price"]))
    np.testing.assert_allclose(chain["volatility"], made, atol=2e-3)
    assert ladder.ok.all()
    assert ladder.ladder().loc[0, 0] == pytest.approx(0, abs=0.5)
    assert history.pnl.shape == (2, 250)
    third_worst = -np.sort(history.pnl.sum(axis=0))[2]
    assert third_worst > 0
    assert f"99% value at risk: {third_worst:,.0f}\n" in capsys.readouterr().out
    assert imread(chart).std() > 0


def test_the_hedges_cost_what_their_payoffs_imply(run):
    lines = run("examples/hedges.py").splitlines()
    each, basket, bermudan, index, average, knock_out = (float(x[38:44]) for x in lines)
    shares = [(40, 0.22), (30, 0.3), (30, 0.41)]
    puts = [black_scholes("put", worth, worth, 0.04, vol, 1) for worth, vol in shares]
    assert each == pytest.approx(sum(puts), abs=0.005)
    assert basket == pytest.approx(index, rel=0.02)
    assert each > bermudan > basket > max(average, knock_out) > 0


def test_pi_converges(run):
    table = np.loadtxt(run("examples/pi_convergence.py").splitlines(), skiprows=1)
    samples, plain, plain_bound, sobol, sobol_bound = table.T
    np.testing.assert_allclose(plain_bound, 3.2 / np.sqrt(samples), rtol=0.05)
    assert (sobol_bound < plain_bound).all()
    assert (plain < 2 * plain_bound).all()
    assert (sobol < 2 * sobol_bound).all()


def test_line_of_sight_agrees_with_numpy(environment, monkeypatch, capsys):
    monkeypatch.setenv("WARPCALC_SERVER", environment["WARPCALC_SERVER"])
    names = runpy.run_path(str(ROOT / "examples/line_of_sight.py"))
    slope, visible = names["slope"], names["visible"]
    assert visible[:, 0].all()
    assert (
        visible[:, 1:] == (slope[:, 1:] > np.maximum.accumulate(slope, 1)[:, :-1])
    ).all()
    assert {"#", "."} <= set(capsys.readouterr().out)


def test_forged_signatures_are_found(run):
    assert run("examples/verify_rsa.py") == "197 genuine; forged: [3, 77, 150]\n"


def test_the_encrypted_histogram_has_the_plain_sums(run):
    lines = run("examples/encrypted_histogram.py", "300", "512").splitlines()
    assert [line.split()[-1] for line in lines] == ["right"] * 4


def test_the_audit_finds_the_planted_keys(run):
    *weak, summary = run("examples/audit_rsa.py", "50", "256").splitlines()
    assert [int(line.split()[1][:-1]) for line in weak] == [3, 8, 17, 29, 40, 45]
    assert sum("primes of 128 and 128 bits" in line for line in weak) == 4
    assert summary == "44 of 50 keys share no prime"


def test_the_manual(server, monkeypatch):
    monkeypatch.setenv("WARPCALC_SERVER", server.address)
    outcome = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False)
    assert outcome.attempted > 20
    assert outcome.failed == 0

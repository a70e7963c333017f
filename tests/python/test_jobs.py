"""The benchmark of whole jobs, and its check of their answers."""

import dataclasses
import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import warpcalc
from servers import ROOT


def programs():
    return Path(os.environ.get("WARPCALC_BIN", ROOT / "build/bin"))


def test_the_jobs_pass_their_own_checks(environment):
    command = [sys.executable, ROOT / "bench/jobs.py", "--bin", programs()]
    command += ["--device=cpu", "--scale=0.0002", "--samples=3", "--json"]
    command += ["--only", "market_implied", "ordinary_book"]
    output = subprocess.check_output(command, env=environment)
    implied, ordinary = json.loads(output)["results"]
    assert implied["statuses"]["ok"] > 250
    assert ordinary["statuses"] == {"ok": 200}
    assert 0 < ordinary["busy_seconds"]


def test_the_risk_jobs_pass_their_own_checks(environment):
    command = [sys.executable, ROOT / "bench/jobs.py", "--bin", programs()]
    command += ["--device=cpu", "--scale=0.00004", "--samples=3", "--json"]
    command += ["--only", "risk_ladder", "risk_market_ladder", "risk_var"]
    results = json.loads(subprocess.check_output(command, env=environment))["results"]
    assert [row["statuses"] for row in results] == [{"ok": 20}, {"ok": 2}, {"ok": 2}]


def test_the_asians_pass_their_check_and_a_wrong_price_does_not(client, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")
    job_asians = importlib.import_module("job_asians")
    published = job_asians.by_recursion(1, 100, 100, 0.04, 0.01, 0.3, 1)
    assert published == pytest.approx(7.4660216641, abs=1e-6)
    book = job_asians.book(1)
    right = client.simulate(**book)
    assert job_asians.check(book, 1, right) < 1
    with pytest.raises(SystemExit, match="row 0"):
        job_asians.check(book, 1, dataclasses.replace(right, price=right.price + 0.01))


def test_the_big_integer_jobs_pass_their_own_checks(client, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")
    jobs = importlib.import_module("job_numbers")
    for name in ("batch_gcd_100k", "modexp_2048_100k"):
        run, check = jobs.prepare(name, client, 0.00005, 5)
        right = run()
        assert check(right) == 0
        with pytest.raises(SystemExit, match="wrong answers"):
            check(right[::-1] + 1)


def test_a_wrong_total_or_shock_stops_the_benchmark(client, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")
    names = ("job_books", "job_checks", "job_portfolios")
    books, checks, portfolios = map(importlib.import_module, names)
    checker = checks.Checker(programs() / "warpcalc-reference", 3)
    portfolio = portfolios.Portfolio(portfolios.positions_in(books.ordinary_book(6), 6))
    right = portfolio.revalue(client)
    assert checker.check_risk(client, portfolio, right) < 1
    wrong = dataclasses.replace(right, pnl=right.pnl * (1 + 1e-8))
    with pytest.raises(SystemExit, match="pnl of group 0 is not the sum"):
        checker.check_risk(client, portfolio, wrong)
    other = warpcalc.Scenarios.grid(
        portfolios.SPOT_SHOCKS + 0.01, portfolios.VOL_SHOCKS
    )
    monkeypatch.setattr(portfolios.Portfolio, "scenarios", lambda _: other)
    with pytest.raises(SystemExit, match="wrong answers"):
        checker.check_risk(client, portfolio, portfolio.revalue(client))


def test_a_wrong_answer_stops_the_benchmark(client, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")
    books, checks = map(importlib.import_module, ("job_books", "job_checks"))
    checker = checks.Checker(programs() / "warpcalc-reference", 2)
    book = books.ordinary_book(2) | {"rate": books.RATE_CURVE}
    right = client.price(**book, greeks=True)
    assert checker.check(book, right) < 1
    wrong = dataclasses.replace(right, price=right.price + 2e-3, vega=right.vega * 1.03)
    with pytest.raises(SystemExit, match=r"(?s)price is .*vega is"):
        checker.check(book, wrong)
    with pytest.raises(SystemExit, match="row 0 is invalid_spot"):
        checker.check(book, client.price(**book | {"spot": -1}))


def test_the_transfer_jobs_run_beside_their_peers(environment):
    command = [sys.executable, ROOT / "bench/jobs.py", "--bin", programs(), "--unix"]
    command += ["--device=cpu", "--scale=0.0001", "--json"]
    command += ["--only", "scan_1GB_rows", "one_option_1000_calls"]
    results = json.loads(subprocess.check_output(command, env=environment))["results"]
    assert [row["peer"] for row in results] == ["NumPy", "bare grpcio"]
    assert all(row["peer_seconds"] > 0 for row in results)


def test_the_transfer_jobs_refuse_wrong_answers(client, server, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")
    jobs = importlib.import_module("job_transfers")
    spoilers = {
        "european_10M": lambda right: dataclasses.replace(
            right, price=right.price + 1e-9
        ),
        "scan_1GB_rows": lambda right: right * (1 + 1e-15),
    }
    for name in jobs.JOBS:
        job = jobs.prepare(name, client, server.address, 1e-5, 20)
        right = job.run()
        assert job.check(right) <= 1
        with pytest.raises(SystemExit, match="wrong answers"):
            job.check(spoilers.get(name, lambda right: right[::-1])(right))

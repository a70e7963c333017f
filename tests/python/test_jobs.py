"""The benchmark of whole jobs, and its check of their answers."""

import dataclasses
import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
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

"""`warpcalc load`."""

import json


def test_every_workload_is_called_and_checked(warpcalc):
    words = ["--calls", "200", "--seconds", "100", "--size", "5", "--json"]
    report = json.loads(warpcalc.ok("load", *words).out)
    assert (report["ok"], report["wrong"], report["failed"]) == (200, 0, 0)
    for workload in [
        "price",
        "implied-vol",
        "risk",
        "simulate",
        "pi",
        "scan",
        "bigint",
    ]:
        assert report[f"{workload}_ok"] > 0
    assert 0 < report["p50_seconds"] <= report["p99_seconds"] <= report["max_seconds"]


def test_a_rate_bounds_the_calls(warpcalc):
    words = ["--mix", "scan=3,pi", "--rate", "20", "--seconds", "1", "--json"]
    report = json.loads(warpcalc.ok("load", *words).out)
    assert 0 < report["ok"] <= 20
    assert "price_ok" not in report


def test_a_low_rate_is_not_overstated(warpcalc):
    for limit in (["--seconds", "1"], ["--calls", "2"]):
        report = json.loads(warpcalc.ok("load", "--rate", "2", *limit, "--json").out)
        assert report["ok_per_second"] <= 2


def test_an_unfit_plan_names_its_flag(warpcalc):
    unfit = {"--mix": "tau", "--size": "0", "--cancel": "2", "--deadline": "-1"}
    for flag, value in unfit.items():
        warpcalc.refuses("load", flag, value, saying=flag)


def test_connections_that_a_server_retires_fail_no_call(warpcalc, start_server):
    with start_server("--max-connection-seconds", "0.1") as aging:
        words = ["--server", aging.grpc, "--seconds", "2", "--concurrency", "32"]
        report = json.loads(warpcalc.ok("load", *words, "--json").out)
    assert report["ok"] > 0
    assert (report["wrong"], report["failed"]) == (0, 0)

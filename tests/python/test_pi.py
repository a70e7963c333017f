import json
import math
import os
import subprocess

import pytest
import warpcalc
from servers import ROOT

METHODS = pytest.mark.parametrize("method", ["plain", "sobol"])


@METHODS
def test_ranges_add_up_to_the_command_lines_one_run(
    client, server, method, monkeypatch
):
    monkeypatch.setattr("warpcalc._workloads.pi._FEWEST_SAMPLES", 1000)
    before = server.calls("pi")
    run = client.pi(3_000_001, seed=2**64 - 1, first_sample=77, method=method)
    assert server.calls("pi") - before > 10
    program = os.path.join(
        os.environ.get("WARPCALC_BIN", ROOT / "build/bin"), "warpcalc"
    )
    command = [
        program,
        "--server",
        server.address,
        "pi",
        "--json",
        f"--method={method}",
    ]
    command += ["--samples=3000001", f"--seed={run.seed}", "--first-sample=77"]
    expected = json.loads(subprocess.check_output(command))
    for name in ("estimate", "low", "high"):
        assert getattr(run, name) == expected[name]
    assert (run.samples, run.hits) == (int(expected["samples"]), int(expected["hits"]))
    assert run.low < math.pi < run.high
    assert run.stop == "samples"
    assert len(run.replicate_hits) == (32 if method == "sobol" else 0)


def test_a_drawn_seed_repeats_its_run(client):
    run = client.pi(1e5)
    assert client.pi(100_000, seed=run.seed) == run
    assert client.pi(1e5).seed != run.seed


@METHODS
def test_a_target_stops_the_run(client, method):
    run = client.pi(target_error=2e-3, seed=1, method=method)
    assert run.stop == "target_error"
    assert run.high - run.low <= 4e-3
    assert client.pi(5000, target_error=1e-5, method=method).stop == "samples"


@METHODS
def test_a_run_goes_on_from_an_earlier_one(client, method):
    same = {"seed": 3, "first_sample": 5, "method": method}
    short = client.pi(1001, **same)
    assert client.pi(1e6, resume=short) == client.pi(1e6, **same)
    assert client.pi(target_error=1e-3, resume=short) == client.pi(
        target_error=1e-3, **same
    )
    with pytest.raises(warpcalc.InvalidArgument, match="seed"):
        client.pi(1e6, resume=short, seed=4)


def test_a_range_may_end_at_the_last_sample(client):
    assert client.pi(10, first_sample=2**64 - 10).samples == 10


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        ({}, "samples"),
        ({"samples": 0}, "samples"),
        ({"samples": 1.5}, "samples"),
        ({"samples": 11, "first_sample": 2**64 - 10}, "samples"),
        ({"samples": 1, "seed": -1}, "seed"),
        ({"samples": 1, "method": "halton"}, "method"),
        ({"target_error": -1}, "target_error"),
    ],
)
def test_bad_arguments_are_named(client, arguments, field):
    with pytest.raises(warpcalc.InvalidArgument) as caught:
        client.pi(**arguments)
    assert caught.value.field == field


def test_a_hopeless_target_names_the_limit(client):
    with pytest.raises(warpcalc.ResourceExhausted) as caught:
        client.pi(target_error=1e-12)
    error = caught.value
    assert error.field == "work_seconds"
    assert error.needed > error.limit == client.info().limits["work_seconds"]


@pytest.mark.parametrize("replies", [1, 2])
def test_a_broken_stream_of_digits_goes_on_from_the_next(client, proxy, replies):
    """The first reply has 65,536 digits, and the second has the rest."""
    proxy.faults.append((replies, "UNAVAILABLE", "lost", ()))
    done = []
    with warpcalc.Client(proxy.address) as broken:
        text = broken.pi_digits(1e5, progress=lambda count, _: done.append(count))
    assert (proxy.calls, len(text), done[-1]) == (2, 100_002, 100_000)
    assert text == client.pi_digits(100_000)
    assert text.startswith("3.14159")

    proxy.faults.append((replies, "UNAVAILABLE", "lost", ()))
    program = os.path.join(
        os.environ.get("WARPCALC_BIN", ROOT / "build/bin"), "warpcalc"
    )
    command = [program, "--server", proxy.address, "pi", "--digits=1e5"]
    assert subprocess.check_output(command, text=True) == text + "\n"
    assert not proxy.faults


@pytest.mark.parametrize("n", [0, 1.5, 10**10])
def test_a_bad_count_of_digits_is_refused(client, n):
    with pytest.raises(warpcalc.InvalidArgument):
        client.pi_digits(n)

"""Checks and times whole jobs, from a Python client's arrays to its results."""

import argparse
import functools
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import job_asians
import job_books
import job_numbers
import job_portfolios
import job_transfers
import warpcalc
from job_books import PriceArguments
from job_checks import Checker
from job_portfolios import Portfolio
from job_transfers import Job

RUNS = 5
UNDERLYINGS = 5000
ORDINARY_ROWS = 1_000_000
MARKET_POSITIONS = 100_000
ASIANS = 10_000
JOBS = (
    "market_price",
    "market_greeks",
    "market_implied",
    "market_curves",
    "ordinary_book",
    "risk_ladder",
    "risk_market_ladder",
    "risk_var",
    "asians_to_1e-3",
    *job_numbers.JOBS,
    *job_transfers.JOBS,
)
NEEDS_MORE_MEMORY = "pi_digits_1e9"


def arguments_of(job: str, client: warpcalc.Client, scale: float) -> PriceArguments:
    if job == "ordinary_book":
        rows = max(1, round(scale * ORDINARY_ROWS))
        return job_books.ordinary_book(rows) | {"greeks": True}
    book = job_books.market(max(1, round(scale * UNDERLYINGS)))
    if job == "market_implied":
        book["price"] = client.price(**book).price.round(2)
        del book["volatility"]
    elif job != "market_price":
        book["greeks"] = True
    if job == "market_curves":
        book["rate"] = job_books.RATE_CURVE
    return book


def portfolio_of(job: str, scale: float) -> Portfolio:
    if job == "risk_ladder":
        rows = max(1, round(scale * ORDINARY_ROWS))
        return Portfolio(
            job_portfolios.positions_in(job_books.ordinary_book(rows), rows)
        )
    rows = max(1, round(scale * MARKET_POSITIONS))
    market = job_books.market(math.ceil(rows / job_books.CONTRACTS))
    book = job_portfolios.positions_in(market, rows)
    return job_portfolios.under_history(book) if job == "risk_var" else Portfolio(book)


def prepare(
    job: str, client: warpcalc.Client, server: str, scale: float, checker: Checker
) -> Job:
    if job in job_transfers.JOBS:
        return job_transfers.prepare(job, client, server, scale, checker.samples)
    if job == "asians_to_1e-3":
        asians = job_asians.book(max(1, round(scale * ASIANS)))
        return Job(
            functools.partial(client.simulate, **asians),
            functools.partial(job_asians.check, asians, checker.samples),
        )
    if job in job_numbers.JOBS:
        return Job(*job_numbers.prepare(job, client, scale, checker.samples))
    if job.startswith("risk_"):
        portfolio = portfolio_of(job, scale)
        return Job(
            functools.partial(portfolio.revalue, client),
            functools.partial(checker.check_risk, client, portfolio),
        )
    book = arguments_of(job, client, scale)
    method: Any = client.implied_vol if "price" in book else client.price
    return Job(
        functools.partial(method, **book), functools.partial(checker.check, book)
    )


@contextmanager
def private_server(
    program: Path, device: str, memory: str | None, unix: bool
) -> Iterator[tuple[str, str]]:
    """Runs a server with default settings, and gives its gRPC and HTTP addresses."""
    command = [str(program), f"--device={device}"]
    command += ["--http-listen=127.0.0.1:0"]
    command += [f"--device-memory={memory}"] if memory else []
    variables = {k: v for k, v in os.environ.items() if not k.startswith("WARPCALC_")}
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(
            [
                *command,
                f"--listen=unix:{log.name}.sock" if unix else "--listen=127.0.0.1:0",
            ],
            stderr=log,
            env=variables,
        ) as server,
    ):
        try:
            while not (ready := re.search("ready:.*\n", Path(log.name).read_text())):
                if server.poll() is not None:
                    raise SystemExit(Path(log.name).read_text())
                time.sleep(0.05)
            address, http = re.findall(r" (?:grpc|http)=(\S+)", ready[0])
            yield address, http
        finally:
            server.terminate()


def busy_seconds(http: str) -> float:
    """For how long the server's device has had a kernel running."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://{http}/metrics") as page:
        pattern = r"(?m)^warpcalc_device_busy_seconds_total (\S+)"
        return float(re.findall(pattern, page.read().decode())[0])


def seconds_of(run: Callable[[], Any]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def measure(job: Job, http: str | None) -> dict[str, Any]:
    """A peer's runs alternate with the job's."""
    result = job.run()
    worst = job.check(result)
    seconds, busy, beside = [], [], []
    for _ in range(RUNS):
        before = busy_seconds(http) if http else 0
        seconds.append(seconds_of(job.run))
        busy.append(busy_seconds(http) - before if http else 0)
        if job.peer:
            beside.append(seconds_of(job.peer.run))
    return {
        "value": statistics.median(seconds),
        "unit": "s",
        "busy_seconds": statistics.median(busy) if http else None,
        "runs": seconds,
        "peer": job.peer.name if job.peer else None,
        "peer_seconds": statistics.median(beside) if beside else None,
        "worst_error_over_bound": worst,
        "statuses": dict(Counter(getattr(result, "status", ["ok"])).most_common()),
    }


def describe(row: dict[str, Any]) -> str:
    busy = "unknown" if row["busy_seconds"] is None else f"{row['busy_seconds']:.3f} s"
    statuses = ", ".join(f"{count} {name}" for name, count in row["statuses"].items())
    peer = ""
    if row["peer"] is not None:
        ratio = row["value"] / row["peer_seconds"]
        peer = f", {ratio:.2f} times the {row['peer_seconds']:.3f} s of {row['peer']}"
    return (
        f"{row['name']:21} {row['value']:7.3f} s{peer}, device busy {busy}, "
        f"worst error {row['worst_error_over_bound']:.2f} of its bound; {statuses}"
    )


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    built = Path(__file__).resolve().parents[1] / "build/bin"
    add("--bin", type=Path, default=built, help="has warpcalcd and warpcalc-reference")
    add("--device", default="auto", help="what a private warpcalcd computes on")
    add(
        "--device-memory", help=f"its pool; {NEEDS_MORE_MEMORY} needs 60GiB, and --only"
    )
    add("--unix", action="store_true", help="reach it by a Unix socket, and not by TCP")
    add("--server", metavar="HOST:PORT", help="use this server, and start none")
    add("--http", metavar="HOST:PORT", help="its HTTP port, for the device's busy time")
    add("--only", nargs="+", action="extend", choices=JOBS, help="run just these")
    add("--scale", type=float, default=1.0, help="of each book; 0.001 suits a CPU")
    add("--samples", type=int, default=1000, help="answers to check in each job")
    add("--parallel", type=int, help="calls in flight")
    add("--json", action="store_true", help="print JSON")
    flags = parser.parse_args()
    if flags.samples < 1:
        parser.error("--samples must be at least 1")
    for program in ["warpcalc-reference"] + ["warpcalcd"] * (flags.server is None):
        if not (flags.bin / program).is_file():
            parser.error(f"{flags.bin} has no {program}; build it, or give --bin")
    return flags


def main() -> None:
    flags = parse_flags()
    programs = flags.bin.resolve()
    checker = Checker(programs / "warpcalc-reference", flags.samples)
    table = sys.stderr if flags.json else sys.stdout
    results = []
    with (
        nullcontext((flags.server, flags.http))
        if flags.server
        else private_server(
            programs / "warpcalcd", flags.device, flags.device_memory, flags.unix
        ) as (address, http),
        warpcalc.Client(address, parallel=flags.parallel) as client,
    ):
        hardware = client.info().device_name
        print(f"{hardware}; the median of {RUNS} runs", file=table)
        for job in flags.only or [job for job in JOBS if job != NEEDS_MORE_MEMORY]:
            measured = measure(
                prepare(job, client, address, flags.scale, checker), http
            )
            results.append({"name": job} | measured)
            print(describe(results[-1]), file=table, flush=True)
    if flags.json:
        print(json.dumps({"hardware": hardware, "results": results}))


if __name__ == "__main__":
    main()

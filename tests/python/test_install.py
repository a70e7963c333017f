"""The package in fresh environments, away from the checkout and with no compiler."""

import shutil
import subprocess
import sys

import pytest
from servers import ROOT

ALL_WORKLOADS = """
import asyncio, importlib.resources, importlib.util, math, sys
import grpc, numpy as np, warpcalc

assert warpcalc.__file__.startswith(sys.prefix)
assert importlib.resources.files("warpcalc").joinpath("py.typed").is_file()
assert not importlib.util.find_spec("pandas")
client = warpcalc.Client()
call = dict(style="european", type="call", spot=100, strike=100, rate=0, expiry_years=1)
prices = client.price(**call, volatility=np.full(100_000, 0.2)).price
assert np.allclose(prices, 100 * math.erf(0.1 / math.sqrt(2)))
assert np.allclose(client.implied_vol(**call, price=prices[:9]).implied_volatility, 0.2)
held = dict(call, volatility=0.2, quantity=[1, -3], desk=["a", "b"])
risk = client.risk(held, warpcalc.Scenarios.grid([-1, 0]), by="desk")
assert np.allclose(risk.value_at_risk(), [prices[0], 0]) and risk.groups == ["a", "b"]
assert abs(client.pi(1e6, seed=1).estimate - math.pi) < 0.01
assert (client.scan(np.arange(10**6)) == np.arange(10**6).cumsum()).all()
assert asyncio.run(warpcalc.AsyncClient().mul(10**5000, -3)) == -3 * 10**5000
try:
    warpcalc.Client(sys.argv[1]).info()
except warpcalc.Unavailable as error:
    print(grpc.__version__, error)
"""


@pytest.fixture
def copy(tmp_path):
    """The package's sources alone."""
    folder = tmp_path / "copy"
    unwanted = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "client/python", folder / "client/python", True, unwanted)
    shutil.copy(ROOT / "LICENSE", folder)
    return folder


@pytest.fixture
def try_out(tmp_path, copy, environment, refusing):
    del environment["PYTHONPATH"]
    tools = tmp_path / "tools"
    tools.mkdir()
    (tools / "git").symlink_to(shutil.which("git"))
    options = {"cwd": tmp_path, "env": environment | {"PATH": str(tools)}, "text": True}

    def try_out(*packages):
        python = tmp_path / "fresh/bin/python"
        subprocess.check_call(
            [sys.executable, "-m", "venv", "--without-pip", "fresh"], **options
        )
        pip = [
            sys.executable,
            "-m",
            "pip",
            "--python",
            python,
            "install",
            "--no-compile",
        ]
        subprocess.check_call([*pip, *packages], **options)
        shutil.rmtree(copy)
        output = subprocess.check_output(
            [python, "-c", ALL_WORKLOADS, refusing], **options
        )
        assert f"cannot reach {refusing}" in output
        return output

    return try_out


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="the oldest NumPy has no wheel")
def test_a_wheel_with_the_oldest_dependencies(copy, try_out, tmp_path):
    build = [sys.executable, "-m", "pip", "wheel", "--no-deps", copy / "client/python"]
    subprocess.check_call(build, cwd=tmp_path)
    (wheel,) = tmp_path.glob("warpcalc-*-py3-none-any.whl")
    output = try_out(
        wheel, "grpcio==1.70.0", "protobuf==4.25.0", "numpy==1.26.0", "narwhals==2.0.0"
    )
    assert output.startswith("1.70.0 ")


def test_a_git_url_with_the_newest_dependencies(copy, try_out):
    git = [
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=",
        "-c",
        "commit.gpgsign=false",
    ]
    for command in (["init"], ["add", "."], ["commit", "--message=Add the package"]):
        subprocess.check_call([*git, *command], cwd=copy)
    output = try_out(f"git+{copy.as_uri()}#subdirectory=client/python")
    assert not output.startswith("1.70.")

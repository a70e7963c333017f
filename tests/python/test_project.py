"""What the README shows, and the check on includes."""

import doctest
import os
import re
import runpy
import subprocess

import pytest
from servers import ROOT

README = (ROOT / "README.md").read_text()
SHOWN = [
    line
    for block in re.findall(r"```sh\n(.*?)```", README, re.DOTALL)
    for line in block.splitlines()
]
IS_ALLOWED = runpy.run_path(str(ROOT / "scripts/check_includes.py"))["is_allowed"]


def test_ci_runs_the_readmes_first_commands():
    first = [line.split("#")[0].strip() for line in SHOWN if line.startswith("./run")]
    assert first
    assert set(first) <= set((ROOT / ".ci/run").read_text().splitlines())


@pytest.mark.parametrize("command", [line for line in SHOWN if "build/bin/" in line])
def test_the_readmes_commands(command, environment):
    output = subprocess.check_output(
        command.replace("build/bin", os.environ["WARPCALC_BIN"]),
        shell=True,
        cwd=ROOT,
        env=environment,
        text=True,
    )
    promised = command.partition("# ")[2]
    assert promised
    assert promised in " ".join(output.split())


def test_the_readmes_python(server, monkeypatch):
    monkeypatch.setenv("WARPCALC_SERVER", server.address)
    outcome = doctest.testfile(str(ROOT / "README.md"), module_relative=False)
    assert outcome.attempted > 0
    assert outcome.failed == 0


def test_links_in_the_docs_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


@pytest.mark.parametrize(
    ("source", "header", "allowed"),
    [
        ("gpu/pi/job.cc", "gpu/engine/job.h", True),
        ("gpu/pi/job.cc", "gpu/engine/engine.h", False),
        ("gpu/pi/job.cc", "gpu/scan/job.h", False),
        ("gpu/engine/worker.cc", "gpu/pi/job.h", False),
        ("gpu/device/device.h", "prometheus/gauge.h", False),
        ("server/call/call.cc", "grpcpp/grpcpp.h", False),
        ("server/call/call.cc", "server/memory/admission.h", True),
        ("server/memory/memory_guard.cc", "server/call/call.h", False),
        ("server/codecs/pi/pi_codec.cc", "gpu/scan/job.h", False),
        ("server/rpc/grpc_server.cc", "gpu/pi/run.h", False),
        ("server/unlisted/file.cc", "gpu/core/sizes.h", False),
        ("client/cli/text/book/reader.cc", "client/cli/io/input.h", False),
        ("client/cli/main.cc", "gpu/core/sizes.h", False),
    ],
)
def test_includes_run_one_way(source, header, allowed):
    assert IS_ALLOWED(source, header) == allowed

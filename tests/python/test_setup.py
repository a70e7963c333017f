"""What ./run installs and builds on each kind of host, whose tools are stand-ins."""

import re
import shutil
import subprocess

import pytest
from servers import ROOT

PLAIN_TOOLS = ["bash", "cat", "dirname", "grep", "mkdir", "rm", "sed", "sort", "tr"]
V100, T4, H100 = "7.0", "7.5", "9.0"


class Host:
    def __init__(self, folder):
        self._folder, self._bin = folder, folder / "bin"
        for name in ("bin", "scripts"):
            (folder / name).mkdir()
        for name in ("run", "environment.yml", "scripts/setup.sh"):
            shutil.copy(ROOT / name, folder / name)
        for name in PLAIN_TOOLS:
            (self._bin / name).symlink_to(shutil.which(name))
        self.is_a("Linux", "x86_64")

    def has(self, tool, script):
        (self._bin / tool).write_text(f"#!/bin/sh\n{script}\n")
        (self._bin / tool).chmod(0o755)

    def is_a(self, system, machine):
        self.has("uname", f"[ $1 = -m ] && echo {machine} || echo {system} {machine}")

    def has_card(self, driver, card):
        answers = f"*driver_version*) echo {driver};; *compute_cap*) echo {card};;"
        self.has("nvidia-smi", f"case $1 in {answers} esac")

    def has_conda(self):
        self.has(
            "micromamba", 'mkdir -p "$4"; echo "solver for $CONDA_OVERRIDE_CUDA: $*"'
        )

    def has_toolkit(self, release, *architectures):
        listed = "".join(rf"compute_{one}\n" for one in architectures)
        version = f"echo Cuda compilation tools, release {release}, V{release}.88"
        self.has("nvcc", f"[ $1 = --version ] && {version} || printf '{listed}'")
        self.has("dpkg-query", "printf installed")

    def install(self, *flags, **variables):
        """Returns what it said, after `failed: ` if it did."""
        done = subprocess.run(
            [self._folder / "run", "install", *flags],
            env={"PATH": str(self._bin), **variables},
            capture_output=True,
            text=True,
            check=False,
        )
        return "failed: " * (done.returncode != 0) + done.stderr


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


@pytest.mark.parametrize(
    ("card", "variables", "release"),
    [
        (None, {}, "13.0"),
        (("580.65.06", H100), {}, "13.0"),
        (("590.44.01", T4), {}, "13.0"),
        (("575.57.08", H100), {}, "12.9"),
        (("525.60.13", T4), {}, "12.9"),
        (("580.65.06", V100), {}, "12.9"),
        (("580.65.06", V100), {"CUDAARCHS": "90"}, "13.0"),
        (("580.65.06", V100), {"CUDAARCHS": "native"}, "12.9"),
        (None, {"CONDA_OVERRIDE_CUDA": "12.8"}, "12.9"),
        (None, {"CUDAARCHS": "100-real;70-real;120"}, "12.9"),
        (None, {"WARPCALC_CUDA_VERSION": "12"}, "12.9"),
        (("535.54.03", T4), {"WARPCALC_CUDA_VERSION": "13"}, "13.0"),
    ],
)
def test_the_toolkit_suits_the_driver_and_the_card(host, card, variables, release):
    host.has_conda()
    if card:
        host.has_card(*card)
    said = host.install(**variables)
    assert not said.startswith("failed"), said
    assert set(re.findall(r" cuda-[\w-]+=(\S+)", said)) == {release}
    assert f"solver for {release[:2]}:" in said


def test_a_driver_that_is_not_loaded_counts_as_none(host):
    host.has_conda()
    host.has("nvidia-smi", "echo NVIDIA-SMI has failed; exit 9")
    assert "cuda-nvcc=13.0" in host.install()


@pytest.mark.parametrize(
    ("card", "variables", "advice"),
    [
        (("470.256.02", T4), {}, "Install driver 525 or later, or pass --cpu"),
        (("570.86.15", "6.1"), {}, "not sm_61. Pass --cpu"),
        (("580.65.06", V100), {"WARPCALC_CUDA_VERSION": "13"}, "CUDA_VERSION=12"),
        (("580.65.06", H100), {"WARPCALC_CUDA_VERSION": "12.4"}, "expected 12 or 13"),
    ],
)
def test_a_host_that_no_toolkit_suits_is_told_what_to_do(host, card, variables, advice):
    host.has_conda()
    host.has_card(*card)
    said = host.install(**variables)
    assert said.startswith("failed") and advice in said and "solver" not in said
    said = host.install("--cpu", **variables)
    assert "solver" in said and "cuda-" not in said and not said.startswith("failed")


@pytest.mark.parametrize(
    ("card", "toolkit", "expected"),
    [
        (("580.65.06", H100), ("13.0", 75, 90), "^$"),
        (("580.65.06", H100), ("12.4", 70, 90), "^$"),
        (("535.54.03", V100), ("12.4", 70, 90), "^$"),
        (("580.65.06", V100), ("13.0", 75, 90), "^failed.*sm_70.*recent CUDA 12"),
        (("570.86.15", H100), ("13.0", 75, 90), "^failed.*driver.*recent CUDA 12"),
        (("580.65.06", "12.0"), ("12.4", 70, 90), "^failed.*sm_120.*recent CUDA 13"),
    ],
)
def test_the_systems_toolkit_is_checked(host, card, toolkit, expected):
    host.has_card(*card)
    host.has_toolkit(*toolkit)
    assert re.search(expected, host.install())


@pytest.mark.parametrize(
    ("machine", "name"), [("x86_64", "64"), ("aarch64", "aarch64")]
)
def test_the_compilers_suit_the_processor(host, machine, name):
    host.has_conda()
    host.is_a("Linux", machine)
    found = set(re.findall(r"\w+_linux-\w+", host.install()))
    assert found == {f"gxx_linux-{name}", f"sysroot_linux-{name}"}


@pytest.mark.parametrize("kind", [("Darwin", "arm64"), ("Linux", "ppc64le")])
def test_another_platform_is_named(host, kind):
    host.has_conda()
    host.is_a(*kind)
    assert re.search(f"^failed.*not on {' '.join(kind)}", host.install())

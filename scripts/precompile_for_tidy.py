"""Precompiles a build's shared headers with clang, so that clang-tidy parses them once.

    precompile_for_tidy.py BUILD

clang cannot read GCC's HEADER.gch, but it looks for a HEADER.pch first.
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path


def main(build: Path) -> None:
    resources = subprocess.check_output(["clang", "-print-resource-dir"], text=True)
    # Run under GCC's name, these make clang find the same system headers as clang-tidy.
    like_tidy = ["-no-canonical-prefixes", "-resource-dir", resources.strip()]
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if entry["file"].endswith("cmake_pch.hxx.cxx"):
            header = entry["file"].removesuffix(".cxx")
            command = shlex.split(entry["command"].partition(" -include ")[0])
            command += [*like_tidy, "-w", "-fpch-instantiate-templates"]
            command += [header, "-o", f"{header}.pch"]
            subprocess.run(command, executable="clang", check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

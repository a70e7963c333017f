"""check_includes.py FILE...: holds includes to the direction of docs/architecture.md."""

import re
import sys
from pathlib import Path

PROJECT = ("bench/", "client/", "gpu/", "server/", "tests/", "tls/")
WIRE = ("grpc", "google/protobuf/", "prometheus/", "warpcalc/")

# What a folder may include besides itself; the first match counts.
ALLOWED: dict[str, tuple[str, ...]] = {
    "gpu/core/": (),
    "gpu/device/": ("gpu/core/",),
    "gpu/engine/": ("gpu/core/", "gpu/device/"),
    "gpu/no_cuda.cc": ("gpu/",),
    "gpu/": ("gpu/core/", "gpu/engine/job.h"),
    "server/codecs/": (
        "gpu/",
        "server/codec.h",
        "server/limits.h",
        "google/protobuf/",
        "warpcalc/v1/",
    ),
    "server/call.": ("gpu/core/", "gpu/engine/", "server/"),
    "server/": ("gpu/", "server/", "tls/", *WIRE),
    "client/cpp/": ("tls/", *WIRE),
    "client/load/": ("warpcalc/",),
    "client/cli/": ("client/load/", "warpcalc/"),
    "examples/": ("warpcalc/",),
}


def is_allowed(source: str, header: str) -> bool:
    own = "/".join(source.split("/")[:2]) + "/"
    if not header.startswith(PROJECT + WIRE) or header.startswith(own):
        return True
    for folder, allowed in ALLOWED.items():
        if source.startswith(folder):
            return header.startswith(allowed)
    return True


if __name__ == "__main__":
    faults = [
        f"{source} may not include {header}"
        for source in sys.argv[1:]
        for header in re.findall(r'#include ["<](.*)[">]', Path(source).read_text())
        if not is_allowed(source, header)
    ]
    sys.exit("\n".join(faults) or None)

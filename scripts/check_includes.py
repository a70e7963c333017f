"""check_includes.py FILE...: holds includes to the direction of docs/architecture.md."""

import re
import sys
from pathlib import Path

PROJECT = ("bench/", "client/", "gpu/", "server/", "tests/", "transport/")
PROTOBUF = ("google/protobuf/", "warpcalc/v1/")
WIRE = ("grpc", "google/protobuf/", "prometheus/", "warpcalc/")

ENGINE = ("gpu/core/", "gpu/device/", "gpu/engine/")
CALL = (*ENGINE, "server/config/", "server/memory/", "server/call/")
CODEC = (*CALL, *PROTOBUF, "server/codecs/common/")
OBSERVE = (*CALL, "server/net/", "server/observe/", "prometheus/")
RPC = (*CODEC, *OBSERVE, "server/codecs/workloads.h", "server/access/", "server/rpc/")

# What a folder may include besides itself; the first match counts.
ALLOWED: dict[str, tuple[str, ...]] = {
    "gpu/core/": (),
    "gpu/device/": ("gpu/core/",),
    "gpu/engine/": ENGINE,
    "gpu/no_cuda.cc": ("gpu/",),
    **{
        f"gpu/{name}/": ("gpu/core/", "gpu/engine/job.h")
        for name in ("bigint", "pi", "pricing", "scan")
    },
    "gpu/pi_digits/": ("gpu/core/", "gpu/engine/job.h", "gpu/bigint/"),
    "transport/": (),
    "server/config/": ("gpu/core/", "transport/"),
    "server/net/": ("gpu/core/", "server/config/"),
    "server/memory/": ENGINE,
    "server/call/": CALL,
    "server/codecs/common/": CODEC,
    "server/codecs/workloads.h": CODEC,
    **{
        f"server/codecs/{name}/": (*CODEC, "server/codecs/workloads.h", f"gpu/{name}/")
        for name in ("bigint", "pi", "pricing", "scan")
    },
    "server/codecs/pi_digits/": (
        *CODEC,
        *("server/codecs/workloads.h", "gpu/pi_digits/", "gpu/bigint/kernels.h"),
    ),
    "server/observe/": OBSERVE,
    "server/access/": (
        "gpu/core/",
        "server/config/",
        "server/observe/log.h",
        "transport/",
    ),
    "server/rpc/": (*RPC, "grpc"),
    "server/app/": RPC,
    "client/cpp/": ("transport/", *WIRE),
    "client/load/": ("warpcalc/",),
    "client/cli/text/": ("warpcalc/scenarios.h",),
    "client/cli/process/": ("client/cli/text/", "warpcalc/"),
    "client/cli/args/": ("client/cli/text/", "warpcalc/"),
    "client/cli/io/": ("client/cli/process/", "client/cli/text/", "warpcalc/"),
    "client/cli/commands/": (
        *(f"client/cli/{name}/" for name in ("args", "io", "text")),
        *(
            f"client/cpp/{name}.h"
            for name in ("contracts", "failure", "in_flight", "tables")
        ),
        *("client/load/", "google/protobuf/", "warpcalc/"),
    ),
    "client/cli/": ("warpcalc/",),
    "examples/": ("warpcalc/",),
    "bench/": PROJECT + WIRE,
    "tests/": PROJECT + WIRE,
}


def is_allowed(source: str, header: str) -> bool:
    """A folder that is not in the table may include nothing of the project."""
    if not header.startswith(PROJECT + WIRE):
        return True
    for folder, allowed in ALLOWED.items():
        if source.startswith(folder):
            return header.startswith((folder, *allowed))
    return False


if __name__ == "__main__":
    faults = [
        f"{source} may not include {header}"
        for source in sys.argv[1:]
        for header in re.findall(r'#include ["<](.*)[">]', Path(source).read_text())
        if not is_allowed(source, header)
    ]
    sys.exit("\n".join(faults) or None)

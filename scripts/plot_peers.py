"""Draws docs/peers.png from the output of `warpcalc-bench --json`.

Usage: plot_peers.py RESULTS.json CHART.png (needs matplotlib)
"""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure

# Benchmark, label, and the peer's rate on an H200: 1 where the result is already a ratio.
KERNELS = [
    ("price_crr_american", "American tree / fastvol", 0.44e6),
    ("modexp_1024", "1,024-bit powers / CGBN", 2.49e6),
    ("modexp_2048", "2,048-bit powers / CGBN", 337e3),
    ("modexp_4096", "4,096-bit powers / CGBN", 44.8e3),
    ("mul_2048", "2,048-bit products / CGBN", 1.36e9),
    ("pi_plain_vs_curand", "Pi / cuRAND", 1),
    ("scan_f32_vs_cub", "Float scan / CUB", 1),
    ("scan_f64_vs_cub", "Compensated double scan / CUB", 1),
    ("scan_i64_vs_cub", "Integer scan / CUB", 1),
]


def plot(source: Path, target: Path) -> None:
    report = json.loads(source.read_text())
    value = {result["name"]: result["value"] for result in report["results"]}
    kernels = {label: value[name] / peer for name, label, peer in KERNELS}
    calls = {
        "Scan stream / bare echo": value["scan_stream_vs_echo"],
        "One small call / bare echo": 1 / value["small_call_latency_vs_echo"],
        "Small calls, 64 callers / bare echo": value["small_call_rate_vs_echo"],
    }
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for group, ratios in {"kernel time": kernels, "end to end": calls}.items():
        bars = axes.barh(
            list(ratios), [x - 1 for x in ratios.values()], left=1, label=group
        )
        labels = [f"{x:.2f}x" if x < 10 else f"{x:.0f}x" for x in ratios.values()]
        axes.bar_label(bars, labels, padding=3)
    axes.set_xscale("log")
    axes.set_xlim(0.3, 50)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    figure.suptitle(f"Speed as a multiple of the peer's, {report['hardware']}")
    axes.legend(loc="lower right")
    figure.savefig(target, dpi=110)


if __name__ == "__main__":
    plot(Path(sys.argv[1]), Path(sys.argv[2]))

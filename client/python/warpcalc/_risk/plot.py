"""Pictures of one group's profit and loss."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._arrays.frames import Array
from .shocks import Shocks

_MOST_BARS = 40
_MOST_TICKS = 11
_AXIS = "profit and loss"
_LOSS, _GAIN = "#b2182b", "#2166ac"


def draw(
    axes: Any, title: str, pnl: Array, shocks: Shocks, marks: Mapping[str, float]
) -> Any:
    """Callers' names are drawn as they are, though matplotlib reads $ as mathematics."""
    if axes is None:
        axes = _new_axes()
    if shocks.grid is not None and min(map(len, shocks.grid)) > 1:
        _heat_map(axes, pnl, *shocks.grid)
    elif len(pnl) <= _MOST_BARS:
        _bars(axes, pnl, shocks.names)
    else:
        _histogram(axes, pnl, marks)
    axes.set_title(title, parse_math=False)
    return axes


def _new_axes() -> Any:
    try:
        from matplotlib import pyplot
    except ImportError:
        raise ImportError("plot needs matplotlib: pip install matplotlib") from None
    return pyplot.subplots(layout="constrained")[1]


def _heat_map(axes: Any, pnl: Array, spots: Array, vols: Array) -> None:
    reach = np.abs(np.nan_to_num(pnl)).max() or 1
    cells = pnl.reshape(len(spots), len(vols)).T
    image = axes.imshow(
        cells, cmap="RdBu", vmin=-reach, vmax=reach, origin="lower", aspect="auto"
    )
    axes.set_facecolor("0.6")  # shows where a result is missing
    axes.figure.colorbar(image, ax=axes, label=_AXIS)
    for axis, shocks in ((axes.xaxis, spots), (axes.yaxis, vols)):
        ticks = range(0, len(shocks), -(-len(shocks) // _MOST_TICKS))
        axis.set_ticks(ticks, [f"{round(100 * shocks[i], 10) + 0:+g}" for i in ticks])
    axes.set(xlabel="spot, %", ylabel="volatility, points")


def _bars(axes: Any, pnl: Array, names: Array) -> None:
    places = range(len(pnl))
    axes.barh(places, pnl, color=np.where(pnl < 0, _LOSS, _GAIN))
    axes.set_yticks(places, list(map(str, names)), parse_math=False)
    axes.set(xlabel=_AXIS, ylabel="scenario", ylim=(len(pnl) - 0.5, -0.5))


def _histogram(axes: Any, pnl: Array, marks: Mapping[str, float]) -> None:
    axes.hist(pnl[~np.isnan(pnl)], bins=50, color=_GAIN)
    axes.set(xlabel=_AXIS, ylabel="scenarios")
    axes.locator_params(axis="x", nbins=6)  # sums of money are wide
    if not np.isnan(pnl).any():
        for (label, place), style in zip(marks.items(), ("-", "--"), strict=True):
            axes.axvline(place, color=_LOSS, linestyle=style, label=label)
        axes.legend()

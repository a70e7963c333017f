"""Prices by simulation, each with its standard error."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays.columns import whole_number
from .._arrays.frames import Array
from .._arrays.kinds import Words
from .._contracts.contracts import Contracts
from .._errors import invalid
from .._options.models import MODELS
from .._rpc.operation import Operation
from .._rpc.schema import message
from .rows import Codes, Floats, RowResults, fill, words_of

_GREEKS = tuple(
    name
    for greek in ("delta", "gamma", "theta", "vega", "rho")
    for name in (greek, f"{greek}_standard_error")
)
_USUAL_PATHS = 1 << 18
_UNITS_IN_ROW = 100  # so that progress moves during one long row


@dataclass(frozen=True, kw_only=True, eq=False)
class SimulatedPrices(RowResults):
    """Prices, and the Greeks if they were asked for, each with its standard error.

    A row has NaN unless its status is "ok" or "target_not_met". `paths` is what each
    took, or 0 for a formula. `bias`, under Heston's model, is the most that the length
    of the steps is likely to have moved the price.
    """

    _VALUES = ("price", "standard_error", *_GREEKS, "bias")

    price: Floats
    standard_error: Floats
    delta: Floats | None = None
    delta_standard_error: Floats | None = None
    gamma: Floats | None = None
    gamma_standard_error: Floats | None = None
    theta: Floats | None = None
    theta_standard_error: Floats | None = None
    vega: Floats | None = None
    vega_standard_error: Floats | None = None
    rho: Floats | None = None
    rho_standard_error: Floats | None = None
    bias: Floats | None = None
    paths: NDArray[np.int64]
    _method: Codes = field(repr=False)

    @cached_property
    def method(self) -> Any:
        """What priced each row: "simulation", "closed_form" or "fourier"."""
        return words_of(self._method, "PricingMethod").spelled()

    def _columns(self) -> dict[str, Array | Words]:
        columns = super()._columns()
        status = columns.pop("status")
        method = words_of(self._method.reshape(-1), "PricingMethod")
        paths = np.reshape(self.paths, -1)
        return columns | {"method": method, "paths": paths, "status": status}


def simulate_contracts(
    operation: Operation,
    contracts: Contracts,
    *,
    paths: int | None,
    target_error: float | None,
    seed: int,
    greeks: bool,
    always_simulate: bool,
) -> SimulatedPrices:
    model = contracts.options.model
    if model not in ("black-scholes", "heston"):
        raise invalid("model", repr(model), "one of black-scholes, heston")
    if paths is not None:
        paths = whole_number("paths", paths, 1, 2**64 - 1)
    likely_paths = paths or _USUAL_PATHS
    if target_error is not None:
        if not (isinstance(target_error, Real) and 0 < float(target_error) < math.inf):
            raise invalid("target_error", repr(target_error), "a number above 0")
        target_error = float(target_error)
        likely_paths = min(likely_paths, _USUAL_PATHS)
    batch = {
        "options": {"model": MODELS[model], "greeks": bool(greeks)},
        "paths": paths,
        "target_error": target_error,
        "seed": whole_number("seed", seed, 0, 2**64 - 1),
        "always_simulate": bool(always_simulate),
    }
    shape = contracts.shape
    names = ["price", "standard_error", *_GREEKS * bool(greeks)]
    names += ["bias"] * (model == "heston")
    values = {name: np.empty(shape) for name in names}
    codes = {name: np.empty(shape, np.uint8) for name in ("status", "method")}
    taken = np.empty(shape, np.uint64)
    steps = contracts.steps_in_path() * float(likely_paths)
    operation.meter.begin(contracts.rows * _UNITS_IN_ROW, "% of an option")
    fill(
        operation,
        message("SimulateStreamRequest", batch=batch),
        contracts,
        {**values, **codes, "paths": taken},
        steps=steps,
        units_in_row=_UNITS_IN_ROW,
    )
    return SimulatedPrices(
        **{name: array[()] for name, array in values.items()},
        paths=taken.view(np.int64)[()],
        _status=codes["status"],
        _method=codes["method"],
        _like=contracts.options.like,
    )

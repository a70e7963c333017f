"""Option pricing, simulation, risk, pi, prefix scans and big integers on a warpcalcd server.

`Client` blocks, and `AsyncClient` has the same methods for asyncio.
"""

from ._client import AsyncClient, Client
from ._errors import (
    DeadlineExceeded,
    Error,
    InvalidArgument,
    OutOfRange,
    ResourceExhausted,
    RowError,
    Unauthenticated,
    Unavailable,
)
from ._options.curve import Curve
from ._risk.results import Risk
from ._risk.scenarios import Scenarios
from ._rpc.fleet import Usage
from ._workloads.bigint import Integers
from ._workloads.info import Info
from ._workloads.pi import PiEstimate
from ._workloads.pricing import ImpliedVols, Prices
from ._workloads.scan import ScanState
from ._workloads.simulation import SimulatedPrices

__version__ = "0.2.0"

__all__ = [
    "AsyncClient",
    "Client",
    "Curve",
    "DeadlineExceeded",
    "Error",
    "ImpliedVols",
    "Info",
    "Integers",
    "InvalidArgument",
    "OutOfRange",
    "PiEstimate",
    "Prices",
    "ResourceExhausted",
    "Risk",
    "RowError",
    "ScanState",
    "Scenarios",
    "SimulatedPrices",
    "Unauthenticated",
    "Unavailable",
    "Usage",
]

"""Prefix scans."""

from typing import Any, Literal, TypeAlias, Unpack, cast, overload

from numpy.typing import ArrayLike, NDArray

from .._rpc.progress import Progress
from .._workloads.scan import ScanKeywords, ScanState, scan_any
from .base import BaseClient
from .frame_types import Labelled

ScanOp: TypeAlias = Literal[
    "sum", "min", "max", "product", "and", "or", "xor", "logsumexp", "linear"
]


class ScanMethods(BaseClient):
    @overload
    def scan(
        self, items: Labelled, op: ScanOp = "sum", **keywords: Unpack[ScanKeywords]
    ) -> Labelled: ...
    @overload
    def scan(
        self, items: ArrayLike, op: ScanOp = "sum", **keywords: Unpack[ScanKeywords]
    ) -> NDArray[Any]: ...
    def scan(
        self,
        items: Any,
        op: ScanOp = "sum",
        *,
        axis: int | None = None,
        exclusive: bool = False,
        reverse: bool = False,
        initial: float | None = None,
        widen: bool = False,
        wrap: bool = False,
        skipna: bool = False,
        coefficients: ArrayLike | None = None,
        by: Any = None,
        row_length: int | None = None,
        boundaries: ArrayLike | None = None,
        state: ScanState | None = None,
        timeout: float | None = None,
        progress: Progress = False,
    ) -> Any:
        """Running totals, with the shape, the kind and any labels of `items`.

        A null is skipped, and stays null.

        Args:
            items: Integers or floats. Booleans and short integers become 64-bit.
            op: "linear" is x[i] = coefficients[i] * x[i-1] + items[i].
            axis: Required for an array with several. For a frame, 0 by default.
            exclusive: Each result leaves its own item out.
            reverse: From the last item to the first.
            initial: The value that each line or segment starts from.
            widen: 64-bit results for 32-bit items.
            wrap: Integers wrap, where otherwise OutOfRange is raised.
            skipna: NaN is skipped too, where otherwise it propagates.
            coefficients: For "linear"; they broadcast to the items.
            by: Scan each group alone, in any order of rows. A key for each item, a list
                of such Series, or labels of a frame's columns, which the result omits.
            row_length: Scan so many items at a time afresh, in a 1-D array.
            boundaries: Or cut it into segments before these indices, as numpy.split.
            state: Go on after the earlier scans that were given this state.
        """
        with self._operation(timeout, progress) as operation:
            return scan_any(operation, items, op, cast(ScanKeywords, locals()))

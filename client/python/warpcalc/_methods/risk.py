"""Portfolio risk."""

import warnings
from typing import Any, Unpack

from numpy.typing import ArrayLike

from .._risk.groups import doubtful_groups
from .._risk.matching import mismatches
from .._risk.positions import Positions
from .._risk.results import Risk
from .._risk.scenarios import shocks_of
from .._workloads.risk import revalue
from .base import BaseClient
from .pricing import OptionKeywords


class RiskKeywords(OptionKeywords, total=False):
    volatility: ArrayLike | None
    quantity: ArrayLike | None
    multiplier: ArrayLike | None
    underlying: ArrayLike | None


class RiskMethods(BaseClient):
    def risk(
        self,
        positions: Any,
        scenarios: Any = None,
        by: Any = None,
        *,
        greeks: bool = True,
        each: bool = False,
        **keywords: Unpack[RiskKeywords],
    ) -> Risk:
        """Revalues positions in full under each scenario, and adds them up by group.

        A position that cannot be valued makes its group's sums NaN, with a status that
        names its row. An underlying that the scenarios name, but no position has, gets
        a warning.

        Args:
            positions: A frame, or a mapping of columns, with what `price` reads and the
                three columns below. The type "stock" is a holding of the underlying,
                which needs only a spot.
            scenarios: A `Scenarios`, or a table as `Scenarios` reads it. Without any,
                only today's values and Greeks are found.
            by: The label of a column, a list of labels, or a key for each position.
                Without it there is one group, named "total".
            greeks: Whether to add up the Greeks too.
            each: Whether to return each position's own results too, in `Risk.positions`.
            **keywords: `timeout` and `progress`, and columns that add to those of
                `positions` or override them: `price`'s, from `style` to `scale`, and the
                three below. The keys of `dividends` are the underlyings, unless there
                is a `schedule`.
            quantity: Contracts held, negative if short.
            multiplier: Units of the underlying in a contract; 1 by default. One number
                for all positions applies to the options only.
            underlying: The name that scenarios know it by. By default, the root of the
                position's symbol.
        """
        given: dict[str, Any] = dict.fromkeys(RiskKeywords.__annotations__)
        if unknown := keywords.keys() - given.keys():
            raise TypeError(
                f"risk() got an unexpected keyword argument {min(unknown)!r}"
            )
        given |= keywords
        timeout, progress = given.pop("timeout"), given.pop("progress") or False
        with self._operation(timeout, progress) as operation:
            shocks = shocks_of(scenarios)
            book = Positions(positions, given, by, bool(shocks.underlyings))
            for text in mismatches(shocks, book) + doubtful_groups(book.groups):
                warnings.warn(text, stacklevel=2)
            return revalue(operation, book, shocks, bool(greeks), bool(each))

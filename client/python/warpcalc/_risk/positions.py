"""A book of positions: the caller's frame or columns, checked."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._arrays.frames import is_frame, levels_of
from .._arrays.kinds import Words
from .._chains.names import column_of
from .._chains.reader import columns_in, first_labelled, of_one_side, to_read
from .._errors import invalid
from .._options.book import OptionBook
from .._options.inputs import WORDS
from .groups import groups_of, keys_of
from .reader import HOLDING, PositionReader


class Positions:
    """Columns that broadcast to one row for each position."""

    def __init__(
        self, source: Any, given: Mapping[str, Any], by: Any, with_underlyings: bool
    ) -> None:
        """`given` has every argument, with None for those that were left out."""
        frame = source if is_frame(source) else None
        if frame is not None:
            columns, others = columns_in(frame, "underlying", "symbol"), {}
            labelled = columns + [column_of(*level) for level in levels_of(frame)]
        elif isinstance(source, Mapping):
            labelled = [column_of(*item) for item in source.items()]
            columns = [one for one in labelled if one.label not in given]
            others = {str(one.label): one.values for one in columns}
            given = {k: source.get(k) if v is None else v for k, v in given.items()}
        else:
            expected = "a frame of pandas, polars or Arrow, or a mapping of columns"
            raise invalid("positions", type(source).__name__, expected)
        ignore = () if given["ignore"] is None else given["ignore"]
        reader = PositionReader(of_one_side(to_read(columns, ignore)), given)

        keys = keys_of(by, labelled, lambda: reader.underlyings[0])
        reader.passes_over(list(keys))
        series = {f"by[{name!r}]": values for name, values in keys.items()}
        like = first_labelled({**given, **others, **series}, frame)
        self.groups = groups_of(keys)
        self.quantity = reader.quantities()
        self.multiplier = reader.multipliers()
        self.underlyings, self.from_symbols = Words(np.zeros((), np.int32), [""]), False
        if with_underlyings:
            self.underlyings, self.from_symbols = reader.underlyings

        beside = {
            "quantity": self.quantity,
            "multiplier": self.multiplier,
            "underlying": self.underlyings.codes,
            "by": self.groups.places,
        }
        found = reader.arguments()
        if frame is None:
            self.options = OptionBook(found, like, None, beside)
        else:
            self.options = OptionBook(found, frame, len(frame), beside)
        if len(self.options.shape) > 1:
            got = f"columns of shape {self.options.shape}"
            raise invalid("positions", got, "a value for each position")
        if reader.held.any():
            european = WORDS["style"]["european"]
            self.options.overwrite(reader.held, {**HOLDING, "style": european})

"""A book of contracts: the caller's frame or columns, checked, and their requests."""

from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from .._arrays.columns import column, shared_shape
from .._arrays.frames import Array, is_frame
from .._chains.reader import columns_in, first_labelled, of_one_side, to_read
from .._errors import invalid
from .._options.book import OptionBook
from .._options.inputs import ARGUMENTS, ASIANS, CONTRACT_INPUTS, Kind
from .._options.models import inputs_of_model
from .._options.times import Clock
from .._rpc import wire
from .._rpc.schema import Message, numbers
from .baskets import Baskets
from .cells import Cells, is_column
from .dates import REFUSED, Dates
from .reader import PER_ASSET, PRODUCTS, ContractReader, labelled_assets

_MOST_TABLE_BYTES = 1 << 20  # of dates and baskets in a request
_MOST_FIXINGS = 2**28 - 1
_HESTON_STEPS = 128  # a year of them, in units of Black-Scholes steps
_TERMS = [one for one in CONTRACT_INPUTS if one.kind is Kind.NUMBER]
_MAY_BE_LISTS = (*PER_ASSET, "dates", "weights", "correlation")


class Contracts:
    """Checked columns that broadcast together."""

    def __init__(self, frame: Any, arguments: Mapping[str, Any]) -> None:
        """`arguments` are the method's, with None for those that were left out."""
        names = (*ARGUMENTS, *(one.name for one in CONTRACT_INPUTS))
        given = inputs_of_model({k: arguments[k] for k in names if k in arguments})
        if frame is not None and not is_frame(frame):
            expected = "a frame of pandas, polars or Arrow, or keyword arguments"
            raise invalid("book", type(frame).__name__, expected)
        if frame is None:
            given |= labelled_assets(given)
        # The labels of a matrix, or of an index of dates, are not those of the rows.
        of_rows = {
            k: v for k, v in given.items() if k not in _MAY_BE_LISTS or is_column(v)
        }
        like = first_labelled(of_rows, frame)
        columns = (
            [] if frame is None else to_read(columns_in(frame), arguments["ignore"])
        )
        reader = ContractReader(of_one_side(columns), given)

        dates = Dates(reader.cells("dates"))
        lists = {name: reader.assets(name) for name in ("weights", "correlation")}
        self._columns = _columns_of(reader, dates, lists)
        found = reader.options(from_frame=frame is not None)
        lists |= _scaled(reader.lists, given["scale"])
        lists.setdefault("dividend_yield", Cells([(0.0,)], np.zeros((), np.intp)))
        self._baskets = Baskets(reader.product, reader.several, lists)

        clock = Clock(found["as_of"], found["expiry_time"], found["date_order"])
        self._dates, self._date_sizes = dates.table(clock), dates.sizes

        tables = {"the assets": self._baskets.places, "the dates": self._dates.places}
        terms = np.broadcast_to(0, shared_shape(self._columns | tables))
        beside = {"the products and their terms": terms}
        if frame is None:
            self.options = OptionBook(found, like, None, beside)
        else:
            self.options = OptionBook(found, frame, len(frame), beside)
        self.shape, self.rows = self.options.shape, self.options.rows
        self.row_bytes = self.options.row_bytes + 8 * len(self._columns)

    def steps_in_path(self) -> Array:
        """An estimate for each row, in flat order."""
        least = _HESTON_STEPS if self.options.model == "heston" else 1
        assets = np.maximum(self._baskets.sizes.take(self._baskets.places), 1)
        steps = np.maximum(self._date_sizes, least) * assets
        return np.broadcast_to(steps, self.shape).reshape(-1)

    def requests(self, head: Message, rows: range) -> Iterator[tuple[range, bytes]]:
        for sent, columns in self.options.chunks(rows, "batch.options"):
            tables = self._tables(sent)
            size = sum(array.nbytes for array in tables.values())
            if size > _MOST_TABLE_BYTES and len(sent) > 1:
                for half in (sent[: len(sent) // 2], sent[len(sent) // 2 :]):
                    yield from self.requests(head, half)
                continue
            for name, array in self._columns.items():
                values = column(array, self.shape, sent)
                is_real = values.dtype.kind == "f"
                tables[name] = (
                    values if is_real else wire.varints(values.astype(np.intp))
                )
            for name, values in tables.items():
                columns[f"batch.{name}"] = np.ascontiguousarray(values)
            yield sent, wire.encode(head, columns)

    def _tables(self, rows: range) -> dict[str, Array]:
        """The baskets and the lists of dates that these rows use, each once."""
        baskets = self._baskets.used_by(self.shape, rows)
        tables = {f"baskets.{name}": values for name, values in baskets.items()}
        years, _, sizes, places = self._dates.used_by(self.shape, rows).encode()
        if len(years) > 0:
            lists = {"years": years, "sizes": sizes, "list": places}
            tables |= {f"date_lists.{name}": values for name, values in lists.items()}
        return tables


def _columns_of(
    reader: ContractReader, dates: Dates, lists: Mapping[str, Cells]
) -> dict[str, Array]:
    """The request's own columns. A value that a row needs and lacks gets it a status."""
    kinds = reader.codes("barrier_kind", numbers("BarrierKind"))
    terms = {one.name: reader.term(one.name) for one in _TERMS}
    words = {"product": reader.product, "style": reader.bermudan, "barrier_kind": kinds}
    shared_shape({**words, **terms, "dates": dates.counts})
    reader.check_unnamed_are_vanillas(
        {"barrier_kind": kinds != 0, "dates": (dates.sizes > 0) & ~reader.bermudan}
        | {name: np.abs(values) > 0 for name, values in terms.items()}
        | {name: np.abs(cells.firsts()) > 0 for name, cells in lists.items()}
    )
    for one in _TERMS:
        values = terms[one.name].astype("<f8")
        unused = ~reader.is_among(one.products) | (one.optional & np.isnan(values))
        terms[one.name] = np.where(unused, 0.0, values)
    past = terms["past_fixings"]
    is_count = (past >= 0) & (past <= _MOST_FIXINGS) & (past == np.floor(past))
    is_spread = reader.is_among(["spread"])
    lacks_dates = reader.is_among(ASIANS) & ~dates.given
    return terms | {
        "product": np.where(is_spread, PRODUCTS["basket"], reader.product),
        "bermudan": np.asarray(reader.bermudan),
        "dates": np.where(lacks_dates, REFUSED, dates.counts),
        "barrier_kind": kinds,
        "past_fixings": np.where(is_count, past, 0).astype(np.intp),
        "running_average": np.where(is_count, terms["running_average"], np.nan),
    }


def _scaled(lists: Mapping[str, Cells], scale: Any) -> dict[str, Cells]:
    """OptionBook checks `scale`, and applies it to the rows that have one asset."""
    scaled = dict(lists)
    for name in lists.keys() & (scale.keys() if isinstance(scale, Mapping) else set()):
        if not isinstance(scale[name], Real):
            raise invalid("scale", f"{scale[name]!r:.40}", "a positive number")
        items = lists[name].items().astype(float)
        scaled[name] = lists[name].with_items(items * scale[name])
    return scaled

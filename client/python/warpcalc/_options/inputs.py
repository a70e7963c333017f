"""The table of the columns that describe an option.

The methods, the reader of frames and the requests all go by it. So a new column of
numbers needs only an entry here and an argument in the methods that take it.
"""

import math
from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from .._rpc.schema import numbers


class Kind(Enum):
    WORD = auto()
    NUMBER = auto()
    RATIO = auto()  # a number that a frame may give in percent
    OTHER = auto()  # dates, dividends and keys, from which other fields are made


class Unit(NamedTuple):
    """A vendor's unit, which a column is in if its median lies from `least` to `most`.

    The median of a column that is not a ratio is taken as a share of the spot.
    """

    name: str
    factor: float | str  # what `scale` should then be
    least: float
    most: float = math.inf
    # The frame must have one of these columns. If there are none, the column must have a
    # vendor's label, and not the input's own name.
    marks: str = ""


class Input(NamedTuple):
    """An argument. Unless its kind is OTHER, it goes in the request's field of that name."""

    name: str
    kind: Kind
    # Its labels in a frame, in lower case without punctuation or units. Those before a bar
    # beat those after it. tests/cases/names.json holds the command line to the same.
    aliases: str
    words: Mapping[str, int] = {}  # the enum's value for each spelling of a WORD
    units: tuple[Unit, ...] = ()
    optional: bool = False  # if it is missing, the server's default applies
    per_side: bool = False  # a call and a put at one strike differ in it
    models: tuple[str, ...] = ()  # under which it is read; all if there are none
    products: tuple[str, ...] = ()  # that use it, if only some do
    curves: str = ""  # the request's field for it when it is given as curves
    keys: str = ""  # the input that has each row's key when it is a mapping


def _spellings(enum: str, **others: str) -> dict[str, int]:
    own = numbers(enum)
    return own | {word: own[k] for k, words in others.items() for word in words.split()}


ASIANS = ("asian_arithmetic", "asian_geometric")
ON_SEVERAL_ASSETS = ("basket", "spread", "worst_of", "best_of")

_HESTON = ("heston",)
_THOUSANDTHS = "cpflag bestoffer symbol contractsymbol"
_COINS = "markprice markiv instrument instrumentname indexprice"

INPUTS = (
    Input(
        "style",
        Kind.WORD,
        "style | exercisestyle optionstyle exercisetype | exercise",
        words=_spellings("OptionStyle", american="a am amer", european="e eu eur euro"),
    ),
    Input(
        "type",
        Kind.WORD,
        """type | optiontype optiontyp callput putcall cp pc cpflag callorput
        | right kind side""",
        words=_spellings("OptionType", call="c calls ce", put="p puts pe"),
    ),
    Input(
        "spot",
        Kind.NUMBER,
        """spot | s s0 spotprice stockprice underlyingprice underlyingvalue
        underlyinglast underlyinglastprice | underlying stock""",
    ),
    Input(
        "strike",
        Kind.NUMBER,
        "strike | k strikeprice strikepr exerciseprice | x",
        units=(
            Unit("thousandths", 0.001, least=100),
            Unit("thousandths", 0.001, least=100, marks=_THOUSANDTHS),
        ),
    ),
    Input(
        "rate",
        Kind.RATIO,
        "rate | r rf riskfree riskfreerate riskfreeinterestrate interestrate | interest",
        units=(Unit("percent", 0.01, least=1),),
        curves="rate_curves",
        keys="rate_curve",
    ),
    Input(
        "dividend_yield",
        Kind.RATIO,
        "dividendyield | q divyield divyld dvdyld dividendyld forwarddividendyield | yield",
        units=(Unit("percent", 0.01, least=0.25),),
        optional=True,
        curves="dividend_yield_curves",
        keys="dividend_yield_curve",
    ),
    Input(
        "volatility",
        Kind.RATIO,
        """volatility | impliedvolatility | vol iv sigma σ impliedvol implvolatility
        implvol ivol markiv""",
        units=(Unit("percent", 0.01, least=3.001),),
        per_side=True,
        models=("black-scholes", "black76", "bachelier"),
    ),
    # Heston's theta, sigma and rho are no aliases, since a chain has other uses for them.
    Input(
        "variance",
        Kind.NUMBER,
        "variance | v0 initialvariance spotvariance",
        models=_HESTON,
    ),
    Input(
        "mean_reversion",
        Kind.NUMBER,
        "meanreversion | kappa κ meanreversionspeed",
        models=_HESTON,
    ),
    Input(
        "long_variance",
        Kind.NUMBER,
        "longvariance | longrunvariance longtermvariance",
        models=_HESTON,
    ),
    Input(
        "vol_of_variance",
        Kind.NUMBER,
        "volofvariance | volofvol volvol xi",
        models=_HESTON,
    ),
    Input(
        "variance_correlation",
        Kind.NUMBER,
        "variancecorrelation | spotvolcorrelation",
        models=_HESTON,
    ),
    Input(
        "price",
        Kind.NUMBER,
        "price | optionprice marketprice premium mid midprice mark markprice",
        units=(
            Unit("units of the underlying", "spot", least=0, most=2e-5),
            Unit("units of the underlying", "spot", least=0, most=1e-3, marks=_COINS),
        ),
        per_side=True,
    ),
    Input(
        "expiry_years",
        Kind.NUMBER,
        """expiryyears | t years tyears yearstoexpiry yearstoexpiration yearstomaturity
        maturityyears timetoexpiryyears timetomaturityyears""",
    ),
    Input(
        "expiry",
        Kind.OTHER,
        """expiry | expiration expirydate expirationdate expdate expiredate expirydt exp
        expires maturity maturitydate timetoexpiry timetoexpiration timetomaturity tte
        ttm""",
    ),
    Input(
        "as_of",
        Kind.OTHER,
        """asof | quotedatetime quotetimestamp quoteunixtime asofdatetime asoftimestamp
        | asofdate quotedate valuationdate pricingdate snapshotdate datadate""",
    ),
    Input(
        "dividends",
        Kind.OTHER,
        "dividends | cashdividends dividendschedule",
        keys="schedule",
    ),
    Input("schedule", Kind.OTHER, "schedule"),
    Input("rate_curve", Kind.OTHER, "ratecurve | curve"),
    Input("dividend_yield_curve", Kind.OTHER, "dividendyieldcurve | curve"),
)

# What a position has besides its option.
POSITION_INPUTS = (
    Input("quantity", Kind.NUMBER, "quantity | qty | position pos contracts"),
    Input(
        "multiplier",
        Kind.NUMBER,
        "multiplier | mult contractmultiplier contractsize lotsize",
    ),
    Input(
        "underlying",
        Kind.OTHER,
        """underlying | underlyingsymbol underlyingticker underlyingname underlier
        underlyer root rootsymbol""",
    ),
)

# What a contract to simulate has besides its option.
CONTRACT_INPUTS = (
    Input("product", Kind.WORD, "product"),
    Input("dates", Kind.OTHER, "dates"),
    Input(
        "barrier_kind", Kind.WORD, "barrierkind | barriertype", products=("barrier",)
    ),
    Input("barrier", Kind.NUMBER, "barrier | barrierlevel", products=("barrier",)),
    Input("rebate", Kind.NUMBER, "rebate", optional=True, products=("barrier",)),
    Input("cash", Kind.NUMBER, "cash", products=("digital_cash", "one_touch")),
    Input(
        "running_extreme",
        Kind.NUMBER,
        "runningextreme",
        optional=True,
        products=("lookback_fixed", "lookback_floating"),
    ),
    Input("past_fixings", Kind.NUMBER, "pastfixings", optional=True, products=ASIANS),
    Input(
        "running_average", Kind.NUMBER, "runningaverage", optional=True, products=ASIANS
    ),
    Input("weights", Kind.RATIO, "weights | weight", products=ON_SEVERAL_ASSETS),
    Input(
        "correlation",
        Kind.RATIO,
        "correlation | correlations corr",
        products=ON_SEVERAL_ASSETS,
    ),
)

# What a book takes of a method's arguments: the inputs, and four that say how to read them.
ARGUMENTS = (
    *(one.name for one in INPUTS),
    "model",
    "expiry_time",
    "date_order",
    "scale",
)
FIELDS = [one for one in INPUTS if one.kind is not Kind.OTHER]
RATIOS = {one.name for one in INPUTS + CONTRACT_INPUTS if one.kind is Kind.RATIO}
WORDS = {one.name: one.words for one in INPUTS if one.kind is Kind.WORD}

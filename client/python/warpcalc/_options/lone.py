"""One option of plain numbers and words, which needs no arrays to become a request.

A caller that prices options one by one would otherwise spend longer in NumPy than on the
wire. This only recognises: `OptionBook` takes everything else, and names every mistake.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from .inputs import ARGUMENTS, FIELDS, WORDS
from .models import MODELS

_NUMBERS = frozenset({float, int, np.float64, np.int64})
_MOST = 2**53  # up to which an integer is a float's exact value


def lone_option(arguments: Mapping[str, Any]) -> dict[str, Any] | None:
    """The fields of a request for one option, if a method's arguments are that plain."""
    model = arguments["model"]
    if type(model) is not str or model not in MODELS:
        return None
    required, optional, others = _inputs_of(model, "price" in arguments)
    for name in others:
        if arguments.get(name) is not None:
            return None
    fields: dict[str, Any] = {"model": MODELS[model]}
    for name in required + optional:
        value: Any = arguments.get(name)
        if name in WORDS:
            if type(value) is not str or value not in WORDS[name]:
                return None
            fields[name] = (WORDS[name][value],)
        elif type(value) in _NUMBERS and -_MOST <= value <= _MOST:
            fields[name] = (float(value),)
        elif value is not None or name in required:
            return None
    return fields


@cache
def _inputs_of(model: str, quoted: bool) -> tuple[list[str], list[str], list[str]]:
    """The arguments that must be given, those that may be, and those that may not."""
    unknown = "volatility" if quoted else "price"
    own = [one for one in FIELDS if not one.models or model in one.models]
    required = [one.name for one in own if not one.optional and one.name != unknown]
    optional = [one.name for one in own if one.optional]
    others = [name for name in ARGUMENTS if name not in (*required, *optional, "model")]
    return required, optional, others

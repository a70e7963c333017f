"""The model that a book is priced under, and the inputs that go with it."""

from collections.abc import Mapping
from typing import Any

from .._arrays.keys import choice
from .._errors import invalid
from .._rpc.schema import numbers
from .inputs import INPUTS

MODELS = {name.replace("_", "-"): number for name, number in numbers("Model").items()}


def model_of(given: Mapping[str, Any]) -> str:
    """The key in MODELS that a method's arguments ask for."""
    if given.get("model") is None:
        return "black-scholes"
    number = choice("model", given["model"], MODELS)
    return next(name for name in MODELS if MODELS[name] == number)


def inputs_of_model(given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments less the inputs of other models, which must have been left out."""
    model = model_of(given)
    unused = [one.name for one in INPUTS if one.models and model not in one.models]
    for name in unused:
        if given.get(name) is not None:
            raise invalid(name, "a value", f"none under the model {model!r}")
    return {name: value for name, value in given.items() if name not in unused}

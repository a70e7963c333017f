"""The package's folders, and its declarations that must agree with each other."""

import ast
import inspect
from pathlib import Path

import pytest
import warpcalc
from warpcalc._methods.pricing import ImpliedVolKeywords, PriceKeywords
from warpcalc._methods.risk import RiskKeywords
from warpcalc._methods.simulation import SimulateKeywords
from warpcalc._options.inputs import ARGUMENTS, CONTRACT_INPUTS, FIELDS, POSITION_INPUTS
from warpcalc._rpc.schema import message
from warpcalc._workloads.scan import ScanKeywords

PACKAGE = Path(warpcalc.__file__).parent
LAYERS = [
    "_errors",
    "_arrays",
    "_rpc",
    "_options",
    "_chains",
    "_contracts",
    "_risk",
    "_workloads",
    "_methods",
]


def keywords_of(method):
    parameters = inspect.signature(getattr(warpcalc.Client, method)).parameters
    return {k for k, v in parameters.items() if v.kind is v.KEYWORD_ONLY}


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_imports_run_one_way(layer):
    paths = list((PACKAGE / layer).glob("*.py"))
    assert paths
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level > 1:
                imported = (node.module or node.names[0].name).partition(".")[0]
                assert imported in LAYERS[: LAYERS.index(layer)], path


@pytest.mark.parametrize(
    ("method", "declared"),
    [
        ("price", PriceKeywords),
        ("implied_vol", ImpliedVolKeywords),
        ("simulate", SimulateKeywords),
        ("scan", ScanKeywords),
    ],
)
def test_overloads_have_their_methods_keywords(method, declared):
    assert keywords_of(method) == set(declared.__annotations__)


@pytest.mark.parametrize(
    ("method", "request_name", "others"),
    [
        ("price", "PriceRequest", {"method", "steps", "greeks", "exercise_now"}),
        ("implied_vol", "ImpliedVolRequest", {"bounds"}),
    ],
)
def test_the_table_of_inputs_leads_from_arguments_to_fields(
    method, request_name, others
):
    """A column that the table lacked would be dropped without a word."""
    keywords = keywords_of(method)
    assert keywords - {*ARGUMENTS, "ignore", "calls", "timeout", "progress"} == others
    fields = message(request_name).DESCRIPTOR.fields_by_name
    for one in FIELDS:
        assert (one.name in keywords) == (one.name in fields), one.name


def test_simulate_takes_every_input_of_price_and_of_a_contract():
    inputs = keywords_of("price") & {*ARGUMENTS, "ignore", "timeout", "progress"}
    own = {one.name for one in CONTRACT_INPUTS}
    settings = {"paths", "target_error", "seed", "greeks", "always_simulate"}
    assert keywords_of("simulate") == inputs | own | settings


def test_risk_takes_every_input_of_price_under_black_scholes():
    inputs = keywords_of("price") & {*ARGUMENTS, "ignore", "timeout", "progress"}
    inputs -= {"model", *(one.name for one in FIELDS if one.models == ("heston",))}
    own = {one.name for one in POSITION_INPUTS}
    assert set(RiskKeywords.__annotations__) == inputs | own

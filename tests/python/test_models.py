"""The pricing models."""

import json
import math
import subprocess
from collections.abc import Iterator
from typing import Any

import grpc
import numpy as np
import pandas as pd
import pytest
import warpcalc
from books import black_scholes
from servers import BIN, ROOT, Proxy, Server
from warpcalc._rpc.schema import parsed

CASES = json.loads((ROOT / "tests/cases/models.json").read_text())
HESTON, BLACK76, BACHELIER = (CASES[k] for k in ("heston", "black76", "bachelier"))


@pytest.mark.parametrize("model", ["heston", "black76", "bachelier"])
def test_known_prices(client: warpcalc.Client, model: Any) -> None:
    row, price = CASES[model]["row"], pytest.approx(CASES[model]["price"], abs=1e-9)
    assert client.price(**row, model=model).price == price
    frame = client.price(pd.DataFrame([row]), model=model)
    assert frame.price.item() == price
    assert frame.method.item() == ("fourier" if model == "heston" else "closed_form")


def test_a_futures_rho_holds_the_future_still(client: warpcalc.Client) -> None:
    row = BLACK76["row"]
    future = client.price(**row, model="black76", greeks=True)
    share = client.price(**row, dividend_yield=row["rate"], greeks=True)
    assert future.price == share.price
    assert future.rho == pytest.approx(-row["expiry_years"] * BLACK76["price"])
    assert share.rho > 0


def test_hestons_columns_broadcast_and_fail_alone(client: warpcalc.Client) -> None:
    steady = {"variance": [[0.04], [0.09]], "mean_reversion": 0, "vol_of_variance": 0}
    row = HESTON["row"] | steady | {"variance_correlation": [0, 2]}
    prices = client.price(**row, model="heston")
    terms = ("type", "spot", "strike", "rate", "dividend_yield", "expiry_years")
    expected = [
        black_scholes(**{name: row[name] for name in terms}, volatility=volatility)
        for volatility in (0.2, 0.3)
    ]
    assert prices.price[:, 0] == pytest.approx(expected)
    assert prices.status[0].tolist() == ["ok", "invalid_variance_correlation"]


def test_hestons_other_names(client: warpcalc.Client) -> None:
    for field, headers in CASES["headers"].items():
        for header in headers:
            frame = pd.DataFrame([HESTON["row"] | {"IV": 0.9, "theta": -5, "rho": 0.4}])
            found = client.price(frame.rename(columns={field: header}), model="heston")
            assert found.price.item() == pytest.approx(HESTON["price"]), header


@pytest.mark.parametrize("model", ["black76", "bachelier"])
def test_implied_volatilities_and_bounds(client: warpcalc.Client, model: Any) -> None:
    row = dict(CASES[model]["row"])
    volatility = row.pop("volatility")
    quotes = [CASES[model]["price"], 0]
    found = client.implied_vol(**row, price=quotes, model=model, bounds=True)
    assert found.implied_volatility[0] == pytest.approx(volatility)
    discount = math.exp(-row["rate"] * row["expiry_years"])
    assert found.bound is not None
    assert found.bound[1] == pytest.approx(discount * abs(row["spot"] - row["strike"]))


def test_a_normal_volatility_is_never_a_percentage(client: warpcalc.Client) -> None:
    frame = pd.DataFrame([BACHELIER["row"]])
    found = client.price(frame.rename(columns={"volatility": "IV"}), model="bachelier")
    assert found.price.item() == pytest.approx(BACHELIER["price"])
    with pytest.raises(warpcalc.InvalidArgument, match="spot's currency"):
        client.price(frame.assign(volatility="30%"), model="bachelier")


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        (BLACK76["row"] | {"model": "sabr"}, "model"),
        (BLACK76["row"] | {"variance": 0.04}, "variance"),
        (HESTON["row"] | {"model": "heston", "volatility": 0.2}, "volatility"),
        (HESTON["row"] | {"model": "heston", "long_variance": None}, "long_variance"),
        (HESTON["row"] | {"model": "heston", "steps": 100}, "method"),
    ],
)
def test_refusals(client: warpcalc.Client, arguments: Any, field: str) -> None:
    with pytest.raises(warpcalc.InvalidArgument) as caught:
        client.price(**arguments)
    assert caught.value.field == field


def test_risk_takes_no_model(client: warpcalc.Client) -> None:
    with pytest.raises(TypeError, match="model"):
        client.risk(BLACK76["row"] | {"quantity": 1}, model="black76")


class WithoutModels(Proxy):
    """Answers as a release does whose messages have no `model`."""

    def service(self, details: Any) -> Any:
        name = details.method.rpartition("/")[2]

        def stripped(kind: str, messages: Iterator[bytes]) -> Iterator[bytes]:
            for data in messages:
                message = parsed(name + kind, data)
                getattr(message, "batch", message).ClearField("model")
                yield message.SerializeToString()

        def forward(requests: Iterator[bytes], _: Any) -> Iterator[bytes]:
            call = self._channel.stream_stream(details.method)
            return stripped("Response", call(stripped("Request", requests)))

        return grpc.stream_stream_rpc_method_handler(forward)


def test_an_older_server_is_not_believed(server: Server) -> None:
    old = WithoutModels(server.address)
    row = BLACK76["row"]
    quote = {k: v for k, v in row.items() if k != "volatility"} | {"price": 20}
    try:
        with warpcalc.Client(old.address) as client:
            assert np.isfinite(client.price(**row).price)
            for spot in ({}, {"spot": [row["spot"]]}):  # one option, and a book
                with pytest.raises(warpcalc.Error, match="newer release"):
                    client.price(**row | spot, model="black76")
                with pytest.raises(warpcalc.Error, match="newer release"):
                    client.implied_vol(**quote | spot, model="black76")
        for model, status in (("black-scholes", 0), ("black76", 1)):
            run = subprocess.run(
                [
                    BIN / "warpcalc",
                    "--server",
                    old.address,
                    "price",
                    "-",
                    "--model",
                    model,
                ],
                input=pd.DataFrame([row]).to_csv(index=False),
                capture_output=True,
                text=True,
                check=False,
            )
            assert run.returncode == status, run.stderr
            assert ("newer release" in run.stderr) == bool(status)
    finally:
        old.stop()


def test_one_quote_under_heston_is_refused_as_many_are(client):
    put = {"style": "european", "type": "put", "spot": 100, "strike": 100, "rate": 0.05}
    with pytest.raises(warpcalc.InvalidArgument, match="one volatility"):
        client.implied_vol(**put, expiry_years=1, price=6.0, model="heston")

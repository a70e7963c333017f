"""What the Python client adds to test_scenarios.py: its exceptions, and its resuming."""

import random
import time

import numpy as np
import pytest
import warpcalc
from books import random_book
from numpy.testing import assert_array_equal
from servers import detail, lost
from warpcalc._rpc import retry

BUSY = (0, "UNAVAILABLE", "full", detail(field="open_calls", limit=9, retry_delay_ms=1))


@pytest.fixture
def through(proxy, monkeypatch):
    monkeypatch.setattr(retry, "_LONGEST_PAUSE", 0.01)
    with warpcalc.Client(proxy.address) as client:
        yield client


@pytest.mark.parametrize(
    ("code", "text", "trailers", "kind"),
    [
        (
            "RESOURCE_EXHAUSTED",
            "never",
            detail(field="host_memory"),
            "ResourceExhausted",
        ),
        (
            "RESOURCE_EXHAUSTED",
            "Received message larger than max",
            [],
            "ResourceExhausted",
        ),
        ("INVALID_ARGUMENT", "bad", detail(field="a"), "InvalidArgument"),
        ("INTERNAL", "broken", [], "Error"),
    ],
)
def test_lasting_failures_raise_their_own_kind(
    through, proxy, code, text, trailers, kind
):
    proxy.faults = [(0, code, text, trailers)]
    with pytest.raises(warpcalc.Error, match=text) as caught:
        through.mul(6, 7)
    assert type(caught.value) is getattr(warpcalc, kind)
    assert proxy.calls == 1


def test_the_servers_delay_is_honoured(through, proxy, monkeypatch):
    pauses = []
    monkeypatch.setattr(
        "warpcalc._rpc.scope.Scope.sleep", lambda _, x: pauses.append(x)
    )
    proxy.faults = [(0, "UNAVAILABLE", "", detail(retry_delay_ms=7000))] * 2
    through.info()
    assert len(set(pauses)) == 2  # with jitter
    assert all(7 < pause < 8 for pause in pauses)


def test_busy_is_retried_until_the_deadline(through, proxy, monkeypatch):
    monkeypatch.setattr(retry, "RETURN_SECONDS", 0.02)
    proxy.faults = [BUSY] * 10_000
    with pytest.raises(warpcalc.DeadlineExceeded, match="full") as caught:
        through.info(timeout=1.5)
    assert (caught.value.field, caught.value.limit) == ("open_calls", 9)


def test_a_call_cut_short_by_its_deadline_has_an_id(through, proxy):
    with pytest.raises(warpcalc.DeadlineExceeded) as caught:
        through.pi(10**11, timeout=1)
    assert caught.value.request_id in proxy.ids
    assert f"[request id {caught.value.request_id}]" in str(caught.value)


def test_a_call_that_shared_a_device_makes_its_last_try_after_the_culprit():
    """Both are hit at once, and the longer-running one had come first."""
    culprit, bystander = (
        retry._pause_after_device_loss(2, ran) for ran in (0.01, 0.02)
    )
    assert bystander > culprit + 0.01


def test_the_timeout_covers_all_of_an_operations_calls(server):
    """Each call fits the timeout, but the third would start after it."""
    with (
        warpcalc.Client(server.address, parallel=1) as client,
        pytest.raises(TimeoutError),
    ):
        client.price(
            **random_book(10**6), timeout=1, progress=lambda *_: time.sleep(0.5)
        )


def test_a_chunk_is_answered_once_though_it_is_sent_twice(client, through, proxy):
    book, seen = random_book(100_000), []
    proxy.faults = [lost(1), lost(0), lost(1)]
    prices = through.price(**book, progress=lambda *counts: seen.append(counts))
    assert_array_equal(prices.price, client.price(**book).price)
    assert seen[-1] == (100_000, 100_000)


def test_a_reply_cut_between_its_parts_starts_afresh(through, proxy):
    a = random.Random(1).getrandbits(6 << 23)
    proxy.faults = [lost(1)]
    assert through.add(a, 1) == a + 1
    assert proxy.calls == 2


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("exclusive", [False, True])
def test_a_scan_resumes_bit_for_bit(client, through, proxy, reverse, exclusive):
    random = np.random.default_rng(1)
    items = random.normal(size=5 * 2**17 + 11)
    options = {
        "coefficients": random.uniform(0.9999, 1, items.size),
        "boundaries": [0, 2**17, 2**17 + 11, 500_000, items.size],
        "reverse": reverse,
        "exclusive": exclusive,
    }
    proxy.faults = [lost(1), lost(0), lost(2), lost(1), lost(2)]
    results = through.scan(items, "linear", **options)
    whole = client.scan(items, "linear", state=warpcalc.ScanState(), **options)
    assert_array_equal(results, whole)
    assert proxy.faults == []


def test_pi_resumes_from_its_counts(client, through, proxy):
    seen = []
    proxy.faults = [lost(1), lost(1)]
    run = through.pi(
        target_error=2e-4, seed=1, progress=lambda done, _: seen.append(done)
    )
    assert run == client.pi(target_error=2e-4, seed=1)
    assert seen[0] < seen[1] < run.samples
    assert seen == sorted(seen)

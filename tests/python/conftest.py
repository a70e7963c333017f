import os
import socket

import pytest
import warpcalc
from servers import ROOT, Proxy, Server


@pytest.fixture(scope="session")
def server():
    server = Server()
    yield server
    server.stop()


@pytest.fixture
def client(server):
    with warpcalc.Client(server.address) as client:
        yield client


@pytest.fixture
def start():
    """Starts servers of the test's own."""
    started = []

    def start(*flags):
        started.append(Server(*flags))
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture
def proxy(server):
    proxy = Proxy(server.address)
    yield proxy
    proxy.stop()


@pytest.fixture
def refusing():
    """An address that is ours and refuses connections."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{bound.getsockname()[1]}"


@pytest.fixture
def silent():
    """An address that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield f"127.0.0.1:{listening.getsockname()[1]}"


@pytest.fixture
def environment(server):
    """For a program that uses the checkout's package and the shared server."""
    package = str(ROOT / "client/python")
    return os.environ | {"PYTHONPATH": package, "WARPCALC_SERVER": server.address}

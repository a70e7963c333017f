from contextlib import ExitStack

import pytest
from programs import Server


def pytest_addoption(parser):
    parser.addoption("--status-page", help="test this file, not the server's own page")


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def server():
    with Server() as server:
        yield server

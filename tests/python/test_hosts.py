"""Both clients on a host that has a web proxy, or authorities of its own."""

import os
import socket
import subprocess

import pytest
import trustme
import warpcalc
from servers import BIN
from warpcalc._rpc import retry, settings


@pytest.fixture(params=["http_proxy", "https_proxy"])
def web_proxy(request, monkeypatch):
    """It takes connections and never answers."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        proxy.settimeout(60)
        monkeypatch.setenv(request.param, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        yield proxy


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "LocalHost", "0.0.0.0", "ipv4:127.0.0.1", "dns:///localhost"]
)
def test_calls_to_this_host_pass_the_web_proxy_by(server, web_proxy, host):
    address = server.address.replace("127.0.0.1", host)
    with warpcalc.Client(address) as client:
        assert client.mul(6, 7) == 42
    command = [BIN / "warpcalc", "bigint", "mul", "6", "7", "--server", address]
    assert subprocess.check_output(command) == b"42\n"


@pytest.mark.parametrize("client", ["python", "cpp"])
@pytest.mark.parametrize("address", ["127.0.0.1.invalid:1", "localhost.invalid:1"])
def test_other_calls_go_through_the_web_proxy(web_proxy, client, address):
    def is_asked():
        with web_proxy.accept()[0] as connection:
            return connection.recv(999).startswith(f"CONNECT {address} ".encode())

    if client == "python":
        # With several addresses, a client keeps connecting in the background.
        with warpcalc.Client([address, address]) as python:
            with pytest.raises(TimeoutError):
                python.info(timeout=0.05)
            assert is_asked()
    else:
        with subprocess.Popen([BIN / "warpcalc", "info", "--server", address]) as cpp:
            assert is_asked()
            cpp.kill()


def test_tls_trusts_the_systems_authorities(start, tmp_path, monkeypatch):
    authority = trustme.CA()
    bundle, own = tmp_path / "bundle.pem", tmp_path / "own.pem"
    bundle.write_bytes(trustme.CA().cert_pem.bytes() + authority.cert_pem.bytes())
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(own)
    address = start(f"--tls-cert={own}", f"--tls-key={own}").address
    variables = ["GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "SSL_CERT_FILE"]
    for variable in variables:
        monkeypatch.delenv(variable, raising=False)

    def add():
        with warpcalc.Client(address, tls=True) as client:
            return client.add(1, 2)

    with monkeypatch.context() as patch:
        patch.setattr(retry, "CONNECT_SECONDS", 0.1)
        with pytest.raises(warpcalc.Unavailable, match="cannot reach.*TLS"):
            add()
        assert settings.system_authorities().count(b"BEGIN CERTIFICATE") > 10
    for variable in variables:
        with monkeypatch.context() as patch:
            patch.setenv(variable, str(bundle))
            assert add() == 3
    monkeypatch.setattr(settings, "_BUNDLES", (tmp_path / "absent", bundle))
    assert add() == 3

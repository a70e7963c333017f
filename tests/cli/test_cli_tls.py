"""Credentials that TLS cannot use are refused at once, and the others work."""

import pytest
import trustme

ROOTS = "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pem")
    authority = trustme.CA()
    own = authority.create_child_ca().issue_cert("127.0.0.1")
    certificate = authority.cert_pem.bytes()
    contents = {
        "authority": certificate,
        "own": own.private_key_and_cert_chain_pem.bytes(),
        "other_key": trustme.CA().private_key_pem.bytes(),
        "damaged": certificate[:200],
        "damaged_later": certificate + certificate[:200],
        "after_a_zero": b"\0\n" + certificate,
        "empty": b"",
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    return {name: str(folder / name) for name in contents} | {"folder": str(folder)}


@pytest.fixture(scope="module")
def info(start_server, pem):
    with start_server("--tls-cert", pem["own"], "--tls-key", pem["own"]) as server:
        yield ["info", "--server", server.grpc, "--timeout", "30"]


@pytest.mark.parametrize("name", ["authority", "damaged_later"])
def test_one_sound_authority_is_enough(warpcalc, info, pem, name):
    warpcalc.ok(*info, "--tls-ca", pem[name])
    warpcalc.ok(*info, "--tls", env={ROOTS: pem[name]})


@pytest.mark.parametrize("name", ["other_key", "damaged", "after_a_zero"])
def test_unfit_authorities_are_refused(warpcalc, info, pem, name):
    warpcalc.refuses(*info, "--tls-ca", pem[name], saying="holds no PEM certificate")
    warpcalc.refuses(
        *info, "--tls", env={ROOTS: pem[name]}, saying="system has no TLS authorities"
    )


@pytest.mark.parametrize("name", ["empty", "folder"])
def test_a_file_with_nothing_to_read_is_refused(warpcalc, info, pem, name):
    warpcalc.refuses(*info, "--tls-ca", pem[name], saying="cannot read")


def test_a_key_must_be_that_of_its_certificate(warpcalc, info, pem):
    words = [*info, "--tls-ca", pem["authority"], "--tls-cert", pem["own"], "--tls-key"]
    warpcalc.ok(*words, pem["own"])
    warpcalc.refuses(*words, pem["other_key"], saying="and its unencrypted key")

"""Compose, Kubernetes and systemd: each file through its validator, and its settings
through a real server."""

import base64
import functools
import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

import kubernetes_validate
import pydantic
import pytest
import trustme
import yaml
from cloudcoil.models.keda.v1alpha1 import ScaledObject
from cloudcoil.models.prometheus_operator.v1 import PodMonitor, PrometheusRule
from programs import (
    BIN,
    DEPLOY,
    HOSTS,
    ROOT,
    Daemon,
    Failed,
    Server,
    cli,
    edited,
    free_port,
    get,
    run,
    wait_until,
)

CUSTOM_KINDS = {k.__name__: k for k in (PodMonitor, PrometheusRule, ScaledObject)}
TOKEN = "0123456789abcdef"


@pytest.fixture
def copy(tmp_path):
    """deploy/, without what an operator may have put there."""
    private = shutil.ignore_patterns(".env", "secrets")
    return shutil.copytree(DEPLOY, tmp_path / "deploy", ignore=private)


def edit(path, old, new):
    path.write_text(edited(path.read_text(), old, new))


def compose(copy, *overrides, password="chosen"):
    files = [f"--file={copy}/compose/{name}" for name in ("compose.yaml", *overrides)]
    done = run(
        "docker-compose", *files, "config", "--format=json", GRAFANA_PASSWORD=password
    )
    return json.loads(done.stdout)["services"]


@pytest.mark.parametrize("device", ["cuda", "cpu"])
def test_compose(copy, device):
    services = compose(copy, *["compose.cpu.yaml"] * (device == "cpu"))
    assert set(services) == {"warpcalcd", "prometheus", "grafana"}
    for service in services.values():
        assert {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}
        assert service["restart"] == "unless-stopped"
    server = services["warpcalcd"]
    assert server["environment"]["WARPCALC_DEVICE"] == device
    assert ("nvidia" in json.dumps(server)) == (device == "cuda")
    assert server["build"]["context"] == str(copy.parent)
    with Server(*server["command"], **server["environment"]) as real:
        assert cli(real.address, "bigint", "add", 1, 2) == "3\n"


def test_compose_passes_the_cuda_release_to_the_image(copy):
    [default] = re.findall(
        r"ARG WARPCALC_CUDA_VERSION=(\d+)\n", (ROOT / "Dockerfile").read_text()
    )
    for settings, release in [("", default), ("WARPCALC_CUDA_VERSION=12\n", "12")]:
        (copy / "compose/.env").write_text(settings)
        arguments = compose(copy)["warpcalcd"]["build"]["args"]
        assert arguments == {"WARPCALC_CUDA_VERSION": release}


def test_compose_has_no_default_password(copy):
    with pytest.raises(Failed, match="GRAFANA_PASSWORD"):
        compose(copy, password="")


def test_compose_rejects_a_broken_file(copy):
    edit(copy / "compose/compose.yaml", "read_only", "readonly")
    with pytest.raises(Failed, match="readonly"):
        compose(copy)


def test_the_containers_find_their_files_and_each_other(copy):
    services = compose(copy)

    def mounted(service, path):
        [found] = [
            Path(volume["source"], Path(path).relative_to(volume["target"]))
            for volume in services[service]["volumes"]
            if Path(path).is_relative_to(volume["target"])
        ]
        return yaml.safe_load(found.read_text())

    def serves(address):
        name, port = address.removeprefix("http://").split(":")
        return int(port) in [one["target"] for one in services[name]["ports"]]

    config = mounted("prometheus", "/etc/prometheus/prometheus.yml")
    assert serves(config["scrape_configs"][0]["static_configs"][0]["targets"][0])
    folder = "/etc/grafana/provisioning"
    [source] = mounted("grafana", f"{folder}/datasources/prometheus.yml")["datasources"]
    assert serves(source["url"])
    assert source["jsonData"]["timeInterval"] == config["global"]["scrape_interval"]
    [provider] = mounted("grafana", f"{folder}/dashboards/warpcalc.yml")["providers"]
    home = f"{provider['options']['path']}/warpcalc.json"
    assert home in services["grafana"]["environment"].values()
    assert mounted("grafana", home)["uid"] == "warpcalc"


@pytest.fixture
def kubernetes(copy):
    """deploy/kubernetes with its secrets, and their authority in ca.pem."""
    secrets = copy / "kubernetes/secrets"
    secrets.mkdir()
    authority = trustme.CA()
    authority.cert_pem.write_to_path(secrets / "ca.pem")
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(secrets / "tls.crt")
    certificate.private_key_pem.write_to_path(secrets / "tls.key")
    (secrets / "tokens").write_text(f"desk {TOKEN}\n")
    return secrets.parent


def build(folder, version="1.37"):
    """Validates the objects, and returns them by kind and name."""
    objects = list(yaml.safe_load_all(run("kustomize", "build", folder).stdout))
    for one in objects:
        if one["kind"] in CUSTOM_KINDS:
            CUSTOM_KINDS[one["kind"]].model_validate(one, extra="forbid")
        else:
            kubernetes_validate.validate(one, version, strict=True)
    return {(one["kind"], one["metadata"]["name"]): one for one in objects}


def with_components(folder):
    edit(folder / "kustomization.yaml", "# components", "components")
    return folder


@pytest.mark.parametrize("version", ["1.30", "1.37"])
def test_kubernetes(kubernetes, version):
    objects = build(kubernetes, version)
    deployment, service, budget = (
        objects[kind, "warpcalc"]["spec"]
        for kind in ("Deployment", "Service", "PodDisruptionBudget")
    )
    labels, pod = (deployment["template"][key] for key in ("metadata", "spec"))
    assert service["selector"] == budget["selector"]["matchLabels"] == labels["labels"]
    assert service["clusterIP"] == "None"
    assert pod["enableServiceLinks"] is False
    [container] = pod["containers"]
    assert container["resources"]["limits"]["nvidia.com/gpu"] == 1
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    assert ports[service["ports"][0]["targetPort"]] == 50051
    settings = {one["name"]: one["value"] for one in container["env"]}
    stopping = container["lifecycle"]["preStop"]["sleep"]["seconds"]
    stopping += int(settings["WARPCALC_DRAIN_SECONDS"]) + 15
    assert stopping < pod["terminationGracePeriodSeconds"]


def test_kubernetes_with_its_components(kubernetes):
    objects = build(with_components(kubernetes))
    deployment = objects["Deployment", "warpcalc"]["spec"]
    monitor = objects["PodMonitor", "warpcalc"]["spec"]
    assert monitor["selector"] == deployment["selector"]
    assert monitor["selector"]["matchLabels"][monitor["jobLabel"]] == "warpcalc"
    target = objects["ScaledObject", "warpcalc"]["spec"]["scaleTargetRef"]
    assert ("Deployment", target["name"]) in objects
    alerts = yaml.safe_load((DEPLOY / "prometheus/alerts.yml").read_text())
    assert objects["PrometheusRule", "warpcalc"]["spec"] == alerts


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("base/deployment.yaml", "readinessProbe", "readyProbe"),
        ("base/deployment.yaml", "runAsUser: 65532", "runAsUser: nobody"),
        ("prometheus-operator/pod-monitor.yaml", "relabelings", "relabellings"),
        ("prometheus-operator/alerts.yaml", "for: 2m", "for: soon"),
        ("keda/scaled-object.yaml", "minReplicaCount", "minReplicas"),
    ],
)
def test_the_schemas_reject_a_broken_manifest(kubernetes, name, old, new):
    edit(kubernetes / name, old, new)
    errors = (kubernetes_validate.ValidationError, pydantic.ValidationError)
    with pytest.raises(errors, match=new.split()[-1]):
        build(with_components(kubernetes))


@pytest.fixture
def kubectl(kubernetes, stack, tmp_path):
    """Talks to a real API server that has no nodes."""
    secrets = kubernetes / "secrets"
    store, peers = (f"http://{HOSTS[n]}:{free_port(HOSTS[n])}" for n in range(2))
    etcd = Daemon(
        "etcd",
        f"--data-dir={tmp_path}/etcd",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peers}",
        f"--initial-advertise-peer-urls={peers}",
        f"--initial-cluster=default={peers}",
    )
    stack.enter_context(etcd).wait_for("serving")
    (tmp_path / "users").write_text(f"{TOKEN},admin,1,system:masters\n")
    port = free_port(HOSTS[2])
    api = Daemon(
        "kube-apiserver",
        f"--etcd-servers={store}",
        f"--bind-address={HOSTS[2]}",
        f"--advertise-address={HOSTS[2]}",
        f"--secure-port={port}",
        "--endpoint-reconciler-type=none",
        f"--tls-cert-file={secrets}/tls.crt",
        f"--tls-private-key-file={secrets}/tls.key",
        f"--token-auth-file={tmp_path}/users",
        "--service-account-issuer=test",
        f"--service-account-key-file={secrets}/tls.key",
        f"--service-account-signing-key-file={secrets}/tls.key",
    )
    stack.enter_context(api).wait_for("Serving securely")
    kubectl = functools.partial(
        run,
        "kubectl",
        "--kubeconfig=/dev/null",
        f"--cache-dir={tmp_path}/cache",
        f"--server=https://{HOSTS[2]}:{port}",
        "--tls-server-name=127.0.0.1",
        f"--certificate-authority={secrets}/ca.pem",
        f"--token={TOKEN}",
        "--warnings-as-errors",
    )

    def is_ready():
        with suppress(Failed):
            return kubectl("get", "--raw=/readyz")

    wait_until(is_ready)
    return kubectl


def test_one_apply_satisfies_a_real_api_server(kubernetes, kubectl):
    said = kubectl("apply", "-k", kubernetes).stdout
    assert said.count(" created\n") == len(build(kubernetes)) == 6

    def template():
        return kubectl(
            "get", "deploy", "-n=warpcalc", "-o=jsonpath={..template}"
        ).stdout

    before = template()
    edit(kubernetes / "secrets/tokens", "desk", "bench")
    kubectl("apply", "-k", kubernetes)
    assert template() != before  # which is what rolls the pods

    edit(kubernetes / "base/deployment.yaml", "Escalation: false", "Escalation: true")
    with pytest.raises(Failed, match='violate PodSecurity "restricted'):
        kubectl("apply", "-k", kubernetes)


def test_no_apply_with_keda_cuts_a_running_fleet_down(kubernetes, kubectl):
    def apply():
        """Leaves out KEDA's and the operator's objects, which this cluster lacks."""
        objects = build(kubernetes).values()
        plain = [one for one in objects if one["kind"] not in CUSTOM_KINDS]
        kubectl("apply", "--filename=-", stdin=yaml.safe_dump_all(plain))
        return int(kubectl("get", *fleet, "-o=jsonpath={.spec.replicas}").stdout)

    fleet = ["deploy/warpcalc", "-n=warpcalc"]
    assert apply() == 3
    with_components(kubernetes)
    assert apply() >= 3
    kubectl("scale", *fleet, "--replicas=7")  # as KEDA would under load
    assert apply() >= 7


def test_a_server_runs_with_the_pods_settings_and_secrets(kubernetes, tmp_path):
    objects = build(kubernetes)
    pod = objects["Deployment", "warpcalc"]["spec"]["template"]["spec"]
    [container] = pod["containers"]
    mounts = {one["name"]: one["mountPath"] for one in container["volumeMounts"]}
    for volume in (one for one in pod["volumes"] if "secret" in one):
        folder = Path(f"{tmp_path}{mounts[volume['name']]}")
        folder.mkdir(parents=True)
        secret = objects["Secret", volume["secret"]["secretName"]]
        for name, content in secret["data"].items():
            (folder / name).write_bytes(base64.b64decode(content))
    settings = {
        one["name"]: re.sub("^/", f"{tmp_path}/", one["value"])
        for one in container["env"]
    }
    # The server would pass over a variable that it does not know.
    flags = re.findall(r"--([\w-]+)", run(BIN / "warpcalcd", "--help").stdout)
    assert set(settings) <= {f"WARPCALC_{f.upper().replace('-', '_')}" for f in flags}

    (tmp_path / "token").write_text(TOKEN)
    with Server(**settings) as server:
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            path = container[probe]["httpGet"]["path"]
            assert get(f"http://{server.http}{path}") == "ok\n"
        call = ["bigint", "add", 1, 2, f"--tls-ca={kubernetes}/secrets/ca.pem"]
        assert cli(server.address, *call, f"--token-file={tmp_path}/token") == "3\n"
        with pytest.raises(Failed, match="token"):
            cli(server.address, *call)


def test_the_systemd_unit(copy):
    unit = copy / "systemd/warpcalcd.service"
    edit(unit, "/opt/warpcalc/bin", str(BIN))

    def complaints():
        said = run("systemd-analyze", "verify", unit).stderr
        return [line for line in said.splitlines() if unit.name in line]

    assert complaints() == []
    edit(unit, "Restart=on-failure", "Restart=on-fault")
    assert "on-fault" in complaints()[0]


def test_a_server_runs_with_the_documented_systemd_settings(kubernetes, tmp_path):
    page = (ROOT / "docs/deploy.md").read_text()
    [addition] = re.findall(r"```ini\n(.*?)```", page, re.DOTALL)
    unit = (DEPLOY / "systemd/warpcalcd.service").read_text()
    # Ubuntu 22.04 has systemd 249, which lacks later specifiers such as %d.
    assert set(re.findall("%.", unit + addition)) == {"%C"}
    lines = " ".join(re.findall("Environment=(.*)", addition))
    lines = edited(lines, "/etc/warpcalc", f"{kubernetes}/secrets")
    (tmp_path / "token").write_text(TOKEN)
    call = ["bigint", "add", 1, 2, f"--tls-ca={kubernetes}/secrets/ca.pem"]
    with Server(**dict(one.split("=") for one in lines.split())) as server:
        assert cli(server.address, *call, f"--token-file={tmp_path}/token") == "3\n"
        with pytest.raises(Failed, match="token"):
            cli(server.address, *call)


def test_systemd_gives_up_only_on_a_bad_setting(server):
    unit = (DEPLOY / "systemd/warpcalcd.service").read_text()
    [final] = re.findall(r"RestartPreventExitStatus=(\d+)\n", unit)
    command = [BIN / "warpcalcd", "--device=cpu", "--listen=127.0.0.1:0"]
    with pytest.raises(Failed, match=f"status {final}:"):
        run(*command, "--http-listen=127.0.0.1:0", WARPCALC_HOST_MEMORY="plenty")
    with pytest.raises(Failed, match=f"status (?!{final}:).*port taken"):
        run(*command, f"--http-listen={server.http}")

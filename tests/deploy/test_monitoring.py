"""The alerts and the dashboard, against a real Prometheus that scrapes a loaded server."""

import json
import re
import shutil
import urllib.error
import urllib.parse
from contextlib import ExitStack

import pytest
import yaml
from programs import (
    DEPLOY,
    Daemon,
    Failed,
    Server,
    cli,
    edited,
    get,
    load,
    run,
    wait_until,
)

ALERTS = yaml.safe_load((DEPLOY / "prometheus/alerts.yml").read_text())
RULES = {rule["alert"]: rule for rule in ALERTS["groups"][0]["rules"]}
DASHBOARD = json.loads((DEPLOY / "grafana/dashboards/warpcalc.json").read_text())
PANELS = {p["title"]: p for p in DASHBOARD["panels"] if p["type"] != "row"}
SCALER = yaml.safe_load((DEPLOY / "kubernetes/keda/scaled-object.yaml").read_text())


class Prometheus(Daemon):
    """Runs deploy/prometheus, with another target and more often."""

    def __init__(self, folder, target):
        config = shutil.copytree(DEPLOY / "prometheus", folder / "c") / "prometheus.yml"
        text = edited(config.read_text(), "warpcalcd:9464", target)
        config.write_text(re.sub(r"(?<=_interval: )\d+s", "1s", text))
        super().__init__(
            "prometheus",
            f"--config.file={config}",
            f"--storage.tsdb.path={folder}/data",
            "--web.listen-address=127.0.0.1:0",
        )
        self._address = self.wait_for(r'(?<="Listening on" address=)\S+\s').strip()
        self.wait_for("ready to receive")

    def api(self, path, **parameters):
        query = urllib.parse.urlencode(parameters)
        return json.loads(get(f"http://{self._address}/api/v1/{path}?{query}"))["data"]

    def query(self, text):
        """Fills in Grafana's variables, and leaves out series that are not numbers."""
        text = re.sub(r"\$(instance|workload)", ".*", text)
        found = self.api("query", query=text.replace("$__rate_interval", "10m"))
        return [one["metric"] for one in found["result"] if one["value"][1] != "NaN"]


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    with ExitStack() as stack:
        server = stack.enter_context(Server())
        folder = tmp_path_factory.mktemp("prometheus")
        prometheus = stack.enter_context(Prometheus(folder, server.http))
        wait_until(lambda: prometheus.query("up == 1"))
        load(server.address, "--calls=200", "--seconds=120")
        with pytest.raises(Failed, match="steps"):
            book = DEPLOY.parent / "examples/book.csv"
            cli(server.address, "price", book, "--steps=1000000")
        wait_until(lambda: prometheus.query("sum(warpcalc_requests_total) > 200"))
        yield prometheus


def assert_finds_series(prometheus, query):
    """Every selector in it, and then the whole."""
    selectors = re.findall(r"\w+\{[^}]*\}", query)
    assert selectors
    for part in (*selectors, query):
        assert prometheus.query(part), f"nothing matches {part}"


@pytest.mark.parametrize("title", PANELS)
def test_a_panel_finds_its_series(prometheus, title):
    assert PANELS[title]["targets"]
    for target in PANELS[title]["targets"]:
        assert_finds_series(prometheus, target["expr"])
        legend = set(re.findall(r"{{(\w+)}}", target["legendFormat"]))
        assert "instance" in legend or title == "Up"
        assert all(legend <= set(one) for one in prometheus.query(target["expr"]))


def test_the_variables_find_their_values(prometheus):
    source, *others = DASHBOARD["templating"]["list"]
    assert {p["datasource"]["uid"] for p in PANELS.values()} == {"${source}"}
    assert source["name"] == "source"
    assert [variable["name"] for variable in others] == ["instance", "workload"]
    for variable in others:
        selector, label = re.findall(r"\((.*), (\w+)\)", variable["query"])[0]
        assert prometheus.api(f"label/{label}/values", **{"match[]": selector})


def test_panels_have_places_and_ids_of_their_own():
    cells = [
        (at["x"] + x, at["y"] + y)
        for at in (panel["gridPos"] for panel in DASHBOARD["panels"])
        for x in range(at["w"])
        for y in range(at["h"])
    ]
    assert len(cells) == len(set(cells)) and max(cells)[0] < 24
    assert len({p["id"] for p in DASHBOARD["panels"]}) == len(DASHBOARD["panels"])


@pytest.mark.parametrize("name", RULES)
def test_an_alert_finds_its_series_and_is_quiet(prometheus, name):
    query = RULES[name]["expr"]
    assert prometheus.query(query) == []
    # With its condition made true, and the CPU standing in for a card, it must match.
    query = re.sub(r"(>=?|<|==) [\d.]+", ">= 0", query).replace('!="cpu"', '="cpu"')
    assert_finds_series(
        prometheus, query.replace("unless", "and").replace("absent", "")
    )


def test_the_scaler_gets_one_number_from_each_query(prometheus):
    queries = [one["metadata"]["query"] for one in SCALER["spec"]["triggers"]]
    assert [prometheus.query(query) for query in queries] == [[{}], [{}]]


def test_a_wrong_query_is_noticed(prometheus):
    with pytest.raises(AssertionError, match="nothing matches"):
        assert_finds_series(prometheus, 'warpcalc_requests_total{code="ok"} or up{}')
    with pytest.raises(urllib.error.HTTPError, match="400"):
        assert_finds_series(prometheus, 'rate(up{job="warpcalc"})')


def test_a_real_restart_raises_its_alert(stack, server, tmp_path):
    prometheus = stack.enter_context(Prometheus(tmp_path, server.http))
    wait_until(lambda: prometheus.query("up == 1"))
    server.stop()
    wait_until(lambda: prometheus.query('ALERTS{alertname="WarpcalcDown"}'))
    stack.enter_context(Server(http=server.http))
    [alert] = wait_until(lambda: prometheus.query('ALERTS{alertstate="firing"}'))
    assert (alert["alertname"], alert["instance"]) == ("WarpcalcRestarted", server.http)


def test_promtool_accepts_the_metrics(server):
    text = get(f"http://{server.http}/metrics")
    done = run("promtool", "check", "metrics", stdin=text)
    assert done.stdout + done.stderr == ""
    with pytest.raises(Failed, match="_total"):
        run("promtool", "check", "metrics", stdin=edited(text, "_total", ""))


def test_every_alert_has_advice_and_a_unit_test():
    tests = DEPLOY / "prometheus/alerts_test.yml"
    assert "SUCCESS" in run("promtool", "test", "rules", tests).stdout
    assert set(re.findall(r'alertname="(\w+)"', tests.read_text())) == set(RULES)
    assert all(rule["annotations"]["description"] for rule in RULES.values())


@pytest.mark.parametrize(
    ("old", "new", "command", "name"),
    [
        ("[15m]", "[15m", "check config", "prometheus.yml"),
        ("humanizeDuration", "humanise", "check config", "prometheus.yml"),
        ("> 0.01", "> 0.03", "test rules", "alerts_test.yml"),
    ],
)
def test_promtool_rejects_a_broken_rule(tmp_path, old, new, command, name):
    folder = shutil.copytree(DEPLOY / "prometheus", tmp_path / "copy")
    run("promtool", *command.split(), folder / name)
    rules = folder / "alerts.yml"
    rules.write_text(edited(rules.read_text(), old, new))
    with pytest.raises(Failed, match="FAILED"):
        run("promtool", *command.split(), folder / name)

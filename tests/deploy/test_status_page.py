"""The status page, in headless Chromium."""

import http.server
import json
import re
import shutil
import threading
from pathlib import Path

import pytest
from programs import Server, cli, get, load, wait_until
from selenium import webdriver

CHARTS = ("requests", "latency", "kernels", "memory")


class Proxy(http.server.ThreadingHTTPServer):
    """Serves a server's pages under /prefix/, or in their place those in `pages`."""

    def __init__(self, target, pages):
        self.pages = pages

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                name = self.path.removeprefix("/prefix/")
                try:
                    text = pages[name]() if name in pages else get(f"{target}/{name}")
                except OSError:
                    return self.send_error(502)
                self.send_response(200)
                self.send_header("Content-Type", "text/plain" if name else "text/html")
                self.end_headers()
                self.wfile.write(text.encode())

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/prefix/"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Browser(webdriver.Chrome):
    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText ?? e.textContent)"
        return self.execute_script(script, selector)

    def facts(self, name):
        return dict(text.split("\n") for text in self.texts(f"#{name} div"))

    def legend(self, chart):
        return " | ".join(self.texts(f"#{chart} .legend span"))

    def lines(self, chart):
        """The width of each, in pixels."""
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.getBBox().width)"
        return self.execute_script(script, f"#{chart} path")

    def wait_for_state(self, state):
        wait_until(lambda: self.texts("#state") == [state])

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1}
        self.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride", size | {"mobile": False}
        )


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.add_argument("--headless")
    options.add_argument("--no-sandbox")  # the sandbox refuses root
    options.add_argument("--disable-dev-shm-usage")
    options.add_argument("--no-proxy-server")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with Browser(options, webdriver.ChromeService(shutil.which("chromedriver"))) as it:
        yield it


@pytest.fixture
def show(browser, server, stack, pytestconfig):
    """Opens the server's page; through a proxy only if some page is to be replaced."""

    def show(**pages):
        if draft := pytestconfig.getoption("--status-page"):
            pages[""] = Path(draft).read_text
        url = f"http://{server.http}"
        if pages:
            url = stack.enter_context(Proxy(url, pages)).url
        browser.resize(1200, 790)
        browser.get_log("browser")
        browser.get(url)
        stack.callback(browser.get, "about:blank")
        browser.wait_for_state("live")
        return url

    return show


def test_it_shows_the_device_and_draws_a_load(browser, server, show):
    url = show()
    info = json.loads(get(f"http://{server.http}/info"))
    assert browser.texts("#device") == [f"{info['device_name']} (cpu)"]
    assert browser.facts("limits").keys() == info["limits"].keys()
    assert browser.facts("limits")["tree_steps"] == "65,536"
    assert browser.facts("limits")["message_bytes"] == "64 MiB"
    assert browser.facts("totals")["Calls"] == "0"
    assert browser.lines("requests") == []

    def drawn():
        load(server.address, "--size=300", "--seconds=1", "--concurrency=4")
        return all(any(browser.lines(chart)) for chart in CHARTS)

    wait_until(drawn)
    calls = f"{server.metrics('warpcalc_requests_total')[0]:,.0f}"
    wait_until(lambda: browser.facts("totals")["Calls"] == calls)
    assert "p99" in browser.legend("latency")

    fetched = "return performance.getEntriesByType('resource').map(one => one.name)"
    assert set(browser.execute_script(fetched)) == {
        f"{url.rstrip('/')}/{name}" for name in ("info", "metrics")
    }
    assert browser.get_log("browser") == []
    browser.resize(360, 700)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360


def test_its_figures_are_right_and_its_urls_relative(browser, show):
    scrapes = []

    def metrics():
        scrapes.append(n := len(scrapes))
        buckets = {"0.001": 20, "0.01": 80, "0.1": 95, "1": 100, "+Inf": 100}
        return "\n".join(
            [
                "# HELP warpcalc_queued_work_seconds 7",
                "warpcalc_queued_work_seconds 2.5e-03",
                'warpcalc_requests_total{code="OK",workload="pi"} 1230',
                'warpcalc_requests_total{code="INTERNAL",workload="scan"} 4',
                'warpcalc_device_memory_bytes{state="in_use"} 1572864',
                *(
                    f'warpcalc_request_duration_seconds_bucket{{le="{le}"}} {n * count}'
                    for le, count in buckets.items()
                ),
            ]
        )

    info = {"device": "cuda:0", "device_name": "<b>card</b>", "workers": 4}
    info["limits"] = {"device_memory": str(8 << 30)}
    show(metrics=metrics, info=lambda: json.dumps(info))
    wait_until(lambda: browser.legend("latency"))
    assert browser.legend("latency") == "p50 5.5 ms | p90 70 ms | p99 820 ms"
    assert browser.texts("#latency text")[2:] == ["1 ms", "10 ms", "100 ms", "1 s"]
    assert browser.texts("#memory text")[2:] == ["0", "768 KiB", "1.5 MiB"]
    assert browser.legend("memory") == "in use 1.5 MiB"
    assert browser.legend("requests") == ""  # the counters stand still
    totals = browser.facts("totals")
    assert (totals["Calls"], totals["Not OK"]) == ("1,234", "4")
    assert totals["Queued work"] == "2.5 ms"
    assert browser.texts("#device") == ["<b>card</b> (cuda:0)"]
    assert browser.texts("#pool") == ["of a pool of 8 GiB"]


def test_it_lists_named_clients_by_their_use(browser, stack, tmp_path):
    names = ['<b>"desk"\\', "constructor", "silent"]
    tokens = tmp_path / "tokens"
    tokens.write_text("".join(f"{n} {str(i) * 16}\n" for i, n in enumerate(names)))
    server = stack.enter_context(Server(f"--token-file={tokens}"))
    mine = tmp_path / "mine"
    for who, samples in (("1", 1000), ("0", 30_000_000), ("1", 1000)):
        mine.write_text(who * 16)
        cli(server.address, f"--token-file={mine}", "pi", f"--samples={samples}")
    browser.get(f"http://{server.http}")
    stack.callback(browser.get, "about:blank")
    browser.wait_for_state("live")
    rows = [row.split("\t") for row in browser.texts("#usage tr")]
    assert [(row[0], *row[3:]) for row in rows] == [
        (names[0], "1", "0"),
        (names[1], "2", "0"),
    ]


def test_it_follows_a_restart(browser, server, show, stack):
    show()
    load(server.address, "--calls=50", "--seconds=120")
    wait_until(lambda: browser.facts("totals")["Calls"] == "50")
    server.stop()
    browser.wait_for_state("no answer; retrying")
    stack.enter_context(Server("--device-memory=48MiB", http=server.http))
    browser.wait_for_state("live")
    assert browser.facts("limits")["device_memory"] == "48 MiB"
    assert browser.facts("totals")["Calls"] == "0"
    assert not re.search(r"NaN|undefined|-\d", browser.texts("main")[0])

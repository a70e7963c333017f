"""The page that `warpcalc risk --html` writes."""

import collections
import html.parser

import pytest

HEADER = "desk,underlying,type,style,quantity,spot,strike,rate,volatility,expiry_days\n"


def stock(desk, underlying, quantity):
    return f"{desk},{underlying},stock,,{quantity},100,,,,\n"


class Page(html.parser.HTMLParser):
    """Its tags, its attributes, and the pieces of text after each element with an id."""

    def __init__(self, path):
        super().__init__()
        self.bytes = path.stat().st_size
        self.tags = collections.Counter()
        self.attributes = collections.defaultdict(list)
        self.texts = collections.defaultdict(list)
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags[tag] += 1
        for name, value in attrs:
            self.attributes[name].append(value)

    def handle_data(self, data):
        if data.strip():
            self.texts[("", *self.attributes["id"])[-1]].append(data.strip())


@pytest.fixture
def draw(warpcalc, tmp_path):
    def run(positions, *words, scenarios=None, status=0):
        if scenarios:
            (tmp_path / "scenarios.csv").write_text(scenarios)
            words = [*words, "--scenarios", tmp_path / "scenarios.csv"]
        words = ["risk", "-", "--by", "desk", "--html", tmp_path / "page.html", *words]
        finished = warpcalc(*words, data=HEADER + positions)
        assert finished.status == status, finished.err
        assert finished.out.startswith("desk,")
        return Page(tmp_path / "page.html")

    return run


def test_it_has_maps_a_distribution_and_contributors(draw):
    positions = (
        stock("a", "ACME", 10)
        + stock("b", "BOLT", 300)
        + "a,ACME,put,european,2,100,120,0,0,30\n"
    )
    page = draw(positions, "--spot-shocks", "10%,-10%", "--vol-shocks", "0")
    assert page.texts["totals"][:6] == [
        "Value",
        "31,040",
        "today",
        "Worst case",
        "-3,080.00",
        "spot -10% vol +0",
    ]
    assert page.texts["group0"][2:] == ["vol +0", "-80", "80", "spot", "-10%", "+10%"]
    assert page.texts["group1"][2:5] == ["vol +0", "-3k", "3k"]
    assert page.attributes["class"].count("l6 worst") == 3
    assert page.tags["rect"] == 2
    assert "value at risk 3,080.00" in page.texts["distribution"]
    assert page.texts["contributors"][7:] == [
        *["3", "b", "BOLT stock", "300", "-3,000.00"],
        *["2", "a", "ACME stock", "10", "-100.00"],
        *["4", "a", "ACME 120 put, 30 days", "2", "20.00"],
    ]


def test_names_stay_text_and_nothing_is_loaded(draw):
    name = "</style><script>alert('&amp;')</script><img src=x>\" onclick=\"x"
    cell = '"' + name.replace('"', '""') + '"'
    page = draw(
        stock(cell, cell, 1),
        scenarios=f"scenario,underlying,spot_return\n{cell},{cell},-0.1\n",
    )
    assert not {"script", "img"} & set(page.tags)
    assert not {"src", "onclick"} & set(page.attributes)
    assert page.attributes["href"] == ["data:,", "#group0"]
    assert page.attributes["title"] == [name, name]
    assert page.texts["group0"][:3] == [
        name,
        f'worst case -10.00 in scenario "{name[:40]}..."',
        name,
    ]
    assert page.texts["contributors"][-4:] == [name, f"{name} stock", "1", "-10.00"]


def test_a_failed_position_leaves_no_total(draw):
    page = draw(
        stock("a", "ACME", 1) + stock("b", "ACME", "x"), "--preset", "tims", status=3
    )
    assert page.texts["failed"][1] == "See line 3: quantity is not a number"
    assert page.texts["totals"][:5] == ["Value", "-", "today", "Worst case", "-"]
    assert not {"distribution", "contributors"} & set(page.texts)
    assert "incomplete" in page.texts["groups"]
    assert "-15" in page.texts["group0"]


def test_thousands_of_groups_or_scenarios_keep_it_small(draw):
    positions = "".join(stock(f"g{n % 3000}", "ACME", n) for n in range(36_000))
    shocks = ",".join(f"{n}%" for n in range(-10, 11))
    page = draw(
        positions, "--spot-shocks", shocks, "--vol-shocks", "0,1%,2%,3%", "--summary"
    )
    assert page.bytes < 3e6
    assert page.texts["groups"][1].startswith("the worst 500 of 3,000 groups")
    assert ("group2999" in page.texts, "group0" in page.texts) == (True, False)
    assert page.texts["contributors"][7::5] == [str(36_001 - n) for n in range(12)]

    days = "".join(f"day {n},{n / 1e5 - 0.05}\n" for n in range(10_000))
    page = draw(stock("a", "ACME", 1), scenarios="scenario,spot_return\n" + days)
    assert page.bytes < 1e5
    assert page.attributes["title"][:48] == [f"day {n}" for n in range(48)]
    assert "48 worst scenarios of 10000" in page.texts["notes"][0]


def test_it_replaces_no_other_file_of_the_run(warpcalc, tmp_path):
    book = tmp_path / "book.csv"
    book.write_text(HEADER + stock("a", "ACME", 1))
    words = ["risk", book.name, "--preset", "span", "-o", "out", "--html"]
    for name in [book, "./out", "-"]:
        warpcalc.refuses(*words, name, cwd=tmp_path, saying="a file of its own")
    warpcalc.refuses(*words, "no/folder.html", cwd=tmp_path, saying="No such file")
    assert list(tmp_path.iterdir()) == [book]

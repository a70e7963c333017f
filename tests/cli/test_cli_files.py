"""Files as people save them: the clean file's result, or a message with the remedy."""

import csv
import datetime
import io

import pytest
from formulas import black_scholes

HEADER = "style,type,spot,strike,rate,dividend_yield,volatility,expiry_years"
BOOK = f"""{HEADER},note
european,call,1234.5,1200,0.05,0.01,0.25,0.5,café
european,put,100,95.5,-0.005,0,0.3,2,naïve
"""
FAR = 700_000  # more rows than a reader looks ahead


PRICES = [
    black_scholes(True, 1234.5, 1200, 0.05, 0.01, 0.25, 0.5),
    black_scholes(False, 100, 95.5, -0.005, 0, 0.3, 2),
]


def saved(text, change=lambda cell: cell, order=1, **dialect):
    out = io.StringIO()
    rows = [map(change, row[::order]) for row in csv.reader(io.StringIO(text))]
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def with_commas(cell):
    return cell.replace(".", ",")


# Each takes clean CSV to another form of the same table.
FORMS = {
    "semicolons": lambda text: saved(text, delimiter=";"),
    "tabs": lambda text: saved(text, delimiter="\t"),
    "pipes": lambda text: saved(text, delimiter="|"),
    "decimal commas": lambda text: saved(text, with_commas, delimiter=";"),
    "quoted decimal commas": lambda text: saved(text, with_commas),
    "all quoted": lambda text: saved(text, quoting=csv.QUOTE_ALL),
    "reversed": lambda text: saved(text, order=-1),
    "spaces": lambda text: saved(text, lambda cell: f" {cell}\u00a0"),
    "text formulas": lambda text: saved(text, lambda cell: f'="{cell}"'),
    "bare text formulas": lambda text: "\n".join(
        ",".join(f'="{cell}"' for cell in line.split(",")) for line in text.splitlines()
    ),
    "capitals": lambda text: text.upper().replace("NOTE", "note"),
    "unicode minus": lambda text: text.replace("-", "\u2212"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n , ,\n"),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "title": lambda text: '"Q1" report; final\nAccount:,12,"open\n\n' + text,
    "footnote": lambda text: text + "\nFigures are delayed.\n",
    "sep line": lambda text: "sep=^\r\n" + saved(text, delimiter="^"),
    "utf-8 mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: saved(text, delimiter="\t").encode("utf-16"),
    "utf-16 be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows": lambda text: saved(text).encode("cp1252"),
}


def prices(run):
    return pytest.approx([float(price) for price in run.column("price")], rel=1e-12)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_table_is_read_in_every_form(warpcalc, form):
    run = warpcalc.ok("price", "-", data=form(BOOK))
    assert prices(run) == PRICES
    assert "café" in run.out.lower()

    quotes = BOOK.replace("volatility", "price").replace("0.25,", f"{PRICES[0]},")
    run = warpcalc.ok(
        "implied-vol", "-", data=form(quotes.replace("0.3,", f"{PRICES[1]},"))
    )
    found = [float(cell) for cell in run.column("implied_volatility")]
    assert found == pytest.approx([0.25, 0.3])

    data = form("who,gain\nx,1.5\nx,-0.25\né,4\n")
    run = warpcalc.ok("scan", "-", "--column", "gain", "--by", "who", data=data)
    assert run.column("result") == ["1.5", "1.25", "4"]

    data = form(f"op,a,b\nmul,{10**30},-3\nadd,0xff,1\n")
    run = warpcalc.ok("bigint", "--file", "-", data=data)
    assert run.column("result") == [str(-3 * 10**30), "256"]
    assert (
        int(warpcalc.ok("bigint", "sum", "--file", "-", data=data).out) == 10**30 + 255
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_lists_are_read_in_any_encoding(warpcalc, encoding):
    data = "Bilan 2026\r\n\r\nDépenses\r\n1\u00a0234,5\r\n-0,5 €\r\n".encode(encoding)
    assert warpcalc.ok("scan", "-", data=data).out == "1234.5\n1234\n"
    data = '"1,000,000,000,000,000,000,000"\r\n'.encode(encoding)
    assert int(warpcalc.ok("bigint", "add", "@-", "1", data=data).out) == 10**21 + 1


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,234.5", "1234.5"),
        ("1.234,5", "1234.5"),
        ("1\u202f234,5", "1234.5"),
        ("1'234.5", "1234.5"),
        ("1,234,567", "1234567"),
        ("1.234.567", "1234567"),
        ("12,34,567", "1234567"),
        ("0,125", "0.125"),
        ("1234,567", "1234.567"),
        ("1.234", "1.234"),
        ("1,5E+3", "1500"),
        ("-$3.50", "-3.5"),
        ("($1,200.00)", "-1200"),
        ("3,5- EUR", "-3.5"),
        ("7.1 %", "0.071"),
        ("'12", "12"),
        ("－１２．５", "-12.5"),
        ("1,5;;", "1.5"),
    ],
)
def test_a_number_is_read_as_it_was_meant(warpcalc, cell, value):
    assert warpcalc.ok("scan", "-", data=cell).out == value + "\n"


@pytest.mark.parametrize(
    "cell",
    [
        "1,23,4",
        "1.2.3",
        "12 34",
        "1,234,56.7",
        "--1",
        "(-1)",
        "$5%",
        "5k",
        "1e",
        "1e999",
        "1-2",
        "?",
        "#DIV/0!",
        "ca. 5",
        "0x10",
    ],
)
def test_what_is_no_number_is_refused_on_any_line(warpcalc, cell):
    warpcalc.refuses("scan", "-", data=f"1\n{cell}\n", saying="line 2")
    warpcalc.refuses("scan", "-", data=f"{cell}\n1\n", saying="line 1")


@pytest.mark.parametrize(
    ("flags", "data", "point", "comma"),
    [
        ([], "1,234\n", "1234", "1.234"),
        (["--column", "v"], 'k,v\nx,"1,234"\n', "1234", "1.234"),
        (["--column", "v"], "k;v\nx;1.234\n", "1.234", "1234"),
        (["--column", "v"], "k\tv\nx\t1.234\n", "1.234", "1234"),
        (["--dtype", "i64"], "1.000\n", "1", "1000"),
    ],
)
def test_an_ambiguous_number_asks_for_the_decimal_mark(
    warpcalc, flags, data, point, comma
):
    words = ["scan", "-", *flags]
    place = 'line 2, column 2 ("v")' if "--column" in flags else "line 1"
    warpcalc.refuses(*words, data=data, saying=[place, "--decimal"])
    for mark, value in [("point", point), ("comma", comma)]:
        run = warpcalc.ok(*words, "--decimal", mark, data=data)
        assert run.out.strip().split(",")[-1] == value


def test_a_later_row_settles_the_decimal_mark(warpcalc):
    between = "0\n" * 100_000
    assert warpcalc.ok("scan", "-", data=f"1,234\n{between}0.5\n").out.endswith(
        "\n1234.5\n"
    )
    assert warpcalc.ok("scan", "-", data=f"1.234\n{between}0,5\n").out.endswith(
        "\n1234.5\n"
    )


def test_a_row_beyond_the_look_ahead_cannot_leave_a_misread(warpcalc, tmp_path):
    between = "0000000\n" * FAR
    out = tmp_path / "out"
    data = f"1.234\n{between}0,5\n"
    saying = [f"line {FAR + 2}", "line 1 was read", "--decimal"]
    warpcalc.refuses("scan", "-", "-o", out, data=data, saying=saying)
    warpcalc.refuses(
        "scan", "-", "-o", out, data=f"1,234\n{between}0.5\n", saying="line 1:"
    )
    assert not out.exists()


def test_numbers_with_decimal_commas_come_out_fit_for_the_next_command(warpcalc):
    data = FORMS["decimal commas"](BOOK).replace("1200", "1.200")
    priced = warpcalc.ok("price", "-", data=data)
    assert priced.column("strike") == ["1200", "95.5"]
    run = warpcalc.ok("implied-vol", "-", data=priced.out)
    assert [float(v) for v in run.column("implied_volatility")] == pytest.approx(
        [0.25, 0.3]
    )
    assert list(run.rows[0])[-3:] == ["input_status", "implied_volatility", "status"]


def test_an_integer_that_a_spreadsheet_rounded_is_refused(warpcalc):
    data = "op,a,b\nadd,1.25E+2,12.0\nadd,1,1.2E+25\n"
    words = ["bigint", "--file", "-"]
    warpcalc.refuses(
        *words, data=data, saying=['line 3, column 3 ("b")', "--exact-exponents"]
    )
    run = warpcalc.ok(*words, "--exact-exponents", data=data)
    assert run.column("result") == ["137", str(12 * 10**24 + 1)]
    warpcalc.refuses(
        "bigint", "isprime", "@-", data="1.2E+25", saying="--exact-exponents"
    )
    warpcalc.refuses(*words, data='op,a,b\nadd,"1,000",1\n', saying="--decimal")


@pytest.mark.parametrize(
    ("named", "encoding"),
    [("utf-16", "utf-16-le"), ("utf-16", "utf-16"), ("cp1251", "utf-8-sig")],
)
def test_a_named_encoding_yields_to_a_certain_one(warpcalc, named, encoding):
    run = warpcalc.ok("price", "-", "--encoding", named, data=BOOK.encode(encoding))
    assert (prices(run), run.column("note")) == (PRICES, ["café", "naïve"])


@pytest.mark.parametrize(
    "header",
    [
        "Exercise Style,C/P,S,K,r,q,vol,T",
        "STYLE,Call/Put,Underlying Price,Strike ($),Risk-Free Rate,Div. Yield,IV,Years",
        'style,Right,Spot (USD),StrikePrice,Interest,Yield,"Implied\nVolatility",Maturity',
    ],
)
def test_usual_aliases(warpcalc, header):
    data = f"{header}\nE,C,1234.5,1200,5%,1%,25%,0.5\nEuropean,Put,100,95.5,-0.5%,0,30%,2\n"
    assert prices(warpcalc.ok("price", "-", data=data)) == PRICES


FLAGS = ["--style", "european", "--type", "call", "--spot", "100", "--strike", "100"]


def price_one(warpcalc, data, *flags):
    return prices(warpcalc.ok("price", "-", *FLAGS, *flags, data=data))


def at_the_money(rate=0.05, volatility=0.2, years=1):
    return [black_scholes(True, 100, 100, rate, 0, volatility, years)]


def test_percent_comes_from_the_cell_the_header_or_a_flag(warpcalc):
    assert price_one(warpcalc, "Rate (%),IV %,T\n5,20%,1\n") == at_the_money()
    data = "rate,iv,T\n5,0.2,1\n"
    assert price_one(warpcalc, data, "--percent", "rate") == at_the_money()
    assert "--percent rate" in warpcalc.ok("price", "-", *FLAGS, data=data).err
    warpcalc.refuses(
        "price", "-", *FLAGS, "--rate", "5", data="iv,T\n0.2,1\n", saying="5% or 500%"
    )


def test_a_column_is_never_chosen_by_chance(warpcalc):
    words = ["price", "-", *FLAGS]
    data = "rate,Vol,IV,T\n0.05,3,0.2,1\n"
    warpcalc.refuses(*words, data=data, saying=['"Vol"', '"IV"', "--map volatility="])
    for flags in ["--map volatility=IV", "--map volatility=#3", "--ignore Vol"]:
        assert price_one(warpcalc, data, *flags.split()) == at_the_money()
    assert price_one(warpcalc, data.replace("IV", "volatility")) == at_the_money()
    warpcalc.refuses(*words, "--map", "volatility=x", data=data, saying="no column x")
    warpcalc.refuses(*words, "--map", "colour=IV", data=data, saying="expected one of")
    warpcalc.refuses(
        *words, data="r,iv,T,Dividend\n0,0.2,1,0.24\n", saying="--map dividend_yield"
    )


def test_a_flag_and_a_column_do_not_override_each_other(warpcalc):
    data = "Rate,iv,T\n0.01,0.2,1\n"
    saying = ["column 1", "--rate", '--ignore "Rate"']
    warpcalc.refuses("price", "-", *FLAGS, "--rate", "5%", data=data, saying=saying)
    assert (
        price_one(warpcalc, data, "--rate", "5%", "--ignore", "Rate") == at_the_money()
    )
    warpcalc.refuses(
        "price", "-", *FLAGS, data="iv,T\n0.2,1\n", saying="--rate for every row"
    )


def book_of(expiry, *cells):
    return f"r;iv;{expiry}\n" + "".join(f"5%;20%;{cell}\n" for cell in cells)


AS_OF = ["--as-of", "2027-01-15"]


@pytest.mark.parametrize(
    "cell",
    [
        "2027-03-19",
        "2027/3/19",
        "20270319",
        "19.03.2027",
        "3/19/27",
        "19-Mar-27",
        "19MAR2027",
        "63d",
        "63 days",
        "March 19th, 2027",
        "Fri Mar 19 '27",
        "2027-03-19T16:00:00Z",
        "3/19/2027 4:00 PM",
    ],
)
def test_an_expiry_is_read_as_actual_365(warpcalc, cell):
    expected = at_the_money(years=63 / 365)
    assert price_one(warpcalc, book_of("Expiration", cell), *AS_OF) == expected
    assert price_one(warpcalc, "r,iv\n5%,20%\n", *AS_OF, "--expiry", cell) == expected


def test_an_ambiguous_expiry_asks(warpcalc):
    def refuses(cells, *saying, flags=AS_OF):
        data = book_of("Expiry", *cells)
        warpcalc.refuses("price", "-", *FLAGS, *flags, data=data, saying=saying)

    def days(cells, *flags):
        return price_one(warpcalc, book_of("Expiry", *cells), *AS_OF, *flags)

    def worth(*counts):
        return [at_the_money(years=count / 365)[0] for count in counts]

    refuses(["03/04/2027"], 'line 2, column 3 ("Expiry")', "--date-order")
    assert days(["03/04/2027"], "--date-order", "dmy") == worth(78)
    assert days(["03/04/2027"], "--date-order", "mdy") == worth(48)
    assert days(["27/03/04"], "--date-order", "ymd") == worth(48)
    refuses(["27/03/29"], "line 2", "--date-order ymd")
    assert days(["27/03/27"]) == worth(71)
    assert days(["19/03/27"]) == worth(63)
    refuses(["2027-03-19"], "--as-of: got", flags=["--as-of", "27/01/15"])
    assert days(["03/04/2027", "03/19/2027"]) == worth(48, 63)
    refuses(["19/03/2027", "03/19/2027"], "line 3", "line 2 was read", "--date-order")
    refuses(["2027-03-19"], "--as-of", flags=[])
    refuses(["2027-03-19"], "--as-of: got", flags=["--as-of", "01/02/2027"])
    refuses(["46465"], "--date-order serial")
    assert days(["46465"], "--date-order", "serial") == worth(63)
    refuses(["63"], "--map expiry_days")
    assert days(["63"], "--map", "expiry_days=Expiry") == worth(63)
    assert price_one(warpcalc, book_of("Expiration;DTE", "03/04/2027;63")) == worth(63)
    today = datetime.datetime.now().astimezone().date()
    later = book_of("Expiry", today + datetime.timedelta(days=63))
    assert price_one(warpcalc, later, "--as-of", "today") in [worth(63), worth(62)]


def test_an_impossible_or_past_date_fails_its_row(warpcalc):
    data = book_of("Expiry", "2027-02-30", "2027-01-14")
    run = warpcalc("price", "-", *FLAGS, *AS_OF, data=data)
    assert run.column("status") == [
        "expiry is not a number or a date",
        "it expired before --as-of",
    ]


def test_dividends_may_have_dates(warpcalc):
    data = "r,iv,T\n5%,20%,1\n"
    dated = warpcalc.ok(
        "price", "-", *FLAGS, *AS_OF, "--dividends", "2027-03-29:2", data=data
    )
    assert (
        dated.out
        == warpcalc.ok("price", "-", *FLAGS, "--dividends", "0.2:2", data=data).out
    )
    assert float(dated.rows[0]["price"]) < at_the_money()[0] - 1


def test_a_brokers_chain_is_priced_as_it_was_exported(warpcalc, examples):
    words = [
        examples / "broker_chain.csv",
        *AS_OF,
        "--rate",
        "5%",
        "--style",
        "european",
    ]
    rows = warpcalc.ok("price", *words).rows
    assert len(rows) == 12
    assert all(float(r["Bid"]) < float(r["price"]) < float(r["Ask"]) for r in rows)

    def implied(*flags):
        run = warpcalc.ok("implied-vol", *words, *flags)
        return [float(cell) for cell in run.column("implied_volatility")]

    quoted = [float(row["Implied Volatility"][:-1]) / 100 for row in rows]
    assert implied("--mid") == pytest.approx(quoted, abs=2e-4)
    assert implied() == implied("--mid") != implied("--map", "price=Last")


def test_a_row_of_totals_is_not_added_in(warpcalc):
    words = ["scan", "-", "--column", "v"]
    data = "k,v\na,1\nb,2\nGrand Total:,3\n"
    warpcalc.refuses(*words, data=data, saying=["line 4", "--totals"])
    assert warpcalc.ok(*words, "--totals", "skip", data=data).column("result") == [
        "1",
        "3",
    ]
    skipped = warpcalc.ok(*words, "--totals", "skip", data=data + "Total Gas,4\n").err
    assert "Grand Total" in skipped
    assert "Total Gas" in skipped
    assert warpcalc.ok(*words, "--totals", "keep", data=data).column("result") == [
        "1",
        "3",
        "6",
    ]


def test_a_missing_value_is_not_taken_for_a_footnote(warpcalc):
    run = warpcalc.ok("scan", "-", "--column", "v", data="k,v\nNew York,\n")
    assert run.out == "k,v,result\nNew York,,\n"


def test_an_extra_cell_passes_only_if_it_cannot_hide_a_shift(warpcalc):
    assert price_one(warpcalc, "r,iv,T\n0.05,0.2,1,\n") == at_the_money()
    warpcalc.refuses(
        "scan", "-", "--column", "v", data="v,note\n1,000,\n", saying="3 cells"
    )


def test_a_table_without_its_column_named_is_refused(warpcalc):
    warpcalc.refuses("scan", "-", data="day,gain\n1,5\n", saying="--column")


def test_a_delimiter_can_be_named(warpcalc):
    run = warpcalc.ok(
        "scan", "-", "--column", "v", "--delimiter", ":", data="k:v\na:1\n"
    )
    assert run.out == "k,v,result\na,1,1\n"


def test_a_title_that_is_the_columns_name_is_not_the_header(warpcalc):
    run = warpcalc.ok("scan", "-", "--column", "gain", data="Gain,\nday,gain\n1,5\n")
    assert run.out == "day,gain,result\n1,5,5\n"


def test_keys_that_look_alike_are_one_group_or_get_a_note(warpcalc):
    words = ["scan", "-", "--column", "v", "--by", "k"]
    run = warpcalc.ok(*words, data="k,v\nNew York,1\nNew\u00a0York ,2\n")
    assert run.column("result") == ["1", "3"]
    for first, second in [("abc", "ABC"), ("\u00e9", "e\u0301")]:
        run = warpcalc.ok(*words, data=f"k,v\n{first},1\n{second},2\n")
        assert "spelt another way" in run.err


def test_only_prose_at_the_end_is_a_footnote(warpcalc):
    header, first, second = BOOK.splitlines()
    for rows in [[first, "a torn row", second], [first, second.replace(",", "; ")]]:
        run = warpcalc("price", "-", data="\n".join([header, *rows]))
        assert (run.status, len(run.rows)) == (3, len(rows))


def test_what_may_be_a_slip_gets_a_note(warpcalc):
    run = warpcalc.ok("bigint", "--file", "-", data="op,a,b,m\nadd,1,000,2\n")
    assert 'line 2, column 4 ("m"): the operation has no use' in run.err
    run = warpcalc.ok("scan", "-", "--column", "v", data="k,v\na,1\nb,2\n,3\n")
    assert "if it holds totals" in run.err

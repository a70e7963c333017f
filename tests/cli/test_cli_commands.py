"""Each command on clean input."""

import json
import math
import struct

import pytest

HEADER = "style,type,spot,strike,rate,dividend_yield,volatility,expiry_years\n"


def test_price_repeats_the_input_and_marks_bad_rows(warpcalc):
    header = "note,Type,style,spot,strike,rate,Dividend Yield,volatility,expiry_years"
    rows = [
        '"a, ""b""\nc",PUT, american,50,100,0.05,0,0.2,1',
        "d,put,bermudan,50,100,0.05,0,0.2,1",
        "e,put,european,50,100,five,0,0.2,1",
        "f,put,european,,100,0.05,0,0.2,1",
        "g,call,european,50,100,0.05,0,20,1",
    ]
    run = warpcalc("price", "-", "--steps", "50", data="\r\n\r\n".join([header, *rows]))
    assert run.status == 3
    assert run.out == (
        f"{header},price,status\n"
        f"{rows[0]},50,ok\n"
        f"{rows[1]},,style must be american or european\n"
        f"{rows[2]},,rate is not a number\n"
        f"{rows[3]},,spot is missing\n"
        f"{rows[4]},,volatility is above 10; is it in percent? (0.2 is 20%)\n"
    )
    assert "5 options on cpu" in run.err
    assert "line 6: style must be" in run.err
    assert "4 rows failed" in run.err


def test_price_keeps_rows_in_order_over_many_messages(warpcalc):
    spots = range(1, 100_001)
    rows = [f"european,call,{spot},1,0,0,0.2,0" for spot in spots]
    run = warpcalc.ok("price", "-", data=HEADER + "\n".join(rows))
    expected = [f"{row},{spot - 1},ok" for row, spot in zip(rows, spots)]
    assert run.out.splitlines()[1:] == expected


def test_price_gives_greeks_and_reads_dividends(warpcalc):
    run = warpcalc(
        *["price", "-", "--greeks"],
        data=HEADER.replace("\n", ",dividends\n")
        + "american,put,50,100,0.05,0,0.2,1,\n"
        "american,call,2900,2800,0,0,0.2,0.07671232876712329, 0.07397260273972603 : 40;\n"
        "american,put,50,100,0.05,0,0.2,1,0.5=1\n",
    )
    assert "dividends,price,delta,gamma,theta,vega,rho,status\n" in run.out
    assert "1,,50,-1,0,0,0,0,ok\n" in run.out
    assert "40;,124.30" in run.out
    assert "0.5=1,,,,,,,dividends must be time:amount" in run.out


def test_implied_vol_reads_prices(warpcalc):
    run = warpcalc(
        *["implied-vol", "-"],
        data=HEADER.replace("volatility", "price")
        + "european,call,100,100,0.05,0,10.4505836,1\n"
        "american,put,70,100,0.05,0,30,1\n",
    )
    assert run.status == 3
    assert run.column("status") == ["ok", "not identifiable"]
    assert float(run.rows[0]["implied_volatility"]) == pytest.approx(0.2, abs=1e-7)


@pytest.mark.parametrize(
    ("words", "data", "message"),
    [
        ("price missing.csv", "", "missing.csv: No such file"),
        ("price /", "", "Is a directory"),
        ("price -", "", "is empty"),
        ("price -", "style,type\n", "no column spot"),
        ("price -", "spot," + HEADER, "two columns named spot"),
        ("price -", HEADER + "a,put,1,000,100,0,0,0.2,1\n", "line 2: the row has 9"),
        ("price -", HEADER + '"american,put\n', "inside a quoted cell"),
        ("price - --steps 0", HEADER + "american,put,1,1,0,0,0.2,1\n", "steps: got 0"),
        ("pi --samples 1.5", "", "--samples: got 1.5"),
        ("pi --samples 0", "", "at least 1"),
        ("pi --target-error 0", "", "above 0"),
        ("pi --target-error nan", "", "above 0"),
        ("scan - --dtype i32", "1\n2.5\n", 'line 2: got "2.5"'),
        ("scan - --dtype u32", "4294967295\n1\n", "index 1"),
        ("scan - --op mean", "", "expected sum|min|max|"),
        ("scan - --column v", "v\n1\n?\n3\n", "line 3"),
        ("scan - --column loss", "gain\n1\n", "no column loss"),
        ("bigint --file -", 'op,a,b\nadd,"12"34,1\n', "line 2: a cell goes on"),
        ("bigint add 1,2 3", "", "not a decimal"),
        ("bigint modexp 1 2", "", "takes A B M"),
        ("bigint sum --file -", "a\n1\n1.5\n", "line 3"),
        ("bigint product --file -", 'a\n2\n""\n', "line 3"),
        ("bigint add @- 1", "1\n2\n", "one number"),
        ("bigint sum [1,2]", "", "not a decimal"),
        ("bigint modinv 2 4", "", "no inverse"),
        ("--timeout 0 info", "", "--timeout: got 0"),
        ("--json --csv info", "", "either"),
        ("--local --server a:1 info", "", "--local"),
        ("prize", "", "prize"),
        ("", "", "subcommand"),
    ],
)
def test_bad_input_says_where(warpcalc, words, data, message):
    warpcalc.refuses(*words.split(), data=data, saying=message)


def test_an_empty_value_is_not_taken_for_none(warpcalc):
    warpcalc.refuses("bigint", "product", "2", "--modulus", "", saying="--modulus")


def count_hits(seed, first, samples):
    word = 2**32
    hits = 0
    for n in range(first, first + samples):
        x = [n // 2 % word, n // 2 // word, 0, 0]
        for turn in range(10):
            left, right = x[0] * 0xD2511F53, x[2] * 0xCD9E8D57
            low = (seed + turn * 0x9E3779B9) % word
            high = (seed // word + turn * 0xBB67AE85) % word
            x = [
                right // word ^ x[1] ^ low,
                right % word,
                left // word ^ x[3] ^ high,
                left % word,
            ]
        i, j = x[n % 2 * 2 :][:2]
        hits += i * (i + 1) + j * (j + 1) < 2**64
    return hits


def test_pi_prints_json_and_csv(warpcalc):
    seed = 2**64 - 1
    words = ["pi", "--samples", "1.5e3", "--seed", str(seed), "--first-sample", "010"]
    result = json.loads(warpcalc.ok(*words, "--json").out)
    assert result["hits"] == count_hits(seed, 10, 1500)
    assert (result["seed"], result["samples"]) == (seed, 1500)
    assert result["low"] < result["estimate"] < result["high"]
    assert warpcalc.ok(*words).rows == [{k: str(v) for k, v in result.items()}]


def test_pi_runs_to_a_target_and_says_why_it_stopped(warpcalc):
    words = [
        "pi",
        "--method",
        "sobol",
        "--target-error",
        "1e-5",
        "--seed",
        "7",
        "--json",
    ]
    result = json.loads(warpcalc.ok(*words).out)
    assert result["stop"] == "target_error"
    assert result["high"] - result["low"] <= 2e-5
    assert json.loads(warpcalc.ok(*words).out) == result
    words = ["pi", "--target-error", "1e-9"]
    assert warpcalc.ok(*words, "--samples", "100").column("stop") == ["samples"]
    assert "about 1e+19 samples" in warpcalc(*words).err


@pytest.mark.parametrize(
    ("flags", "data", "expected"),
    [
        ("", "0.1\n0.2\n\n1e8\n", "0.1 0.30000000000000004 100000000.3"),
        ("--dtype f32 --op max --exclusive", "0.1\nnan\n3", "-inf 0.1 nan"),
        ("--dtype u64 --wrap", "18446744073709551615\n+2\n", "18446744073709551615 1"),
        ("--dtype u32 --widen", "4294967295\n1\n", "4294967295 4294967296"),
        ("--op linear --coefficient 2 --initial 1", "1\n1\n", "3 7"),
        ("--op xor", "5\n3\n", "5 6"),
        ("", "", ""),
    ],
)
def test_scan_prints_the_shortest_exact_digits(warpcalc, flags, data, expected):
    run = warpcalc.ok("scan", "-", *flags.split(), data=data)
    assert run.out.splitlines() == expected.split()


def test_scan_does_not_round_integers_in_silence(warpcalc):
    odd = f"{2**53 + 1}\n"
    warpcalc.refuses("scan", "-", data="1\n" + odd, saying=["line 2", "--dtype i64"])
    assert warpcalc.ok("scan", "-", "--dtype", "i64", data=odd).out == odd
    assert warpcalc.ok("scan", "-", "--dtype", "f64", data=odd).out == f"{2**53}\n"
    assert "--dtype i64" in warpcalc.ok("scan", "-", data=f"{2**53 - 1}\n2\n").err
    assert "--dtype" not in warpcalc.ok("scan", "-", data="1e300\n2\n").err


def test_scan_in_reverse_keeps_a_table_larger_than_its_memory_in_order(warpcalc):
    count = 150_001
    rows = [f"{i // 1000},1,{i:0200}" for i in range(count)]
    words = ["scan", "-", "--column", "v", "--by", "key", "--runs", "--reverse"]
    data = "\n".join(["key,v,note", *rows])
    expected = [
        f"{row},{min(1000 - i % 1000, count - i)}" for i, row in enumerate(rows)
    ]
    assert warpcalc.ok(*words, data=data).out.splitlines()[1:] == expected
    run = warpcalc(*words, data=data, env={"TMPDIR": "/nonexistent"})
    assert (run.status, "TMPDIR" in run.err) == (1, True)


@pytest.mark.parametrize("count", [0, 300_000])
def test_scan_writes_and_reads_numpy_arrays(warpcalc, tmp_path, count):
    path = tmp_path / "sums.NPY"
    warpcalc.ok("scan", "-", "--dtype", "i64", "-o", path, data="1\n" * count)
    array = path.read_bytes()
    assert f"'shape': ({count},)".encode() in array[:128]
    assert array[128:] == struct.pack(f"<{count}q", *range(1, count + 1))
    run = warpcalc.ok("scan", path, "--op", "max", "--reverse")
    assert run.out == f"{count}\n" * count


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("mul -0x10 -18446744073709551616", [2**68]),
        ("modexp -2 3 7", [6]),
        ("divmod -7 2", [-3, -1]),
        ("divmod -7 2 --floor", [-4, 1]),
        ("modinv 3 10", [7]),
        ("isprime 97", [1]),
        ("isqrt 99", [9]),
        ("pow -3 41", [-(3**41)]),
        ("gcd @- 96 --hex", ["0x10"]),
        ("product 2 -3 4 --modulus 7", [4]),
        ("sub -- -1 -2", [1]),
        ("-- sub -1 -2", [1]),
        ("--hex sub 1 -- -0xf", ["0x10"]),
        ("add 1,000,000 1_000", [1_001_000]),
    ],
)
def test_bigint_has_every_operation(warpcalc, words, expected):
    run = warpcalc.ok("bigint", *words.split(), data=" 80\n\n")
    assert run.out == "".join(f"{value}\n" for value in expected)


def test_bigint_reads_rows(warpcalc):
    run = warpcalc(
        *["bigint", "--file", "-"],
        data="op,a,b,m\nsub,1,2\nadd,1.5,1,\nsum,1,1,\nMODEXP,2,10,1001\ndivmod,7,2\ndivmod,1,0\n",
    )
    assert run.status == 3
    assert run.out.startswith("op,a,b,m,result,remainder,status\nsub,1,2,,-1,,ok\n")
    assert run.column("result") == ["-1", "", "", "23", "3", ""]
    assert run.column("remainder") == ["", "", "", "", "1", ""]
    starts = [status[:7] for status in run.column("status")]
    assert starts == ["ok", "an oper", "op must", "ok", "ok", "divisio"]


def test_bigint_folds_a_long_file(warpcalc):
    values = range(1, 100_001)
    data = "a\n" + "\n".join(map(str, values))
    run = warpcalc.ok("bigint", "sum", "--file", "-", data=data)
    assert (int(run.out), "100000 values" in run.err) == (sum(values), True)
    run = warpcalc.ok(
        "bigint", "product", "--file", "-", "--modulus", "100003", data=data
    )
    assert int(run.out) == math.factorial(100_000) % 100_003


def test_bigint_folds_by_group(warpcalc):
    values = [3**k for k in range(4000)]
    data = "Team,a\n" + "".join(f"t{k % 3},{x}\n" for k, x in enumerate(values))
    words = ["bigint", "sum", "--file", "-", "--by", "team"]
    run = warpcalc.ok(*words, data=data)
    assert run.column("Team") == ["t0", "t1", "t2"]
    assert run.column("result") == [str(sum(values[k::3])) for k in range(3)]
    words = ["bigint", "product", "--file", "-", "--by", "k", "--modulus", "7"]
    run = warpcalc.ok(*words, data="a,k\n2,y\n3,\n5,y\n")
    assert run.out == "k,result\ny,3\n,3\n"
    warpcalc.refuses(*words, data="a,j\n2,y\n", saying="k")
    warpcalc.refuses(*words, data=f"a,k\n2,y\n{2**17000:#x},x\n3,y\n", saying="line 3")
    warpcalc.refuses("bigint", "sum", "1", "--by", "k", saying="--file")


def test_bigint_keys_that_look_alike_are_one_group_or_get_a_note(warpcalc):
    words = ["bigint", "sum", "--file", "-", "--by", "k"]
    run = warpcalc.ok(*words, data="k,a\nNew York,1\nNew\u00a0York ,2\n")
    assert (run.out, "spelt" in run.err) == ("k,result\nNew York,3\n", False)
    for first, second in [("abc", "ABC"), ("\u00e9", "e\u0301")]:
        run = warpcalc.ok(*words, data=f"k,a\n{first},1\nx,2\n{second},4\n")
        assert run.column("result") == ["1", "2", "4"]
        assert "spelt another way" in run.err


def test_bigint_names_the_line_of_a_result_that_is_too_long(warpcalc):
    data = "op,a,b\n" + "add,1,2\n" * 40_000 + "pow,3,10000000000\n"
    run = warpcalc("bigint", "--file", "-", data=data)
    assert run.status != 0
    assert "line 40002: result: operand_bits" in run.err


def test_bigint_batch_gcd_takes_a_plain_list(warpcalc):
    words = ["bigint", "batch-gcd", "--file", "-"]
    run = warpcalc.ok(*words, data="\n0xf\n\n35\r\n11")
    assert run.out == "a,gcd,status\n0xf,5,ok\n35,5,ok\n11,1,ok\n"
    assert warpcalc.ok(*words, data="15\n").column("gcd") == ["1"]
    assert warpcalc.ok(*words, data="2024\na\n6\n9\n").column("gcd") == ["3", "3"]
    warpcalc.refuses(*words, data="15\nx\n", saying="line 2")
    warpcalc.refuses(*words, data=f"{2**17000:#x}\n3\n", saying="line 1")


def test_bigint_batch_gcd_appends_a_column(warpcalc):
    words = ["bigint", "batch-gcd", "--file", "-"]
    run = warpcalc(*words, data="key,a\nw,15\nx,0\ny,0x23\nz,11\n")
    assert run.status == 3
    assert run.out.startswith("key,a,gcd,status\nw,15,5,ok\n")
    assert run.column("gcd") == ["5", "", "5", "1"]
    run = warpcalc.ok(*words, data="a\n6\n" + "1\n" * 40_000 + "10\n")
    assert run.column("gcd") == ["2"] + ["1"] * 40_000 + ["2"]
    assert warpcalc.ok(*words, data="a\n").out == "a,gcd,status\n"


def test_pi_prints_digits(warpcalc):
    assert warpcalc.ok("pi", "--digits", "4").out == "3.1415\n"
    assert warpcalc.ok("pi", "--digits", "1", "--json").out == '{"pi":"3.1"}\n'
    text = warpcalc.ok("pi", "--digits", "1e5").out
    assert (len(text), text[763:769]) == (100_003, "999999")
    warpcalc.refuses("pi", "--digits", "0", saying="digits")
    warpcalc.refuses("pi", "--digits", "5", "--seed", "1", saying="--digits")


def test_bigint_reads_integers_longer_than_any_other_row(warpcalc):
    digits = 5_000_000
    long, expected = "0x" + "f" * digits, "0x1" + "0" * digits
    assert (
        warpcalc.ok("bigint", "add", "@-", "1", "--hex", data=long).out
        == expected + "\n"
    )
    run = warpcalc.ok(
        "bigint", "--file", "-", "--hex", data=f'op,a,b\nadd,"{long}",1\n'
    )
    assert run.out.endswith(f",1,{expected},,ok\n")


@pytest.mark.parametrize(
    ("words", "row"), [("", "isprime,{},"), ("product --modulus 7", "x,{},2")]
)
def test_an_oversized_integer_is_reported_with_its_line(warpcalc, words, row):
    rows = [row.format(3)] * 300_000 + [row.format("0x" + "f" * 5000), row.format(3)]
    saying = ["line 300003: a: got at least", "modular_bits"]
    data = "\n".join(["op,a,b", "", *rows])
    warpcalc.refuses("bigint", *words.split(), "--file", "-", data=data, saying=saying)


def test_info_gives_the_limits(warpcalc):
    info = json.loads(warpcalc.ok("info", "--json").out)
    assert (info["device"], info["limits"]["tree_steps"]) == ("cpu", 65536)
    assert warpcalc.ok("info").column("message_bytes") == [str(64 << 20)]

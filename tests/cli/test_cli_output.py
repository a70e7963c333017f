"""What is printed, in a pipe and on a terminal; help and completion."""

import csv
import io
import json
import re
import shutil
import signal
import subprocess

import pytest

COMMANDS = [
    "price",
    "implied-vol",
    "risk",
    "simulate",
    "pi",
    "scan",
    "bigint",
    "info",
    "load",
    "completion",
]


def test_text_cannot_become_a_formula_while_numbers_stay(warpcalc):
    risky = [
        "=1+1",
        "+A1",
        "-2+3",
        "@SUM(A1)",
        "\tx",
        " =1",
        '=F("a,b")',
        "-1e5+A1",
        "-EUR5",
        "＝1",
    ]
    safe = [
        "-1.5",
        "+2",
        "-1e-5",
        "-3%",
        "-1,234.50",
        "-0xff",
        "-",
        "--",
        "a=b",
        "-inf",
    ]
    data = io.StringIO()
    csv.writer(data).writerows(
        [["=name", "v"], *([cell, "-1"] for cell in risky + safe)]
    )
    words = ["scan", "-", "--column", "v", "--op", "min"]
    run = warpcalc.ok(*words, data=data.getvalue())
    assert run.column("'=name") == ["'" + cell for cell in risky] + safe
    assert set(run.column("v") + run.column("result")) == {"-1"}
    rows = json.loads(warpcalc.ok(*words, "--json", data=data.getvalue()).out)
    assert [row["=name"] for row in rows] == risky + safe


def test_results_keep_their_names(warpcalc):
    data = "result,input_result,v\na,b,1\n"
    run = warpcalc.ok("scan", "-", "--column", "v", data=data)
    assert run.out == "input_input_result,input_result,v,result\na,b,1,1\n"


def test_every_command_prints_json(warpcalc):
    def printed(words, data=""):
        return json.loads(warpcalc(*words.split(), "--json", data=data).out)

    book = "price - --style a --type p --spot 1 --rate 0 --volatility 0.2 --expiry 0"
    assert printed(book, 'K,,x,x\n3,"\\""\n",,é\nbad\n') == [
        {"K": "3", "#2": '\\"\n', "x": "", "x#4": "é", "price": 2, "status": "ok"},
        {
            "K": "bad",
            "#2": "",
            "x": "",
            "x#4": "",
            "price": None,
            "status": "strike is not a number",
        },
    ]
    assert printed(book, "K\n") == []
    assert printed("scan - --op max --exclusive", "1.5\n2\n") == ["-inf", 1.5]
    assert printed("scan -") == []
    assert printed("bigint divmod 7 2") == {"result": "3", "remainder": "1"}
    assert printed("bigint --file -", "op,a\nisprime,7\n") == [
        {"op": "isprime", "a": "7", "result": "1", "remainder": None, "status": "ok"}
    ]


def test_a_terminal_gets_tables(warpcalc):
    words = ["scan", "-", "--column", "v"]
    data = "name,v\n東京,-1\n=a\x1b[0m,1000\n"
    assert warpcalc.on_terminal(*words).finish(data)[:3] == [
        "name       v  result",
        "東京      -1      -1",
        "=a [0m  1000     999",
    ]
    assert warpcalc.on_terminal(*words, "--csv").finish(data)[0] == "name,v,result"
    long = warpcalc.on_terminal(*words).finish("name,v\n" + "a,1\n" * 1500)
    assert long[1:1501] == [f"a     1  {i:6}" for i in range(1, 1501)]
    assert "  message_bytes    64 MiB" in warpcalc.on_terminal("info").finish()
    assert (
        "stop      samples" in warpcalc.on_terminal("pi", "--samples", "100").finish()
    )


def test_a_terminal_gets_no_controls_from_a_file_or_its_name(warpcalc, tmp_path):
    controls = "\x1b]0;x\x07\u009b\u202e\u2066"
    path = tmp_path / f"{controls}.csv"
    path.write_text(f"{controls}\nk{controls},v\n{controls},1\n")
    for flags in ["", "--csv", "--json", "--by v --dtype i32 --column k"]:
        words = ["scan", path, *flags.split()]
        words += [] if "--column" in flags else ["--column", "v"]
        shown = "".join(warpcalc.on_terminal(*words).finish())
        assert ".csv" in shown
        assert shown.isprintable()
    assert controls in warpcalc.ok("scan", path, "--column", "v").out


def test_an_output_file_holds_what_its_name_says(warpcalc, tmp_path):
    words = ["scan", "-", "--column", "v", "-o"]
    warpcalc.ok(*words, tmp_path / "a.JSON", data="v\n2\n")
    assert json.loads((tmp_path / "a.JSON").read_text()) == [{"v": "2", "result": 2}]
    for name in ["b.xlsx", "b.parquet", "b.csv.gz", "b.npz"]:
        warpcalc.refuses(*words, tmp_path / name, data="v\n2\n", saying="--csv")
    warpcalc.refuses("info", "-o", tmp_path / "b.npy", saying="cannot write a .npy")
    assert [path.name for path in tmp_path.iterdir()] == ["a.JSON"]
    warpcalc.ok(*words, tmp_path / "c.xls", "--csv", data="v\n2\n")
    assert (tmp_path / "c.xls").read_text() == "v,result\n2,2\n"


def test_a_terminal_gets_a_progress_bar_that_ctrl_c_erases(warpcalc):
    terminal = warpcalc.on_terminal("pi", "--samples", "3e10")
    assert re.search(r"\[[#.]{20}\] +\d+% .* samples  3\.14", terminal.read(until="+-"))
    terminal.process.send_signal(signal.SIGINT)
    assert terminal.finish() == []
    assert terminal.process.returncode == -signal.SIGINT


def test_a_stream_shows_its_count_so_far(warpcalc, tmp_path):
    terminal = warpcalc.on_terminal("scan", "-", "-o", tmp_path / "sums")
    terminal.process.stdin.write(b"1\n" * 200_000)
    terminal.process.stdin.flush()
    assert "131072 items done" in terminal.read(until="131072 items done")
    (line,) = terminal.finish()
    assert line.startswith("200000 items on cpu")


def test_a_pipe_gets_one_line_beside_the_results(warpcalc, examples):
    run = warpcalc.ok("price", examples / "book.csv")
    assert re.fullmatch(r"4 options on cpu in [^\r\n]*\n", run.err)


def test_version(warpcalc):
    assert re.fullmatch(r"\d+\.\d+\.\d+\n", warpcalc.ok("--version").out)


def help_of(warpcalc, command):
    return warpcalc.ok(*command.split(), "--help").out


def flags_in(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_has_examples_and_the_manual_has_its_flags(warpcalc, examples, command):
    usage, shown = help_of(warpcalc, command).split("Examples:\n")
    assert re.search(rf"^  .*warpcalc .*{command}", shown)
    assert flags_in(usage) <= flags_in((examples / "../docs/cli.md").read_text())


def test_bash_completes(warpcalc):
    script = warpcalc.ok("completion", "bash").out

    def offers(line):
        program = f"""{script}
            COMP_WORDS=(warpcalc "$@") COMP_CWORD=$#
            _warpcalc
            echo "${{COMPREPLY[@]}}" """
        words = ["bash", "-c", program, "bash", *line.split(" ")]
        return subprocess.check_output(words, text=True).split()

    assert offers("") == COMMANDS
    assert offers("--local p") == ["price", "pi"]
    assert offers("scan --op m") == ["min", "max"]
    assert offers("pi --method ") == ["plain", "sobol"]
    assert offers("risk --preset ") == ["span", "tims"]
    assert offers("bigint mod") == ["modmul", "modexp", "modinv"]
    assert offers("price ") == offers("-o ") == []
    common = flags_in(help_of(warpcalc, "").split("Examples")[0])
    for command in COMMANDS:
        own = flags_in(help_of(warpcalc, command).split("Examples")[0])
        assert set(offers(f"{command} --")) == own | common


@pytest.mark.skipif(not shutil.which("fish"), reason="needs fish")
def test_fish_completes(warpcalc):
    script = warpcalc.ok("completion", "fish").out

    def offers(line):
        words = [
            "fish",
            "--no-config",
            "-c",
            f"{script}\ncomplete -C 'warpcalc {line}'",
        ]
        lines = subprocess.check_output(words, text=True).splitlines()
        return {line.split("\t")[0] for line in lines}

    assert offers("") == set(COMMANDS)
    assert offers("scan --op m") == {"min", "max"}
    assert offers("price --greek") == {"--greeks"}


@pytest.mark.skipif(not shutil.which("zsh"), reason="needs zsh")
def test_zsh_completes(warpcalc, tmp_path):
    (tmp_path / "script").write_text(warpcalc.ok("completion", "zsh").out)
    (tmp_path / "book.csv").touch()
    program = r"""
        zmodload zsh/zpty
        zpty shell zsh -f -i
        zpty -w shell 'autoload compinit; compinit -u -D; source ./script'
        zpty -w shell 'warpcalc() { print -r -- "$*" >> typed }'
        for line; do zpty -w shell "warpcalc $line"$'\t'; done
        zpty -w shell exit
        zpty -r shell > /dev/null"""
    lines = [
        "--local imp",
        "scan - --op prod",
        "price --gr",
        "price bo",
        "bigint isp",
        "pi --js",
    ]
    subprocess.run(
        ["zsh", "-fc", program, "zsh", *lines], cwd=tmp_path, check=False, timeout=120
    )
    assert (tmp_path / "typed").read_text().splitlines() == [
        "--local implied-vol",
        "scan - --op product",
        "price --greeks",
        "price book.csv",
        "bigint isprime",
        "pi --json",
    ]

"""The symbolic-bayes command, and the examples of its page in the docs."""

import io
import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import mpmath
import pytest

import symbolic_bayes as sb
from symbolic_bayes.cli import main

ROOT = Path(__file__).parents[1]
PAIR = ["Normal(0,1)", "Normal(2,1.5)"]
WORKSHEET = """# Võ's example, with ½ as each prior
g1 := x -> exp(-x^2/2)/sqrt(2*Pi)/2:
saiso([g1(x), g1(x - 2)]);
Nhandang([g1(x), g1(x - 2), 0.5]);
"""
EXAMPLES = re.findall(
    r"^\$ symbolic-bayes (.*)\n((?:(?!\$ |```).*\n)*)",
    (ROOT / "docs/command-line.md").read_text("utf-8"),
    re.M,
)


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "paper.mpl").write_text(WORKSHEET, "utf-8")

    def run(*arguments):
        try:
            main(arguments)
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return run


@pytest.mark.slow
def test_the_entry_point_prints_the_table_without_loading_numpy():
    entry = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"][
        "symbolic-bayes"
    ]
    start = "import sys, {0}; {0}.{1}(); sys.exit('numpy' in sys.modules)".format(*entry.split(":"))
    arguments = [sys.executable, "-c", start, *PAIR, "--priors", "0.3", "0.7"]
    done = subprocess.run(arguments, capture_output=True, encoding="utf-8", check=True, cwd=ROOT)
    assert done.stdout == f"{sb.Problem(PAIR, [0.3, 0.7])}\n"


@pytest.mark.slow
@pytest.mark.parametrize(("line", "shown"), EXAMPLES, ids=[line for line, _ in EXAMPLES])
def test_the_docs_show_what_it_prints(line, shown, command):
    _, out, err = command(*shlex.split(re.sub(r" > [\w.]+$", "", line)))
    if shown:
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
        assert re.fullmatch(pattern, " ".join((out + err).split()))
    else:
        assert out and not err


@pytest.mark.parametrize(
    "priors",
    [["0.3,0.7"], ["3/10", "7/10"], ["[0.3,", "0.7]"], ["0.3 0.7"], ["3", "7", "--normalize"]],
)
def test_priors_as_people_type_them(priors, command):
    assert command(*PAIR, "--priors", *priors) == command(*PAIR, "--priors", "0.3", "0.7")


def test_a_loss_is_given_by_rows(command):
    assert (
        command(*PAIR, "--loss", "0,1", "5,0")[1] == f"{sb.Problem(PAIR, loss=[[0, 1], [5, 0]])}\n"
    )


def test_json_has_every_digit(command):
    found = json.loads(
        command(
            "Normal(0,1)", "Normal(80,1)", "--labels", 'nhóm "A"', "b", "--json", "--digits", "40"
        )[1]
    )
    assert found["winners"] == ['nhóm "A"', "b"]
    assert found["boundaries"][0]["exact"] == "40"
    with mpmath.workdps(50):
        assert abs(mpmath.mpf(found["error"]["decimal"]) / mpmath.ncdf(-40) - 1) < 1e-39


def test_json_of_cases_costs_and_planes(command):
    cases = json.loads(command("Normal(0,1)", "Normal(m,1)", "--json")[1])["cases"]
    assert {
        "condition": "m > 0",
        "boundaries": [{"exact": "m/2"}],
        "winners": [0, 1],
    }.items() <= cases[0].items()
    costs = json.loads(command("Uniform(0,2)", "Uniform(1,3)", "--reject", "0.25", "--json")[1])
    assert (costs["winners"], costs["risk"]["exact"]) == ([0, "REJECT", 1], "1/8")
    laws = [f"MultivariateNormal([{mean},0], [[1,0],[0,1]])" for mean in (0, 2)]
    plane = json.loads(command(*laws, "--json")[1])
    assert float(plane["error"]["decimal"]) == pytest.approx(float(mpmath.ncdf(-1)))


@pytest.mark.slow
def test_it_hands_over_to_export_explain_and_plot(command, tmp_path):
    problem = sb.Problem(PAIR)
    assert command(*PAIR, "--export", "c") == (0, sb.export(problem, "c"), "")
    assert command(*PAIR, "--explain")[1].strip() == str(sb.explain(problem)).strip()
    assert command(*PAIR, "--explain", "latex", "--plot", "rule.png")[1].startswith(
        "\\documentclass"
    )
    assert (tmp_path / "rule.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([], 2, "CLASS"),
        (["Normal(0,-1)", "Normal(1,1)"], 2, "sd > 0"),
        (["Normal(0,\n1", "Normal(1,1)"], 2, "Normal"),
        ([*PAIR, "--priors", "0.3", "0.3"], 2, "--normalize"),
        ([*PAIR, "--priors", "1"], 2, "2 numbers"),
        ([*PAIR, "--labels", "a", "a"], 2, "different names"),
        ([*PAIR, "--loss", "0,1", "5"], 2, "2 by 2"),
        ([*PAIR, "--digits", "0"], 2, "digits"),
        ([*PAIR, "--digits", "many"], 2, "--digits"),
        ([*PAIR, "--digits", "9", "--export", "c"], 2, "--digits"),
        ([*PAIR, "--export", "fortran"], 2, "choose one of"),
        ([*PAIR, "--json", "--explain"], 2, "not allowed"),
        ([*PAIR, "--plot", "no/such/folder.png"], 2, "no/such/folder.png"),
        ([*PAIR, "--plot", "rule.doc"], 2, "png"),
        (["Normal(m,1)", "Logistic(0,1)"], 1, "--subs"),
        (["Normal(m,1)", "Logistic(0,1)", "--subs", "m"], 2, "m=2"),
        (["Gamma(k,1)", "Gamma(k,2)", "--plot", "k.png"], 2, "for k; give them with --subs"),
        ([*PAIR, "--best-linear", "--digits", "30"], 2, "--digits is for the Bayes rule"),
        (["--explain", *PAIR], 2, "classes first"),
        (["--maple", "none.mpl"], 2, "none.mpl"),
        ([*PAIR, "--maple", "none.mpl"], 2, "nothing else"),
    ],
)
def test_an_error_is_one_line(arguments, status, words, command):
    code, out, err = command(*arguments)
    assert (code, out, err.count("\n")) == (status, "", 1)
    assert err.startswith("symbolic-bayes: ") and words in err


def test_words_may_start_with_a_minus(command):
    status, out, _ = command(*PAIR, "--loss", "-1,1", "1,-1", "--labels", "-a", "+a", "--json")
    assert status == 0 and json.loads(out)["winners"] == ["+a", "-a", "+a"]


def test_an_error_without_digits_is_estimated(command):
    classes = [f"Independent([Logistic({m},1), Laplace({m},1), Normal({m},1)])" for m in (0, 1, 3)]
    error = json.loads(command(*classes, "--json")[1])["error"]
    wanted = sb.Problem(classes).error_estimate(1e-3, seed=1).value
    assert float(error["estimate"]) == pytest.approx(wanted, abs=6e-3) and command(*classes)[0] == 0
    assert command(*classes, "--digits", "9")[0] == 1


def test_labels_may_be_one_word_and_late_classes_get_advice(capsys):
    main(["Normal(0,1)", "Normal(2,1)", "--labels", "a,b", "--json"])
    assert json.loads(capsys.readouterr().out)["winners"] == ["a", "b"]
    with pytest.raises(SystemExit):
        main(["--priors", "0.3", "0.7", "Normal(0,1)", "Normal(2,1)"])
    assert "write the classes first" in capsys.readouterr().err


def test_symbols_take_assumptions_and_values(command):
    general = ["Normal(0,1)", "Normal(m,1.5)"]
    assert command(*general, "--subs", "m=2") == command(*PAIR)
    found = json.loads(command("Normal(0,1)", "Normal(m,1)", "--assume", "m > 0", "--json")[1])
    assert [case["winners"] for case in found["cases"]] == [[0, 1]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_a_worksheet_saved_on_windows_runs(encoding, command, tmp_path):
    (tmp_path / "saved.mpl").write_text(WORKSHEET, encoding, newline="\r\n")
    error, winner = command("--maple", "saved.mpl")[1].splitlines()
    assert float(error) == pytest.approx(float(mpmath.ncdf(-1)), rel=1e-14)
    assert winner.startswith("f[1] = ")


@pytest.mark.parametrize(("text", "encoding"), [("1;", "utf-16"), ("<?xml?>", "utf-8")])
def test_a_worksheet_that_is_not_plain_text_is_refused(text, encoding, command, tmp_path):
    (tmp_path / "saved.mw").write_text(text, encoding)
    status, _, err = command("--maple", "saved.mw")
    assert status == 2
    assert "save it as Maple Input (.mpl), in UTF-8" in err


def test_a_worksheet_from_the_standard_input_is_refused_with_its_line(command, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"1;\nplot(x);")))
    status, out, err = command("--maple", "-")
    assert (status, out) == (2, "")
    assert err.startswith("symbolic-bayes: line 2: ")


@pytest.mark.slow
@pytest.mark.parametrize(("last", "status"), [("Normal(2,1.5)", 0), ("Normal(2,Φ(1)≥)", 2)])
def test_a_narrow_encoding(last, status):
    arguments = [sys.executable, "-c", "from symbolic_bayes.cli import main; main()", PAIR[0], last]
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(arguments, capture_output=True, cwd=ROOT, env=environment)
    assert done.returncode == status
    assert ("≤" in done.stdout.decode("utf-8")) == (status == 0)

"""The README's commands run, and every public name is in the reference and has an example."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import symbolic_bayes as sb
from symbolic_bayes.cli import main

ROOT = Path(__file__).parents[1]
COMMANDS = [
    shlex.split(line.split(" && ")[-1])
    for line in re.findall(r"^python3 .*", (ROOT / "README.md").read_text("utf-8"), re.M)
]
MODULES = [sb, sb.detection, sb.learning, sb.genetic, sb.regression]


def test_the_first_command(capsys):
    main(COMMANDS[0][1:])
    assert "0.203390732205333" in capsys.readouterr().out


def test_the_worked_example():
    run = subprocess.run([sys.executable, *COMMANDS[1][1:]], cwd=ROOT, capture_output=True)
    assert b"0.548143743943602" in run.stdout


@pytest.mark.parametrize(
    ("module", "name"), [(module, name) for module in MODULES for name in module.__all__]
)
def test_public_names_are_documented(module, name):
    assert re.search(rf"`{name}\b", (ROOT / "docs" / "reference.md").read_text("utf-8"))
    assert ">>>" in getattr(module, name).__doc__


def test_links_lead_somewhere():
    for page in [
        ROOT / "README.md",
        *ROOT.glob("docs/*.md"),
        ROOT / "worked_examples" / "README.md",
    ]:
        for target in re.findall(r"\]\(([\w./-]+\.\w+)[#)]", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"

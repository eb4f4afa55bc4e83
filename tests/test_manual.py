"""The README's commands run, and the links in the manual lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

from symbolic_bayes.cli import main

ROOT = Path(__file__).parents[1]
COMMANDS = [
    shlex.split(line.split(" && ")[-1])
    for line in re.findall(r"^python3 .*", (ROOT / "README.md").read_text("utf-8"), re.M)
]


def test_the_first_command(capsys):
    main(COMMANDS[0][1:])
    assert "0.203390732205333" in capsys.readouterr().out


def test_the_worked_example():
    run = subprocess.run([sys.executable, *COMMANDS[1][1:]], cwd=ROOT, capture_output=True)
    assert b"0.548143743943602" in run.stdout


def test_links_lead_somewhere():
    for page in [
        ROOT / "README.md",
        *ROOT.glob("docs/*.md"),
        ROOT / "worked_examples" / "README.md",
    ]:
        for target in re.findall(r"\]\(([\w./-]+\.\w+)[#)]", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"

"""The README's command runs, the manual's links lead somewhere, and the manual stays short."""

import re
import shlex
from pathlib import Path

import pytest

from symbolic_bayes.cli import main

ROOT = Path(__file__).parents[1]
MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [ROOT / "README.md", ROOT / "worked_examples" / "README.md", *MANUAL]
MAX_WORDS = 14_000
COMMANDS = [
    shlex.split(line.split(" && ")[-1])
    for line in re.findall(r"^python3 .*", (ROOT / "README.md").read_text("utf-8"), re.M)
]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.M | re.S)


def links(page):
    """Yield the file and the anchor of each link within the repository."""
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", prose(page)):
        yield (page.parent / (path or page.name)).resolve(), anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.slow
def test_the_first_command(capsys):
    main(COMMANDS[0][1:])
    assert "0.203390732205333" in capsys.readouterr().out


@each_page
def test_links_lead_to_files(page):
    assert [path for path, _ in links(page) if not path.exists()] == []


@each_page
def test_anchors_lead_to_headings(page):
    assert [anchor for path, anchor in links(page) if anchor and anchor not in anchors(path)] == []


def test_the_readme_lists_every_page():
    assert {page.resolve() for page in MANUAL} <= {path for path, _ in links(ROOT / "README.md")}


def test_the_manual_is_short():
    assert sum(len(page.read_text("utf-8").split()) for page in MANUAL) <= MAX_WORDS

"""Draw the manual's pictures: ``python docs/pictures/draw.py [PAGE.md ...]``.

Each picture is the figure of ``axes``, once the examples above it on its page have run.
"""

import doctest
import io
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path

DOCS = Path(__file__).parents[1]
PICTURE = re.compile(r"!\[.*\]\((.*\.png)\)")
DOTS_PER_INCH = 80


def draw(page: Path) -> None:
    """Run a page's examples as far as its last picture, saving each picture on the way."""
    parts = PICTURE.split(page.read_text("utf-8"))
    names = {}
    for text, target in zip(parts[::2], parts[1::2]):
        for example in doctest.DocTestParser().get_examples(text):
            with redirect_stdout(io.StringIO()):
                exec(example.source, names)
        names["axes"].figure.savefig(page.parent / target, dpi=DOTS_PER_INCH)


if __name__ == "__main__":
    for page in sys.argv[1:] or [DOCS.parent / "README.md", *DOCS.glob("*.md")]:
        draw(Path(page))

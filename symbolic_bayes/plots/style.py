"""The look that all pictures share. Matplotlib's own settings are left as they are."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypedDict

import matplotlib
from matplotlib.axes import Axes

from .._documents import Label, plain
from ..errors import InvalidInput

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#B8A900")
DASHES = ("-", "--", "-.", ":")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
INK, GREY = "#222222", "#8A8A8A"


@contextmanager
def our_style() -> Iterator[None]:
    """Draw with our settings, and then put back the user's."""
    with matplotlib.rc_context():
        matplotlib.rc("font", size=12)
        matplotlib.rc("axes", titlesize=13)
        matplotlib.rc("axes.spines", top=False, right=False)
        matplotlib.rc("legend", fontsize=11, frameon=False)
        matplotlib.rc("lines", linewidth=2)
        matplotlib.rc("text", usetex=False, parse_math=True)
        yield


@contextmanager
def canvas(ax: Axes | None) -> Iterator[Axes]:
    """Yield the axes to draw on, in our style. A new figure is closed if the drawing fails."""
    if ax is not None:
        if not isinstance(ax, Axes):
            raise InvalidInput(
                f"ax must be one Matplotlib Axes, not {ax!r:.60}; for a range, pass xlim="
            )
        with our_style():
            yield ax
        return
    from matplotlib import pyplot

    # Outside our_style, which would undo the settings of a notebook's backend as it starts.
    figure = pyplot.figure(figsize=(8, 4.5), layout="constrained")
    try:
        with our_style():
            yield figure.add_subplot()
    except BaseException:
        pyplot.close(figure)
        raise


def colour(index: int) -> str:
    """Return the colour of a class."""
    return COLOURS[index % len(COLOURS)]


class Stroke(TypedDict):
    """The keywords of ``Axes.plot`` that tell a class's curve from the others."""

    color: str
    linestyle: str


def stroke(index: int) -> Stroke:
    """Return the style of a class's curve; the dashes change when the colours run out."""
    return {"color": colour(index), "linestyle": DASHES[index // len(COLOURS) % len(DASHES)]}


def marker(index: int) -> str:
    """Return the marker of a class's points."""
    return MARKERS[index % len(MARKERS)]


def literal(text: object) -> str:
    """Return a user's text on one short line, so that Matplotlib does not read it as a formula."""
    line = plain(Label(text))
    line = (line if len(line) <= 32 else f"{line[:31]}…").replace("$", r"\$")
    return f" {line}" if line.startswith("_") else line  # a legend drops labels that start with _

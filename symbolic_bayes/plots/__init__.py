"""Pictures of results, drawn with Matplotlib.

To draw a new kind of result, write a module here with a function ``(result, ax, *, options)`` under
``@draw.register``, and add a line to ``PICTURES``. Take colours from ``style.py``, and pass users'
text through its ``literal``.
"""

import inspect
from typing import TYPE_CHECKING

from .._documents.plugins import load
from ..errors import InvalidInput
from .dispatch import draw

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["plot"]

# Each module here that registers pictures, and the part of the library whose results they draw.
PICTURES = {
    "problems": "problem",
    "maximum": "problem",
    "fitted": "learning",
    "detection": "detection",
    "convergence": "genetic",
    "regression": "regression",
    "discriminants": "learning",
    "learning_curves": "learning",
    "rules": "_questions.evaluation",
}


def plot(result: object, ax: "Axes | None" = None, **options: object) -> "Axes":
    """Draw a result.

    Parameters
    ----------
    result : object
        A ``Problem``, or a result of ``Problem.evaluate``, ``g_max``, ``detection``,
        ``genetic``, ``regression`` or ``learning``.
    ax : matplotlib.axes.Axes, optional
        Where to draw it; by default, on a new figure.
    **options
        A problem takes ``xlim`` and ``ylim``, each a pair of numbers, and ``over={symbol: values}``
        for its error, or with ``of="risk"`` its risk, against one or two parameters. A formula,
        such as a mean from ``Problem.average``, takes ``over`` too.

    Returns
    -------
    matplotlib.axes.Axes
        The axes, to change further or to save through ``.figure.savefig``.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> from matplotlib.figure import Figure
    >>> p = sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)])
    >>> sb.plot(p, Figure().add_subplot()).get_title()
    'Bayes error 0.1587'
    """
    from .style import canvas

    load(__name__, PICTURES)
    known = list(inspect.signature(draw.dispatch(type(result))).parameters)[2:]
    if unknown := sorted(options.keys() - known):
        raise InvalidInput(
            f"this picture has no option {unknown[0]}; it has {', '.join(known) or 'none'}"
        )
    with canvas(ax) as axes:
        draw(result, axes, **options)
    return axes

"""Pictures of results, drawn with Matplotlib.

To draw a new kind of result, write a module here with ``draw(result, ax, **options) -> None``, and add a
line to ``PICTURES``. Take colours from ``style.py``, and pass users' text through its ``literal``.
"""

import inspect
from importlib import import_module
from typing import Any

from ..errors import InvalidInput

# The name of a result's class, and the module that draws it. Each is loaded on first use.
PICTURES = {
    "Problem": "problems",
    "Test": "detection",
    "Roc": "detection",
    "Optimum": "convergence",
    "Fit": "regression",
    "LinearDiscriminant": "discriminants",
    "LearningCurve": "learning_curves",
}


def plot(result: Any, ax: Any = None, **options: Any) -> Any:
    """Draw a result on ``ax``, or on a new figure, and return the Matplotlib ``Axes``.

    A problem takes ``xlim`` and ``ylim``, and ``over={symbol: values}`` for its error against a parameter.

    >>> import symbolic_bayes as sb
    >>> from matplotlib.figure import Figure
    >>> plot(sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)]), Figure().add_subplot()).get_title()
    'Bayes error 0.1587'
    """
    from .style import canvas

    for kind in type(result).__mro__:
        if kind.__name__ in PICTURES and kind.__module__.startswith("symbolic_bayes."):
            draw = import_module(f".{PICTURES[kind.__name__]}", __name__).draw
            known = list(inspect.signature(draw).parameters)[2:]
            if unknown := sorted(options.keys() - known):
                raise InvalidInput(
                    f"this picture has no option {unknown[0]}; it has {', '.join(known) or 'none'}"
                )
            with canvas(ax) as axes:
                draw(result, axes, **options)
            return axes
    raise InvalidInput(f"plot takes one of {', '.join(PICTURES)}, but got {type(result).__name__}")

"""Pictures of results, drawn with Matplotlib.

To draw a new kind of result, write a module here with ``draw(result, ax, **options) -> None``, and add a
line to ``PICTURES``. Take colours from ``style.py``, and pass users' text through its ``literal``.
"""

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
    """Draw a result on ``ax``, or on a new figure, and return the Matplotlib ``Axes``."""
    from .style import canvas

    for kind in type(result).__mro__:
        if kind.__name__ in PICTURES and kind.__module__.startswith("symbolic_bayes."):
            with canvas(ax) as axes:
                import_module(f".{PICTURES[kind.__name__]}", __name__).draw(result, axes, **options)
            return axes
    raise InvalidInput(f"plot takes one of {', '.join(PICTURES)}, but got {type(result).__name__}")

"""Derivations, rendered from the records that the solvers keep.

To explain a new kind of result, write a module here with ``lesson(result) -> Lesson``, and add a line
to ``LESSONS``. ``model.py`` says what a lesson is made of.
"""

from importlib import import_module
from typing import Any

from ..errors import InvalidInput
from .lesson import Lesson
from .model import Step

__all__ = ["Lesson", "Step", "explain"]

# The name of a result's class, and the module that explains it. Each is loaded on first use.
LESSONS = {
    "Problem": "problems",
    "Test": "detection",
    "Roc": "detection",
    "Fit": "regression",
    "LinearDiscriminant": "discriminants",
    "FittedProblem": "plug_in",
    **dict.fromkeys(["AndersonStatistic", "MeanError"], "anderson"),
}


def explain(result: Any, answers: bool = True) -> Lesson:
    """Return the derivation of a result, step by step; with ``answers=False``, the exercise sheet.

    >>> import symbolic_bayes as sb
    >>> step = explain(sb.Problem([sb.Exponential(2), sb.Exponential(1)])).steps[3]
    >>> step.title, step.math[-1]
    ('Its logarithm', Eq(h(x), -x + log(2)))
    """
    for kind in type(result).__mro__:
        if kind.__name__ in LESSONS and kind.__module__.startswith("symbolic_bayes."):
            lesson = import_module(f".{LESSONS[kind.__name__]}", __name__).lesson(result)
            return lesson if answers else lesson.exercises()
    raise InvalidInput(
        f"explain takes one of {', '.join(LESSONS)}, but got {type(result).__name__}; for a formula, pass "
        "the problem or the learning.AndersonStatistic that it came from"
    )

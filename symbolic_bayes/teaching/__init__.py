"""Derivations, rendered from the records that the solvers keep.

To explain a new kind of result, write a module here with a function under ``@lesson_of.register``,
and add a line to ``LESSONS``. A method for the error registers with ``methods.method_blocks``,
in a module that ``space.py`` imports. ``_documents/model.py`` says what the blocks of a step are.
"""

from .._documents.plugins import load
from .glossary import with_glossary
from .lesson import Lesson, Step, lesson_of

__all__ = ["Lesson", "Step", "explain"]

# Each module here that registers lessons, and the part of the library whose results they explain.
LESSONS = {
    "problems": "problem",
    "detection": "detection",
    "regression": "regression",
    "discriminants": "learning",
    "plug_in": "learning",
    "anderson": "learning",
    "rules": "_questions.evaluation",
}


def explain(result: object, answers: bool = True) -> Lesson:
    """Return the derivation of a result, step by step.

    Parameters
    ----------
    result : Problem, or a result of ``detection``, ``regression`` or ``learning``
        What to derive.
    answers : bool, default True
        With False, return the exercise sheet.

    Returns
    -------
    Lesson
        It prints in a terminal, renders in Jupyter, and has ``latex()`` and ``markdown()``.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> step = sb.explain(sb.Problem([sb.Exponential(1), sb.Exponential(2)])).steps[3]
    >>> step.title, step.math[-1]
    ('Its logarithm', Eq(h(x), x - log(2)))
    """
    load(__name__, LESSONS)
    lesson = lesson_of(result)
    lesson = Lesson(lesson.title, tuple(with_glossary(lesson.steps)))
    return lesson if answers else lesson.exercises()

"""The derivation of a likelihood-ratio test, and of its ROC."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Float, Symbol

from .._documents import Block, Formula, Table, say, typed
from .._exact.quantities import BASE_BITS, HALF
from .._numerics import precision
from .._solvers.costs import Costs
from ..detection import MinimaxTest, Roc, Test, auc
from ..detection.results import ALPHA
from ..errors import NoClosedForm, Undecided
from ..problem import Problem
from .lesson import Lesson, Step, lesson_of
from .notation import Notation, brief, by_degree, valued
from .statement import statement
from .thresholds import DETECTION, threshold_steps


@lesson_of.register
def lesson(result: Test | Roc) -> Lesson:
    """Return the derivation of a Neyman-Pearson test, a minimax test or a ROC."""
    stated = problem = Problem.from_spec(replace(result.spec, priors=(HALF, HALF)))
    names = Notation(problem.spec)
    goal: Any
    if isinstance(result, Roc):
        title, goal = (
            "The ROC",
            "Find how the best chance of detection grows with that of a false alarm.",
        )
    elif isinstance(result, MinimaxTest):
        if costly := result.has_costs:
            stated = Problem.from_spec(
                problem.spec.with_costs(Costs(tuple(map(tuple, result.loss))))
            )
        title = "The minimax test"
        goal = f"The priors are unknown. Find the test whose worst {'risk' if costly else 'error'} is least."
    else:
        title, size = "The Neyman-Pearson test", brief(typed(result.false_alarm))
        goal = say(
            "Find the test with the most detection whose chance of a false alarm is %s.", size
        )
    roles = say(
        "The null is %s, and deciding for %s raises an alarm. ",
        names.decision(0),
        names.decision(1),
    )
    with precision(BASE_BITS):
        few = len(problem.variables) <= 3
        logarithm = problem.boundary_equation(*problem.labels[::-1]).lhs if few else None
        if isinstance(result, Roc):
            steps = _curve(result, problem, names)
        else:
            steps = threshold_steps(result, problem, logarithm)
        opening = [statement(stated.spec, [roles, goal]), _ratio(logarithm, names)]
        return Lesson(title, names.styled([*opening, *steps]))


def _ratio(logarithm: Expr | None, names: Notation) -> Step:
    ratio = names.function("L")
    words = "By the lemma of Neyman and Pearson, the best tests raise the alarm where the likelihood ratio "
    blocks: list[Block] = [
        say(f"{words}exceeds a threshold %s.", names.letter("k")),
        Formula(ratio, "=", names.f(1) / names.f(0)),
    ]
    if logarithm is not None:
        blocks += [
            "Where both laws have mass, this is its logarithm.",
            Formula(sympy.log(ratio), "=", by_degree(logarithm, names.spec.variables)),
        ]
    return Step("The likelihood ratio", blocks, "Write the likelihood ratio and its logarithm.")


def _curve(curve: Any, problem: Problem, names: Notation) -> Iterator[Step]:
    words = "Each threshold gives a chance of a false alarm, %s, and a chance of detection, %s. "
    if curve.formula is None:
        words += "Trace the curve point by point. Where the ratio ties, random decisions give a straight line."
        blocks: list[Block] = [say(words, ALPHA, DETECTION)]
    else:
        blocks = [say(f"{words}Eliminate the threshold.", ALPHA, DETECTION)]
        blocks += [Formula(DETECTION, "=", curve.formula)]
    if curve.false_alarm is not None:
        nearest = np.unique(
            [np.abs(curve.false_alarm - at).argmin() for at in (0.01, 0.05, 0.1, 0.25, 0.5)]
        )
        shown = nearest if len(curve.false_alarm) > 7 else range(len(curve.false_alarm))
        points = [[Float(row[k], 4) for k in shown] for row in (curve.false_alarm, curve.detection)]
        blocks += ["These points lie on it.", Table([ALPHA, *points[0]], [[DETECTION, *points[1]]])]
    yield Step(
        "The curve", blocks, "Find the chance of detection as a function of that of a false alarm."
    )
    with suppress(NoClosedForm, Undecided):
        words = "The area under the curve is the chance that a point of %s has a greater ratio than one of %s"
        meaning = say(f"{words}; a tie counts half.", names.decision(1), names.decision(0))
        yield Step(
            "The area", [meaning, valued(Symbol("AUC"), auc(problem))], "Find the area under it."
        )

"""The derivation of a likelihood-ratio test, and of its ROC."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import sympy
from sympy import Expr, Float, Symbol

from .._documents import Block, Cell, Formula, Table, say, typed
from .._exact.quantities import BASE_BITS, HALF
from .._numerics import precision
from .._solvers.costs import Costs
from .._solvers.statistic import reduction_of
from ..detection import MinimaxTest, Roc, Test, auc
from ..errors import NoClosedForm, Undecided
from ..plots.drawing import Drawing
from ..problem import Problem
from .alarms import DETECTION
from .lesson import Lesson, Step, lesson_of
from .notation import Notation, brief, by_degree, valued
from .statement import statement
from .thresholds import threshold_steps

MAX_VARIABLES = 3  # in a log ratio that is written out


@lesson_of.register
def lesson(result: Test | Roc) -> Lesson:
    """Return the derivation of a Neyman-Pearson test, a minimax test or a ROC."""
    spec = replace(result.spec, priors=(HALF, HALF))
    title, goal = _aim(result)
    stated = spec
    if isinstance(result, MinimaxTest) and result.has_costs:
        stated = spec.with_costs(Costs(tuple(map(tuple, result.loss))))
    names = Notation(spec)
    words = "The null is %s, and deciding for %s raises an alarm. "
    with precision(BASE_BITS):
        steps = [statement(stated, [say(words, names.decision(0), names.decision(1)), goal])]
        is_reduced = spec.is_vector_form or (isinstance(result, Test) and result.reduced)
        if is_reduced and (reduction := reduction_of(spec)):
            from .vectors import statistic_step

            steps.append(statistic_step(reduction, names))
            spec = names.numbering(reduction.spec)
            if isinstance(result, Test) and result.reduced is not None:
                result = replace(result.reduced, spec=names.numbering(result.reduced.spec))
        steps += _working(result, Problem.from_spec(spec))
    is_decimal = names.decimals or _has_decimal_size(result)
    return Lesson(title, [replace(step, decimals=is_decimal) for step in steps])


def _has_decimal_size(result: Test | Roc) -> bool:
    """Whether the false alarm was asked for as a decimal, such as 0.05."""
    if isinstance(result, Roc | MinimaxTest):
        return False
    return isinstance(typed(result.false_alarm), Float)


def _aim(result: Test | Roc) -> tuple[str, Cell]:
    """Return the title, and the sentence that says what is to be found."""
    if isinstance(result, Roc):
        words = "Find how the best probability of detection grows with that of a false alarm."
        return "The ROC", words
    if isinstance(result, MinimaxTest):
        measure = "risk" if result.has_costs else "error"
        words = f"The priors are unknown. Find the test whose worst {measure} is least."
        return "The minimax test", words
    words = "Find the test with the most detection whose probability of a false alarm is %s."
    return "The Neyman-Pearson test", say(words, brief(typed(result.false_alarm)))


def _working(result: Test | Roc, problem: Problem) -> Iterator[Step]:
    names, logarithm = Notation(problem.spec), None
    if len(problem.variables) <= MAX_VARIABLES:
        logarithm = problem.boundary_equation(*problem.labels[::-1]).lhs
    yield _ratio(logarithm, names)
    if isinstance(result, Roc):
        yield from _curve(result, problem, names)
    else:
        yield from threshold_steps(result, problem, logarithm)


def _ratio(logarithm: Expr | None, names: Notation) -> Step:
    ratio = names.function("L")
    words = (
        "By the Neyman-Pearson lemma, the best tests raise the alarm where the ratio exceeds a "
        "threshold %s."
    )
    blocks: list[Block] = [
        say(words, names.letter("k")),
        Formula(ratio, "=", names.f(1) / names.f(0)),
    ]
    if logarithm is not None:
        blocks += [
            "Where both laws have mass, this is its logarithm.",
            Formula(sympy.log(ratio), "=", by_degree(logarithm, names.spec.variables)),
        ]
    return Step("The likelihood ratio", blocks, "Write the likelihood ratio and its logarithm.")


def _curve(curve: Roc, problem: Problem, names: Notation) -> Iterator[Step]:
    words = "Each threshold gives a probability of a false alarm, %s, and one of detection, %s. "
    if curve.formula is None:
        words += "Trace it point by point. Where the ratio ties, random decisions give a line."
        blocks: list[Block] = [say(words, curve.variable, DETECTION)]
    else:
        blocks = [say(f"{words}Eliminate the threshold.", curve.variable, DETECTION)]
        blocks += [Formula(DETECTION, "=", curve.formula)]
    if curve.false_alarm is not None and curve.detection is not None:
        nearest = np.unique(
            [np.abs(curve.false_alarm - at).argmin() for at in (0.01, 0.05, 0.1, 0.25, 0.5)]
        )
        shown = nearest if len(curve.false_alarm) > 7 else range(len(curve.false_alarm))
        rates, words = np.array([curve.false_alarm, curve.detection]), "These points lie on it."
        if curve.formula is None and not problem.spec.is_on_line:  # it may be traced roughly
            rates, words = rates.round(3), "These points lie on it, to two or three decimals."
        points = [[Float(row[k], 4) for k in shown] for row in rates]
        blocks += [
            words,
            Table([curve.variable, *points[0]], [[DETECTION, *points[1]]]),
        ]
        blocks.append(Drawing(curve))
    yield Step(
        "The curve",
        blocks,
        "Find the probability of detection as a function of that of a false alarm.",
    )
    with suppress(NoClosedForm, Undecided):
        words = "It is the probability that a point of %s has a greater ratio than one of %s"
        meaning = say(f"{words}; a tie counts half.", names.decision(1), names.decision(0))
        yield Step(
            "The area",
            [
                ["Find the area under the curve, AUC. ", meaning],
                valued(Symbol("AUC"), auc(problem)),
            ],
            "Find the area under it.",
        )

"""The derivation of a likelihood-ratio test, and of its ROC."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Float, Symbol

from ..certified import precision
from ..crossings.terms import Term
from ..detection import MinimaxTest, Roc, Test, auc
from ..detection.results import ALPHA
from ..distributions.distribution import mass_of
from ..distributions.tails import area
from ..errors import NoClosedForm, Undecided
from ..problem import Problem
from ..symbolic.containers import ByCase
from ..symbolic.quantities import BASE_BITS, HALF, from_expr, to_double
from .lesson import Lesson
from .model import Block, Formula, Step, Table, say
from .notation import MAX_ROWS, Notation, brief, glossary, is_closed, listed, valued
from .space import by_degree
from .statement import statement, typed

FALSE_ALARM, DETECTION = Symbol("P_F"), Symbol("P_D")


def lesson(result: Test | Roc) -> Lesson:
    """Return the derivation of a Neyman-Pearson test, a minimax test or a ROC."""
    problem = Problem.from_setting(replace(result.setting, priors=(HALF, HALF)))
    names = Notation(problem.setting)
    goal: Any
    if isinstance(result, Roc):
        title, goal = "The ROC", "Find how the best chance of detection grows with that of a false alarm."
    elif isinstance(result, MinimaxTest):
        title, goal = "The minimax test", "The priors are unknown. Find the test whose worst error is least."
    else:
        title, size = "The Neyman-Pearson test", brief(typed(result.false_alarm))
        goal = say("Find the test with the most detection whose chance of a false alarm is %s.", size)
    steps = _curve(result, problem, names) if isinstance(result, Roc) else _test(result, names)
    roles = say("The null is %s, and deciding for %s raises an alarm. ", names.decision(0), names.decision(1))
    with precision(BASE_BITS):
        return Lesson(title, (statement(problem, [roles, goal]), _ratio(problem, names), *steps))


def _ratio(problem: Problem, names: Notation) -> Step:
    ratio, k = names.function("L"), names.letter("k")
    blocks: list[Block] = [
        [
            "By the lemma of Neyman and Pearson, the best tests raise the alarm where the likelihood "
            "ratio exceeds a threshold ",
            k,
            ".",
        ],
        Formula(ratio, "=", names.function("f", names.index(1)) / names.function("f", names.index(0))),
    ]
    if len(problem.variables) <= 3:
        logarithm = problem.boundary_equation(*problem.labels[::-1]).lhs
        blocks += [
            "Where both laws have mass, this is its logarithm.",
            Formula(sympy.log(ratio), "=", by_degree(logarithm, problem.variables)),
        ]
    return Step("The likelihood ratio", blocks, "Write the likelihood ratio and its logarithm.")


def _test(test: Any, names: Notation) -> Iterator[Step]:
    k, minimax = names.letter("k"), isinstance(test, MinimaxTest)
    goal = (
        [FALSE_ALARM, " = 1 − ", DETECTION, ": then no choice of priors changes the error"]
        if minimax
        else [FALSE_ALARM, " = ", brief(typed(test.false_alarm))]
    )
    words = [
        "As ",
        k,
        " rises, the chances of a false alarm, ",
        FALSE_ALARM,
        ", and of detection, ",
        DETECTION,
        ", both fall. Raise it until ",
        *goal,
        ".",
    ]
    yield Step(
        "The threshold",
        [words, valued(k, test.threshold), *glossary([test.threshold] * is_closed(test.threshold))],
        "Find the threshold.",
    )
    yield Step("The regions", list(_regions(test, names)), "Say where the alarm is raised.")
    shown = [value for value in (test.false_alarm, test.detection) if is_closed(value)]
    blocks = [
        "Take the mass of each law where the alarm is raised.",
        valued(FALSE_ALARM, test.false_alarm),
        valued(DETECTION, test.detection),
        *glossary(shown),
    ]
    yield Step("False alarm and detection", blocks, "Find the chances of a false alarm and of detection.")
    if minimax:
        priors = (valued(Symbol(f"q_{names.index(i)}"), prior) for i, prior in enumerate(test.priors))
        words = [
            "The test is the Bayes rule for priors in the ratio ",
            k,
            " : 1. No priors give a greater Bayes error.",
        ]
        yield Step(
            "The least favourable priors", [words, *priors], "For which priors is this test the Bayes rule?"
        )
    yield from _check(test)


def _regions(test: Test, names: Notation) -> Iterator[Block]:
    rename: dict[Expr, Expr] = {}
    if isinstance(test.boundaries, sympy.Tuple):
        for number, point in enumerate(test.boundaries[:MAX_ROWS], 1):
            if not point.is_Integer:
                rename[point] = names.letter(f"x_{number}")
                yield valued(rename[point], point)
    for place, region in enumerate(test.regions.values()):
        yield say("Decide %s for %s.", names.decision(place), _where(region, rename, names.point[0]))
    if test.tie_probability != 0:
        where = _where(test.tie_region, rename, names.point[0])
        yield [
            "For ",
            where,
            ", the ratio equals the threshold. No fixed choice there meets the goal, so raise the "
            "alarm at random, with this chance.",
        ]
        yield valued(names.letter("gamma"), test.tie_probability)


def _where(region: Any, rename: dict[Expr, Expr], x: Symbol) -> Any:
    """Return a cell for a set or a condition, in the names of the boundaries."""
    if isinstance(region, ByCase):
        return listed([[_where(part, rename, x), " if ", case] for part, case in region.args], ", and for ")
    if isinstance(region, sympy.Union):
        return listed([_where(part, rename, x) for part in region.args[:MAX_ROWS]], " or ") + [" ..."] * (
            len(region.args) > MAX_ROWS
        )
    if isinstance(region, sympy.Range) and region:
        return (
            [x, " = ", region.inf]
            if region.inf == region.sup
            else _where(sympy.Interval(region.inf, region.sup), {}, x)
        )
    if not isinstance(region, sympy.Interval):
        return (
            ["no ", x]
            if region is sympy.S.EmptySet
            else [x, " in ", region]
            if isinstance(region, sympy.Set)
            else region
        )
    low, high = (rename.get(end, brief(end)) for end in region.args[:2])
    if high.is_infinite and not low.is_infinite:
        return [x, " > " if region.left_open else " ≥ ", low]
    left = [] if low.is_infinite else [low, " < " if region.left_open else " ≤ "]
    return [*left, x, *([] if high.is_infinite else [" < " if region.right_open else " ≤ ", high])]


def _check(test: Test) -> Iterator[Step]:
    setting = test.setting
    if (
        len(setting.variables) > 1
        or setting.classes[0].discrete
        or setting.free_symbols
        or not test.detection.is_number
    ):
        return

    def mass(law: Any, region: Any) -> float:
        terms = [Term(weight, replace(kernel, mass=partial(area, kernel))) for weight, kernel in law.terms]
        return sum(
            to_double(mass_of(terms, *map(from_expr, part.args[:2]))) for part in region.atoms(sympy.Interval)
        )

    alarm, chance = test.regions[setting.labels[1]], float(test.tie_probability)
    found = [mass(law, alarm) + (chance and chance * mass(law, test.tie_region)) for law in setting.classes]
    same = np.allclose(found, [float(test.false_alarm), float(test.detection)], 1e-9, 0)
    blocks = [Formula(name, "≈", Float(value, 8)) for name, value in zip((FALSE_ALARM, DETECTION), found)]
    words = "Integrate both densities numerically with mpmath, with no distribution function."
    yield Step(
        "A check",
        [words, *blocks, "They agree." if same else "They DISAGREE."],
        "Check both chances numerically.",
    )


def _curve(curve: Any, problem: Problem, names: Notation) -> Iterator[Step]:
    words = say(
        "Each threshold gives a chance of a false alarm, %s, and a chance of detection, %s. ",
        ALPHA,
        DETECTION,
    )
    blocks: list[Block]
    if curve.formula is None:
        blocks = [
            [
                *words,
                "The threshold cannot be eliminated in closed form, so the curve is traced point by point.",
            ]
        ]
    else:
        blocks = [
            [*words, "Eliminate the threshold."],
            Formula(DETECTION, "=", curve.formula),
            *glossary([curve.formula]),
        ]
    if curve.false_alarm is not None:
        nearest = np.unique(
            [np.abs(curve.false_alarm - alpha).argmin() for alpha in (0.01, 0.05, 0.1, 0.25, 0.5)]
        )
        points = [[Float(row[k], 4) for k in nearest] for row in (curve.false_alarm, curve.detection)]
        blocks += ["These points lie on it.", Table([ALPHA, *points[0]], [[DETECTION, *points[1]]])]
    yield Step(
        "The curve", blocks, "Find the chance of detection as a function of the chance of a false alarm."
    )
    try:
        whole = auc(problem)
    except (NoClosedForm, Undecided):
        return
    words = say(
        "The area under the curve is the chance that a point of %s has a greater ratio than one "
        "of %s; a tie counts half.",
        names.decision(1),
        names.decision(0),
    )
    yield Step("The area", [words, valued(Symbol("AUC"), whole)], "Find the area under the curve.")

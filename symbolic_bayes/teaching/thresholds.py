"""How a test meets its goal: its regions, the two probabilities on them, and the equation."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import sympy
from sympy import Expr, Float, Symbol

from .._documents import Block, Cell, Formula, listed, say, typed
from .._exact.containers import ByCase
from .._exact.forms import exponential, substitute
from .._exact.quantities import Operation, Value, apply, from_expr, named_expr, to_double, total
from .._exact.special import Phi
from .._numerics import enclose
from .._roots.terms import Term
from .._solvers.line.partition import line_classes
from ..detection import MinimaxTest, Test
from ..distributions.tails import area, mass_of
from ..errors import NoClosedForm, Undecided
from ..plots.drawing import Drawing
from ..problem import Problem
from .lesson import Step
from .notation import (
    MAX_ROWS,
    Notation,
    brief,
    integral,
    is_closed,
    stretch,
    valued,
)

FALSE_ALARM, DETECTION = CHANCES = Symbol("P_F"), Symbol("P_D")
Chain = list[str | list[Expr]]  # signs, each followed by the terms of a side
MAX_PARTS = 4  # stretches of a region whose masses are written out


def _ends(region: sympy.Basic) -> list[tuple[Expr, Expr]]:
    """Return the intervals of a set; of whole numbers, each ends just beyond its last."""
    parts = sympy.preorder_traversal(region)
    return [part.args[:2] for part in parts if isinstance(part, sympy.Interval | sympy.Range)]


def _opaque(fraction: Expr) -> Value:
    """Return a fraction as a value that arithmetic does not absorb, so that it can be named."""
    return apply(Operation(lambda: enclose(fraction), lambda: fraction))


class Alarm(Notation):
    """A test, in the names of its boundaries. Of several cases, the first stands for all."""

    def __init__(self, test: Test) -> None:
        super().__init__(test.spec)
        self.test, self.x = test, self.point[0]
        self.k, self.gamma = self.letter("k"), self.letter("gamma")
        self.is_line = test.spec.is_on_line
        self.is_random = test.tie_probability != 0
        self.discrete = self.is_line and test.spec.classes[0].discrete
        (self.quiet, self.region), self.case = test.regions.values(), None
        self.tie_region = test.tie_region
        if isinstance(self.tie_region, ByCase):
            self.tie_region = self.tie_region.args[0][0]
        points = test.boundaries if self.is_line and not self.discrete else ()
        if isinstance(self.region, ByCase):
            self.quiet, (self.region, self.case) = self.quiet.args[0][0], self.region.args[0]
            others = {end for pair in _ends(self.quiet) for end in pair}
            points = [end for pair in _ends(self.region) for end in pair if end in others]
        points = [
            point for point in points[:MAX_ROWS] if not (self.is_random and brief(point) == point)
        ]
        self.names = {point: self.boundary(number) for number, point in enumerate(points, 1)}

    def end(self, point: Expr) -> Expr:
        """Return the end of a stretch as it is shown."""
        return self.names.get(point) or brief(point)

    def where(self, region: sympy.Basic) -> Cell:
        """Return a cell for a set or a condition."""
        if isinstance(region, sympy.Union):
            more = [" ..."] if len(region.args) > MAX_ROWS else []
            return [listed(list(map(self.where, region.args[:MAX_ROWS])), " or "), *more]
        if region is sympy.S.EmptySet:
            return ["no ", self.x]
        if isinstance(region, sympy.Range):
            return stretch(self.x, region.inf, region.sup, (" ≤ ", " ≤ "))
        if isinstance(region, sympy.Interval):
            signs = [" < " if is_open else " ≤ " for is_open in region.args[2:]]
            return stretch(self.x, self.end(region.start), self.end(region.end), signs)
        return [self.x, " in ", region] if isinstance(region, sympy.Set) else region

    def mass(
        self, terms: Sequence[Term], intervals: Sequence[tuple[Expr, Expr]]
    ) -> tuple[Value, dict[int, Symbol]]:
        """Return the mass of some terms on intervals, and the names of the points within it."""
        values, names = {}, {}
        for end in {end for pair in intervals for end in pair}:
            is_named = end in self.names
            values[end] = _opaque(end) if is_named and end.is_Rational else from_expr(end)
            if is_named:
                names[id(values[end])] = self.names[end]
        masses = [mass_of(terms, values[low], values[high]) for low, high in intervals]
        return total(masses), names

    def probability(self, place: int) -> Chain:
        """Return the probability of an alarm under a class: a chain of integrals and values."""
        regions = [(1, self.region)]
        if self.is_random:
            regions.append((self.gamma, self.tie_region))
        if not self.is_line or any(len(_ends(region)) > MAX_PARTS for _, region in regions):
            return []
        parts = [(share, ends) for share, region in regions for ends in _ends(region)]
        integrals = [
            share * integral(self.f(place), self.x, self.end(low), self.end(high), self.discrete)
            for share, (low, high) in parts
        ]
        with suppress(NoClosedForm, Undecided):
            law = line_classes(self.spec)[place]
            masses = (named_expr(*self.mass(law.terms, [ends])) for _, ends in parts)
            terms = [share * _rounded(mass) for (share, _), mass in zip(parts, masses)]
            if integrals and is_closed(whole := sympy.Add(*terms), 60):
                return ["=", integrals, "≈" if whole.has(Float) else "=", terms]
        return ["=", integrals]


def _rounded(mass: Expr) -> Expr:
    return mass if not mass.is_number or (mass.is_Rational and mass.q <= 100) else mass.evalf(6)


def threshold_steps(test: Test, problem: Problem, logarithm: Expr | None) -> Iterator[Step]:
    """Yield the steps after the likelihood ratio, whose ``logarithm`` is given if it is short."""
    alarm = Alarm(test)
    law, chances = (
        ([], [alarm.probability(0), alarm.probability(1)])
        if alarm.is_line
        else _in_space(problem, alarm)
    )
    if not law:
        yield Step(
            "The regions", list(_regions(alarm)), "Say what kind of region raises the alarm."
        )
    words = (
        "The probabilities of a false alarm, %s, and of detection, %s, are the masses of the two "
        "laws where the alarm is raised. Both fall as %s rises."
    )
    blocks: list[Block] = [*law, say(words, *CHANCES, alarm.k)]
    blocks += [Formula(name, *chain) for name, chain in zip(CHANCES, chances) if chain]
    yield Step(
        "The two probabilities",
        blocks,
        "Write the probabilities of a false alarm and of detection.",
    )
    yield Step("The threshold", list(_threshold(alarm, chances, logarithm)), "Find the threshold.")
    blocks = [
        "Put this into the two probabilities.",
        *map(valued, CHANCES, (test.false_alarm, test.detection)),
    ]
    if not test.spec.free_symbols and test.detection.is_number:
        blocks.append(Drawing(test))
    yield Step("False alarm and detection", blocks, "Evaluate the two probabilities.")
    if isinstance(test, MinimaxTest):
        yield _priors(alarm, test)
    if (
        alarm.is_line
        and not alarm.discrete
        and not test.spec.free_symbols
        and test.detection.is_number
    ):
        yield _check(alarm)


def _regions(alarm: Alarm) -> Iterator[Block]:
    if alarm.case is not None:
        strict = {
            edge: edge.strict for edge in alarm.case.atoms(sympy.Ge, sympy.Le)
        }  # the laws differ there
        yield say(
            "Suppose that %s; the other cases go in the same way.", alarm.case.xreplace(strict)
        )
    yield say("The condition %s > %s gives regions of this form.", alarm.function("L"), alarm.k)
    for place, region in enumerate((alarm.quiet, alarm.region)):
        yield say("Decide %s for %s.", alarm.decision(place), alarm.where(region))
    if alarm.is_random:
        words = "For %s, the ratio equals the threshold, and no fixed choice will do. Raise the "
        yield say(
            f"{words}alarm at random, with probability %s.",
            alarm.where(alarm.tie_region),
            alarm.gamma,
        )


def _in_space(problem: Problem, alarm: Alarm) -> tuple[list[Block], list[Chain]]:
    """Return the law of the log ratio of two normals; if that is normal, the probabilities."""
    from .methods import InSpace, Pair, ratio_law

    solution, ratio = problem.solution, sympy.log(alarm.function("L"))
    if not isinstance(solution, InSpace) or len(solution.groups) > 1:
        return [], [[], []]
    if not isinstance(method := solution.method, Pair):
        return [], [[], []]
    blocks = list(ratio_law(method, ratio, [alarm.index(0), alarm.index(1)], alarm))
    if method.distance is None:
        return blocks, [[], []]
    delta = alarm.letter("Delta")
    return blocks, [["=", [Phi(side * delta / 2 - sympy.log(alarm.k) / delta)]] for side in (-1, 1)]


def _goal(test: Test, null: list[Expr], other: list[Expr]) -> Iterator[Block]:
    """Yield the equation that a test must meet, in its two probabilities if they are known."""
    if isinstance(test, MinimaxTest):
        (right, alarm), (missed, found) = test.loss

        def risks(false_alarm: Expr, detection: Expr) -> tuple[Expr, Expr]:
            return right + (alarm - right) * false_alarm, missed + (found - missed) * detection

        if all(risk.is_number for risk in test.risks) and not math.isclose(*test.risks):
            yield "No good test makes the two classes' risks equal, so make the greater least."
            return
        yield say("Ask for %s = %s: then the priors do not matter.", *risks(*CHANCES))
        left, goal = risks(sympy.Add(*null), sympy.Add(*other))
    else:
        left, goal = sympy.Add(*null), typed(test.false_alarm)
        yield say("Ask for %s = %s.", FALSE_ALARM, goal)
    if null and other:
        yield Formula(left, "≈" if sympy.Tuple(*null, *other).has(Float) else "=", goal)


def _priors(alarm: Alarm, test: MinimaxTest) -> Step:
    (right, wrong), (missed, found) = test.loss
    words = "This is the Bayes rule for priors in the ratio %s : 1. No others give a greater risk."
    blocks: list[Block] = [say(words, alarm.k * (missed - found) / (wrong - right))]
    blocks += (
        valued(alarm.letter("q", alarm.index(i)), prior) for i, prior in enumerate(test.priors)
    )
    if test.has_costs:
        blocks += ["The risk is then", valued(alarm.letter("R"), test.risk)]
    return Step(
        "The least favourable priors", blocks, "For which priors is this test the Bayes rule?"
    )


def _threshold(alarm: Alarm, chances: list[Chain], logarithm: Expr | None) -> Iterator[Block]:
    test, crossings = alarm.test, _crossings(alarm, logarithm)
    null, other = (list(chain[-1]) if chain else [] for chain in chances)
    yield from _goal(test, null, other)
    if alarm.is_random:
        yield say("This is linear in %s.", alarm.gamma)
        yield valued(alarm.gamma, test.tie_probability)
    else:
        if len(crossings) > 1:
            words = "The ratio is the same at %s, so one of these fixes the rest."
            yield say(words, listed(list(map(alarm.end, crossings))))
        yield ("Solve this." if is_closed(test.threshold) else "Solve this numerically.")
    yield from (valued(name, point) for point, name in alarm.names.items())
    chain: list[Cell] = []
    if crossings and logarithm is not None:
        yield say("The threshold is the ratio at %s.", at := alarm.end(crossings[-1]))
        chain = ["=", alarm.function("L").subs(alarm.x, at)]
        if at.is_Symbol and is_closed(logarithm, 20):
            chain += ["=", exponential(substitute(logarithm, {alarm.x: at}))]
    yield valued(alarm.k, test.threshold, by=chain)


def _crossings(alarm: Alarm, logarithm: Expr | None) -> list[Expr]:
    """Return points where the ratio equals the threshold; at other boundaries, a density jumps."""
    test = alarm.test
    if alarm.discrete:
        return [low for low, _ in _ends(alarm.tie_region)]
    if logarithm is None or alarm.is_random or test.threshold == 0:
        return []
    if not test.threshold.is_number or logarithm.free_symbols - {alarm.x}:
        return list(alarm.names)
    level = sympy.log(test.threshold.evalf(30))
    gaps = {point: logarithm.xreplace({alarm.x: point.evalf(30)}) - level for point in alarm.names}
    return [point for point, gap in gaps.items() if gap.evalf().is_real and abs(gap) < 1e-12]


def _check(alarm: Alarm) -> Step:
    test, found = alarm.test, []
    for law in line_classes(test.spec):
        terms = [
            Term(weight, replace(kernel, mass=partial(area, kernel)))
            for weight, kernel in law.terms
        ]
        sure, tied = (
            to_double(alarm.mass(terms, _ends(part))[0]) for part in (alarm.region, test.tie_region)
        )
        found.append(sure + float(test.tie_probability) * tied)
    same = np.allclose(found, [float(test.false_alarm), float(test.detection)], 1e-9, 0)
    blocks = [
        "Integrate both densities numerically, with no distribution function.",
        *(Formula(name, "≈", Float(value, 8)) for name, value in zip(CHANCES, found)),
        "They agree." if same else "They DISAGREE.",
    ]
    return Step("A check", blocks, "Check both probabilities numerically.")

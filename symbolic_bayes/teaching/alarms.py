"""A detection test in the names of its derivation: where it raises the alarm, and how often."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import sympy
from sympy import Expr, Float, Symbol

from .._documents import Block, Cell, Formula, listed
from .._documents.intervals import interval
from .._exact.containers import ByCase
from .._exact.quantities import (
    Operation,
    Value,
    apply,
    from_expr,
    named_expr,
    to_double,
    to_expr,
    total,
)
from .._exact.special import Phi
from .._numerics import enclose
from .._roots.terms import Term
from .._solvers.line.partition import line_classes
from .._solvers.solution import Solution
from ..detection import Test
from ..distributions.evaluation.tails import area, mass_of
from ..errors import NoClosedForm, Undecided
from .lesson import Step
from .notation import MAX_ROWS, Notation, brief, integral, is_closed

FALSE_ALARM, DETECTION = RATES = Symbol("P_F"), Symbol("P_D")
Chain = list[str | list[Expr]]  # signs, each followed by the terms of a side
MAX_PARTS = 4  # intervals of a region whose masses are written out
AT_THRESHOLD = 1e-12  # a log ratio this near the threshold, of 30 digits, is a crossing and no jump
AGREEMENT = 1e-9  # relative; the check adds up doubles, and shows eight digits


class AlarmNotation(Notation):
    """A test's regions and letters. Of several cases, the first stands for all.

    Attributes
    ----------
    law : list of blocks
        The distribution of the log ratio, where that takes the place of the regions.
    names : dict
        The symbol of each boundary that has one.
    """

    def __init__(self, test: Test) -> None:
        super().__init__(test.spec)
        self.test, self.x = test, self.point[0]
        self.k, self.gamma = self.letter("k"), self.letter("gamma")
        _, region = test.regions.values()
        self.case = region.args[0][1] if isinstance(region, ByCase) else None
        self.quiet, self.region = map(_in_first_case, test.regions.values())
        self.tie_region = _in_first_case(test.tie_region)
        has_no_tie = self.case is not None and self.tie_region is sympy.S.EmptySet
        self.is_random = test.tie_probability != 0 and not has_no_tie
        self.law: list[Block] = []
        self.names: dict[Expr, Symbol] = {}

    def end(self, point: Expr) -> Expr:
        """Return the end of an interval as it is shown."""
        return self.names.get(point) or brief(point)

    def where(self, region: sympy.Basic) -> Cell:
        """Return a cell for a set or a condition."""
        if isinstance(region, sympy.Union):
            more = [" ..."] if len(region.args) > MAX_ROWS else []
            return [listed(list(map(self.where, region.args[:MAX_ROWS])), " or "), *more]
        if region is sympy.S.EmptySet:
            return ["no ", self.x]
        if isinstance(region, sympy.Range):
            return interval(self.x, region.inf, region.sup, (" ≤ ", " ≤ "))
        if isinstance(region, sympy.Interval):
            signs = [" < " if is_open else " ≤ " for is_open in region.args[2:]]
            return interval(self.x, self.end(region.start), self.end(region.end), signs)
        return [self.x, " in ", region] if isinstance(region, sympy.Set) else region

    def probability(self, index: int) -> Chain:
        """Return the probability of an alarm under a class, as far as it can be written out."""
        return []

    def crossings(self, logarithm: Expr | None) -> list[Expr]:
        """Return points where the ratio, which has this ``logarithm``, equals the threshold."""
        return []

    def check(self) -> Iterator[Step]:
        """Yield a step that finds both probabilities in another way, if there is one."""
        yield from ()


class SpaceAlarm(AlarmNotation):
    """A test in several dimensions. For two normals it tells the law of the log ratio."""

    def __init__(self, test: Test, solution: Solution) -> None:
        from .methods import pair_of, ratio_law  # it loads the solvers of several dimensions

        super().__init__(test)
        self.pair = pair_of(solution)
        if self.pair is not None:
            subscripts = [self.subscript(0), self.subscript(1)]
            self.law += ratio_law(self.pair, sympy.log(self.function("L")), subscripts, self)

    def probability(self, index: int) -> Chain:
        if self.pair is None or self.pair.distance is None:
            return []
        delta = self.letter("Delta")
        mean = delta / 2 if index else -delta / 2
        return ["=", [Phi(mean - sympy.log(self.k) / delta)]]


class LineAlarm(AlarmNotation):
    """A test on the line, in the names of its boundaries."""

    def __init__(self, test: Test) -> None:
        super().__init__(test)
        self.discrete = test.spec.classes[0].discrete
        if self.case is not None:
            shared = {end for pair in _ends(self.quiet) for end in pair}
            points = [end for pair in _ends(self.region) for end in pair if end in shared]
        else:
            points = [] if self.discrete else list(test.boundaries)
        named = [p for p in points[:MAX_ROWS] if not (self.is_random and brief(p) == p)]
        self.names = {point: self.boundary(number) for number, point in enumerate(named, 1)}

    def _mass(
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

    def probability(self, index: int) -> Chain:
        regions = [(1, self.region)]
        if self.is_random:
            regions.append((self.gamma, self.tie_region))
        if any(len(_ends(region)) > MAX_PARTS for _, region in regions):
            return []
        parts = [(share, ends) for share, region in regions for ends in _ends(region)]
        integrals = [
            share * integral(self.f(index), self.x, self.end(low), self.end(high), self.discrete)
            for share, (low, high) in parts
        ]
        with suppress(NoClosedForm, Undecided):
            law = line_classes(self.spec)[index]
            masses = (named_expr(*self._mass(law.terms, [ends])) for _, ends in parts)
            terms = [share * _rounded(mass) for (share, _), mass in zip(parts, masses)]
            if integrals and is_closed(whole := sympy.Add(*terms), 60):
                return ["=", integrals, "≈" if whole.has(Float) else "=", terms]
        return ["=", integrals]

    def crossings(self, logarithm: Expr | None) -> list[Expr]:
        threshold = self.test.threshold
        if self.discrete:
            return [low for low, _ in _ends(self.tie_region)]
        if logarithm is None or self.is_random or threshold == 0:
            return []
        if not threshold.is_number or logarithm.free_symbols - {self.x}:
            kernels = [term.kernel for law in line_classes(self.spec) for term in law.terms]
            jumps = {to_expr(end) for kernel in kernels for end in (kernel.low, kernel.high)}
            return [point for point in self.names if point not in jumps]
        level = sympy.log(threshold.evalf(30))
        gaps = {p: (logarithm.xreplace({self.x: p.evalf(30)}) - level).evalf() for p in self.names}
        return [point for point, gap in gaps.items() if gap.is_real and abs(gap) < AT_THRESHOLD]

    def check(self) -> Iterator[Step]:
        test, found = self.test, []
        if self.discrete or test.spec.free_symbols or not test.detection.is_number:
            return
        for law in line_classes(test.spec):
            terms = [
                Term(weight, replace(kernel, mass=partial(area, kernel)))
                for weight, kernel in law.terms
            ]
            sure, _ = self._mass(terms, _ends(self.region))
            tied, _ = self._mass(terms, _ends(self.tie_region))
            found.append(to_double(sure) + float(test.tie_probability) * to_double(tied))
        same = np.allclose(found, [float(test.false_alarm), float(test.detection)], AGREEMENT, 0)
        blocks = [
            "Integrate both densities numerically, with no distribution function.",
            *(Formula(name, "≈", Float(value, 8)) for name, value in zip(RATES, found)),
            "They agree." if same else "They DISAGREE.",
        ]
        yield Step("A check", blocks, "Check both probabilities numerically.")


def _in_first_case(region: sympy.Basic) -> sympy.Basic:
    return region.args[0][0] if isinstance(region, ByCase) else region


def _ends(region: sympy.Basic) -> list[tuple[Expr, Expr]]:
    """Return the intervals of a set; of whole numbers, each ends just beyond its last."""
    parts = sympy.preorder_traversal(region)
    return [part.args[:2] for part in parts if isinstance(part, sympy.Interval | sympy.Range)]


def _opaque(fraction: Expr) -> Value:
    """Return a fraction as a value that arithmetic does not absorb, so that it can be named."""
    return apply(Operation(lambda: enclose(fraction), lambda: fraction))


def _rounded(mass: Expr) -> Expr:
    return mass if not mass.is_number or (mass.is_Rational and mass.q <= 100) else mass.evalf(6)

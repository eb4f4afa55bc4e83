"""What the detection calls return."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace

import sympy
from sympy import Basic, Expr, S

from .._documents import Block, Label, Printable, quantities, say
from .._exact.computed import NumericConstant
from .._exact.containers import ByCase, in_each_case, interval, union, with_stable_constants
from .._inputs.symbols import in_symbols
from .._numerics.doubles import Doubles
from .._questions.reading import read_rule
from .._questions.rules import GivenRule, Mass, certain, matched_axes, matched_decisions, tabulated
from .._solvers.conditions import as_condition
from .._solvers.costs import LossMatrix
from .._solvers.space.events.event import put_in
from .._solvers.spec import ProblemSpec

ALPHA = sympy.Symbol("alpha", positive=True)
PLAIN_LOSS = (S.Zero, S.One), (S.One, S.Zero)
MAX_SHOWN_BOUNDARIES = 20
READINGS = "threshold", "false_alarm", "detection", "miss"


@dataclass(frozen=True, repr=False)
class Test(Printable):
    """A likelihood-ratio test: raise the alarm where f1/f0 exceeds a threshold.

    ``neyman_pearson`` returns one.

    Attributes
    ----------
    spec
        The two classes, of which the first is the null.
    threshold : Expr
        The level of f1/f0 above which the second class is decided.
    false_alarm, detection : Expr
        The probability of an alarm under the null (the size), and under the other class (the
        power).
    miss : Expr
        1 - ``detection``, in a form that keeps its digits when it is tiny.
    boundaries
        On the line, the points where the decision changes. In several dimensions, an equation.
    regions : dict
        Where each label is decided for certain: a set on the line, and otherwise a condition.
    tie_region
        Where f1/f0 equals the threshold, if that has any probability.
    tie_probability : Expr
        The probability with which the alarm is raised on ``tie_region``.
    reduced : Test or None
        The same test on a sufficient statistic, if it was found through one.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> p = sb.Problem([sb.Exponential(2), sb.Exponential(1)])
    >>> sb.detection.neyman_pearson(p, 0.01).miss
    9/10
    """

    __test__ = False  # it is not for pytest

    spec: ProblemSpec
    threshold: Expr
    false_alarm: Expr
    detection: Expr
    miss: Expr
    boundaries: Basic
    regions: dict[Hashable, Basic]
    tie_region: Basic = S.EmptySet
    tie_probability: Expr = S.Zero
    reduced: "Test | None" = None

    def _rows(self) -> Iterator[tuple[str, Expr]]:
        yield "threshold on f1/f0", self.threshold
        yield "false alarm", self.false_alarm
        yield "detection", self.detection
        if isinstance(self.boundaries, sympy.Tuple):
            for number, point in enumerate(self.boundaries[:MAX_SHOWN_BOUNDARIES], 1):
                yield f"boundary {number}", point

    def _blocks(self) -> Iterator[Block]:
        yield quantities(dict(self._rows()))
        for label, region in self.regions.items():
            if isinstance(region, ByCase):
                for part, case in region.args:
                    yield say("decide %s on %s if %s", Label(label), _rounded(part), case)
            else:
                yield say("decide %s on %s", Label(label), _rounded(region))
        if self.tie_probability != 0:
            chance = self.tie_probability
            yield say(
                "on %s decide %s with chance %s",
                _rounded(self.tie_region),
                Label(self.spec.labels[1]),
                sympy.N(chance) if chance.is_number else chance,
            )


def rewritten(test: Test, number: Callable[[Expr], Expr], region: Callable[[Basic], Basic]) -> Test:
    """Return a test with one function applied to each of its numbers, and one to each region."""
    return replace(
        test,
        **{name: number(vars(test)[name]) for name in (*READINGS, "tie_probability")},
        boundaries=region(test.boundaries),
        regions={label: region(part) for label, part in test.regions.items()},
        tie_region=region(test.tie_region),
    )


def _rounded(region: Basic) -> Basic:
    """Write the ends of intervals as decimals: six digits, or as many more as tell them apart."""
    parts = region.args if isinstance(region, sympy.Union) else [region]
    if not all(isinstance(part, sympy.Interval) for part in parts):
        return region
    ends = {end for part in parts for end in part.args[:2] if end.is_number}
    for digits in (6, 15, 30, 60):
        if len({str(end.evalf(digits)) for end in ends}) == len(ends):
            break
    shown = {end: end.evalf(digits) for end in ends if not end.is_Number}
    return union(interval(*(shown.get(arg, arg) for arg in part.args)) for part in parts)


@dataclass(frozen=True, repr=False)
class MinimaxTest(Test):
    """The ``Test`` whose greatest risk is least: the Bayes rule for the least favourable priors.

    ``minimax`` returns one.

    Attributes
    ----------
    loss
        ``loss[i][j]`` is the cost of deciding j when the truth is i.

    Examples
    --------
    >>> import sympy, symbolic_bayes as sb
    >>> p = sb.Problem([sb.Exponential(2), sb.Exponential(1)])
    >>> sympy.N(sb.detection.minimax(p).error, 6)
    0.381966
    """

    loss: LossMatrix = PLAIN_LOSS

    @property
    def has_costs(self) -> bool:
        """Whether the loss is other than 1 for a mistake and 0 otherwise."""
        return self.loss != PLAIN_LOSS

    @property
    def risks(self) -> tuple[Expr, Expr]:
        """The expected loss under each class. They are equal if any good test makes them so."""
        (right, alarm), (missed, found) = self.loss
        null = right + (alarm - right) * self.false_alarm
        other = found + (missed - found) * self.miss
        return with_stable_constants(null), with_stable_constants(other)

    @property
    def priors(self) -> tuple[Expr, Expr]:
        """The least favourable priors, under which the Bayes risk is greatest."""
        (right, alarm), (missed, found) = self.loss
        costs = (missed - found) / (alarm - right)

        def of_null(level: Expr) -> Expr:
            return S.One if level.is_infinite else level * costs / (1 + level * costs)

        def of_other(level: Expr) -> Expr:
            return S.Zero if level.is_infinite else 1 / (1 + level * costs)

        return in_each_case(of_null, self.threshold), in_each_case(of_other, self.threshold)

    @property
    def risk(self) -> Expr:
        """The greatest expected loss, whatever the priors."""
        null, other = self.risks
        if self.threshold.is_Piecewise and self.loss[0][0] != self.loss[1][1]:
            return sympy.Max(null, other, evaluate=False)  # some cases may leave them unequal
        return other if self.threshold == 0 else null

    @property
    def error(self) -> Expr:
        """The probability of error under the least favourable priors; without a loss, under any."""
        if not self.has_costs:
            return self.risk
        null, other = self.priors
        return null * self.false_alarm + other * self.miss

    def _rows(self) -> Iterator[tuple[str, Expr]]:
        yield "greatest risk" if self.has_costs else "error", self.risk
        yield "least favourable prior of the null", self.priors[0]
        yield from super()._rows()


@dataclass(frozen=True, eq=False)
class Roc:
    """A receiver operating characteristic: the best detection at each false alarm.

    ``roc`` returns one.

    Attributes
    ----------
    spec
        The two classes, of which the first is the null.
    false_alarm, detection : ndarray or None
        Points on the curve, to be joined by straight lines. A problem with symbols has none.
        They are for drawing: in several dimensions they may have only two or three decimals.
    formula : Expr or None
        The detection as a formula in ``variable``, if there is one.
    variable : Symbol
        Stands for the false alarm. It is ``alpha``, unless a parameter has that name.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> p = sb.Problem([sb.Exponential(2), sb.Exponential(1)])
    >>> sb.detection.roc(p).formula
    sqrt(alpha)
    """

    spec: ProblemSpec = field(repr=False)
    false_alarm: Doubles | None = field(repr=False)
    detection: Doubles | None = field(repr=False)
    formula: Expr | None
    variable: sympy.Symbol = field(default=ALPHA, repr=False)


@read_rule.register
def _read_test(test: Test, spec: ProblemSpec) -> GivenRule:
    """Let ``Problem.evaluate`` try a test: it alarms on its region, and at random on a tie."""
    own = test.spec
    null, other = matched_decisions(own.labels, spec)
    variables = [spec.variables[axis] for axis in matched_axes(own.variables, spec)]
    names = dict(zip(own.variables, variables))
    alarm, tie, on_tie = (
        in_symbols(part, spec.all_symbols)
        for part in (test.regions[own.labels[1]], test.tie_region, test.tie_probability)
    )
    alarm, tie = (put_in(as_condition(part, own.variables, spec), names) for part in (alarm, tie))
    if on_tie == 0:
        return GivenRule(certain([null, other]), [~alarm, alarm], mass=_own_masses(test, spec))
    outcomes = [*certain([null, other]), {null: S.One - on_tie, other: on_tie}]
    conditions = [~sympy.Or(alarm, tie), alarm, tie]
    return GivenRule(outcomes, conditions, mass=_own_masses(test, spec))


def _own_masses(test: Test, spec: ProblemSpec) -> Mass | None:
    """Return a test's own rates for its own classes, if its threshold was searched for in space.

    Random alarms are counted with the certain ones, which leaves the confusion matrix the same.
    """
    own, rates = test.spec, sympy.Tuple(test.false_alarm, test.detection)
    is_same = (own.labels, own.classes, own.variables) == (
        spec.labels,
        spec.classes,
        spec.variables,
    )
    if not is_same or spec.is_on_line or test.reduced or not rates.has(NumericConstant):
        return None
    rows = [[1 - test.false_alarm, test.false_alarm, 0], [test.miss, test.detection, 0]]
    return tabulated(sympy.ImmutableMatrix(rows))

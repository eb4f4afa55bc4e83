"""What the detection calls return."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy
from sympy import Expr

from .._documents.summary import readable
from .._documents.tables import Block, Label, Table, html_of, text_of
from .._exact.containers import ByCase, interval, union
from .._solvers.spec import ProblemSpec
from .costs import ZERO_ONE

ALPHA = sympy.Symbol("alpha", positive=True)


@dataclass(frozen=True, repr=False)
class Test:
    """Decide for the second class where f1/f0 > ``threshold``, and on a tie with ``tie_probability``.

    ``regions`` maps each label to where it is decided for certain, so it leaves out ``tie_region``.
    ``miss`` is 1 - ``detection``, in a form that keeps its digits when it is tiny.

    >>> import symbolic_bayes as sb
    >>> p = sb.Problem([sb.Exponential(2), sb.Exponential(1)])
    >>> sb.detection.neyman_pearson(p, 0.01).miss
    9/10
    """

    __test__ = False

    spec: ProblemSpec
    threshold: Expr
    false_alarm: Expr
    detection: Expr
    miss: Expr
    boundaries: Any
    regions: dict[Hashable, Any]
    tie_region: Any = sympy.S.EmptySet
    tie_probability: Expr = sympy.S.Zero

    def _rows(self) -> Iterator[tuple[str, Expr]]:
        yield from (("threshold on f1/f0", self.threshold), ("false alarm", self.false_alarm))
        yield "detection", self.detection
        if isinstance(self.boundaries, sympy.Tuple):
            yield from ((f"boundary {k}", point) for k, point in enumerate(self.boundaries[:20], 1))

    def _blocks(self) -> Iterator[Block]:
        rows = [
            [name, sympy.N(value), value if readable(value) else ""]
            if value.is_number
            else [name, "", value]
            for name, value in self._rows()
        ]
        yield Table(["quantity", "decimal", "exact"], rows)
        for label, region in self.regions.items():
            for part, case in region.args if isinstance(region, ByCase) else [(region, None)]:
                yield [
                    "decide ",
                    Label(label),
                    " on ",
                    _rounded(part),
                    *[" if ", case] * (case is not None),
                ]
        if self.tie_probability != 0:
            where, other = _rounded(self.tie_region), Label(self.spec.labels[1])
            yield ["on ", where, " decide ", other, " with chance ", sympy.N(self.tie_probability)]

    def __repr__(self) -> str:
        return text_of(list(self._blocks()))

    def _repr_html_(self) -> str:
        return html_of(list(self._blocks()))


def _rounded(region: Any) -> Any:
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
    """The test of least ``risk`` under ``loss``. It is the Bayes rule for the least favourable ``priors``.

    >>> import symbolic_bayes as sb
    >>> p = sb.Problem([sb.Exponential(2), sb.Exponential(1)])
    >>> sympy.N(sb.detection.minimax(p).error, 6)
    0.381966
    """

    loss: Sequence[Sequence[Any]] = ZERO_ONE

    @property
    def has_costs(self) -> bool:
        """Whether the loss is other than 1 for a mistake and 0 otherwise."""
        return self.loss != ZERO_ONE

    @property
    def risks(self) -> tuple[Expr, Expr]:
        """The expected loss when each class is the truth. They are equal if any good test makes them so."""
        (right, alarm), (missed, found) = self.loss
        return right + (alarm - right) * self.false_alarm, found + (missed - found) * self.miss

    @property
    def priors(self) -> tuple[Expr, Expr]:
        """The priors under which the Bayes risk is greatest."""
        (right, alarm), (missed, found) = self.loss
        odds = self.threshold * (missed - found) / (alarm - right)
        return (
            (sympy.S.One, sympy.S.Zero) if odds.is_infinite else (odds / (1 + odds), 1 / (1 + odds))
        )

    @property
    def risk(self) -> Expr:
        """The greatest expected loss, whatever the priors."""
        return self.risks[self.threshold == 0]

    @property
    def error(self) -> Expr:
        """The chance of error under the least favourable priors; without a loss, under any."""
        null, other = self.priors
        return self.risk if self.loss == ZERO_ONE else null * self.false_alarm + other * self.miss

    def _rows(self) -> Iterator[tuple[str, Expr]]:
        yield "error" if self.loss == ZERO_ONE else "greatest risk", self.risk
        yield "least favourable prior of the null", self.priors[0]
        yield from super()._rows()


@dataclass(frozen=True, eq=False)
class Roc:
    """Points on the curve, to be joined by straight lines, and detection as a ``formula`` in alpha, or None.

    A problem with symbols has the formula and no points.

    >>> import symbolic_bayes as sb
    >>> p = sb.Problem([sb.Exponential(2), sb.Exponential(1)])
    >>> sb.detection.roc(p).formula
    sqrt(alpha)
    """

    spec: ProblemSpec = field(repr=False)
    false_alarm: Any = field(repr=False)
    detection: Any = field(repr=False)
    formula: Expr | None

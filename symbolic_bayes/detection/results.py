"""What the detection calls return."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

import sympy
from sympy import Expr

from ..display.summary import readable
from ..display.tables import Block, Label, Table, html_of, text_of
from ..setting import Setting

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

    setting: Setting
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
            [
                name,
                sympy.N(value) if value.is_number else "",
                value if not value.is_number or readable(value) else "",
            ]
            for name, value in self._rows()
        ]
        yield Table(["", "decimal", "exact"], rows)
        for label, region in self.regions.items():
            yield ["decide ", Label(label), " on ", _rounded(region)]
        if self.tie_probability != 0:
            chance = sympy.N(self.tie_probability)
            yield [
                "on ",
                _rounded(self.tie_region),
                " decide ",
                Label(self.setting.labels[1]),
                " with chance ",
                chance,
            ]

    def __repr__(self) -> str:
        return text_of(list(self._blocks()))

    def _repr_html_(self) -> str:
        return html_of(list(self._blocks()))


def _rounded(region: Any) -> Any:
    ends = {end for stretch in region.atoms(sympy.Interval) for end in stretch.args[:2]}
    return region.xreplace({end: end.evalf(6) for end in ends if end.is_number and not end.is_Number})


class MinimaxTest(Test):
    """A test with equal errors. It is the Bayes rule for ``priors``, the least favourable ones.

    >>> import symbolic_bayes as sb
    >>> p = sb.Problem([sb.Exponential(2), sb.Exponential(1)])
    >>> sympy.N(sb.detection.minimax(p).error, 6)
    0.381966
    """

    @property
    def priors(self) -> tuple[Expr, Expr]:
        """The priors under which the Bayes error is greatest."""
        return self.threshold / (1 + self.threshold), 1 / (1 + self.threshold)

    @property
    def error(self) -> Expr:
        """The chance of error, whatever the priors."""
        return self.false_alarm

    def _rows(self) -> Iterator[tuple[str, Expr]]:
        yield from (("error", self.error), ("least favourable prior of the null", self.priors[0]))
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

    setting: Setting = field(repr=False)
    false_alarm: Any = field(repr=False)
    detection: Any = field(repr=False)
    formula: Expr | None

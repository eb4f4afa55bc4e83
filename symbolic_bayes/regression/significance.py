"""Tail probabilities and quantiles for the tests of a fit. No tail underflows."""

from typing import NamedTuple

from sympy import Expr, Rational, S

from .._exact.special import BetaI, GammaQ
from .._inputs.numbers import exact
from ..errors import InvalidInput

DIGITS = 12  # of a p-value


class FTest(NamedTuple):
    """The test that a model explains no more than a constant does, or than 0 if it holds none.

    Attributes
    ----------
    statistic : Expr
        The explained sum of squares over the residual one, each divided by its degrees of freedom.
    dof : tuple of int
        Those degrees of freedom.
    p_value : Expr

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.regression.fit("a + b*x", {"x": [1, 2, 3, 4], "y": [1, 2, 4, 4]}).f_test[:2]
    (121/7, (1, 2))
    """

    statistic: Expr
    dof: tuple[int, int]
    p_value: Expr


def f_tail(statistic: Expr, first: int, second: int) -> Expr:
    """Return P(F > statistic), with so many degrees of freedom."""
    if statistic in (S.NaN, S.Infinity):
        return S.Zero if statistic is S.Infinity else S.NaN
    ratio = max(_as_fraction(statistic), 0) * Rational(first, second)  # rounding can go below 0
    return BetaI(Rational(second, 2), Rational(first, 2), 1 / (1 + ratio)).evalf(DIGITS)


def _as_fraction(statistic: Expr) -> Rational:
    """Shorten an exact statistic, which may have thousands of digits."""
    return Rational(statistic.evalf(30))


def chi_squared_tail(statistic: Expr, dof: int) -> Expr:
    """Return P(chi-squared > statistic)."""
    return GammaQ(Rational(dof, 2), _as_fraction(statistic) / 2).evalf(DIGITS)


def two_sided_quantile(level: object, dof: float) -> float:
    """Return the t whose interval (-t, t) has this probability. Infinite ``dof`` is the normal."""
    from scipy.special import stdtrit

    probability = exact(level, "level")
    if not (probability.is_number and 0 < probability < 1):
        raise InvalidInput(f"level must lie between 0 and 1, as 0.95 does, not {level}")
    if not dof:
        raise InvalidInput("an interval needs more rows than parameters; add rows")
    return float(-stdtrit(dof, float((1 - probability) / 2)))

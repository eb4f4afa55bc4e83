"""Tail probabilities and quantiles for the tests of a fit. No tail underflows."""

from sympy import Expr, Float, S

from .._exact.special import BetaI, GammaQ
from .._inputs.numbers import exact
from ..errors import InvalidInput

DIGITS = 12  # of a p-value: SciPy's tails are good to a few more
UNDERFLOWING = 1e-300  # below this a tail is found in balls


def f_tail(statistic: Expr, first: int, second: int) -> Expr:
    """Return P(F > statistic), with so many degrees of freedom."""
    from scipy.special import fdtrc

    if statistic in (S.NaN, S.Infinity):
        return S.NaN if statistic is S.NaN else S.Zero
    tail = fdtrc(first, second, max(0, float(statistic)))
    if tail > UNDERFLOWING:
        return Float(tail, DIGITS)
    argument = second / (second + first * exact(statistic.evalf(30)))
    return BetaI(S(second) / 2, S(first) / 2, argument).evalf(DIGITS)


def chi_squared_tail(statistic: Expr, dof: int) -> Expr:
    """Return P(chi-squared > statistic)."""
    return GammaQ(S(dof) / 2, exact(statistic.evalf(30)) / 2).evalf(DIGITS)


def two_sided_quantile(level: object, dof: float) -> float:
    """Return the t whose interval (-t, t) has this probability. Infinite ``dof`` is the normal."""
    from scipy.special import stdtrit

    probability = exact(level, "level")
    if not (probability.is_number and 0 < probability < 1):
        raise InvalidInput(f"level must lie between 0 and 1, as 0.95 does, not {level}")
    if not dof:
        raise InvalidInput("an interval needs more rows than parameters; add rows")
    return float(-stdtrit(dof, float((1 - probability) / 2)))

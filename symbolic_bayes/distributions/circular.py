"""Densities of an angle, which must all be cut open at the same place."""

from collections.abc import Sequence

from sympy import Expr, Interval

from ..errors import InvalidInput
from .density import Density
from .distribution import Distribution
from .univariate import Univariate

SAME_PERIOD = 1e-6  # relative: a width such as 2*np.pi is the period, but for rounding


class Circular(Density):
    """A periodic density. Its domain is one period, which may be replaced by any other."""

    domain: Interval
    trusted = True


def common_period(classes: Sequence[Distribution]) -> Interval | None:
    """Return the one interval over which the circular classes among these are taken, if any.

    It is that of another class that spans a period, or their own if they agree. Otherwise it is
    the period centred at 0 if that holds their centres, and else the one that starts at 0.
    """
    own = [law.domain for law in classes if isinstance(law, Circular)]
    if not own:
        return None
    period: Expr = own[0].measure
    if any(interval.measure != period for interval in own):
        raise InvalidInput("the circular classes differ in period; give them all one scale")
    for law in classes:
        support = _declared_support(law)
        if isinstance(support, Interval) and abs(float(support.measure / period) - 1) < SAME_PERIOD:
            return Interval(support.start, support.start + period)
    if len(set(own)) == 1:
        return own[0]
    if all(abs(interval.start + period / 2) <= period / 2 for interval in own):
        return Interval(-period / 2, period / 2)
    return Interval(0, period)


def _declared_support(law: Distribution) -> object:
    if isinstance(law, Circular) or not isinstance(law, Univariate) or law.free_symbols:
        return None
    return law.support if law.dimension == 1 else None

"""Products of counts, summed outcome by outcome in long doubles, by meeting in the middle.

A table has a row of probabilities for each of two classes. Nothing here uses the package.
"""

from typing import NamedTuple

import mpmath
import numpy as np
from scipy.special import ndtr

LONG = np.longdouble
LEAST = 1e-21  # of sqrt(f0 f1) at an outcome that is kept, against its sum over all of them
TIE = 1e-15


def table(family, first, second):
    """Return the table of two laws of a family, from their parameters as decimals or fractions."""
    laws = {
        "Bernoulli": lambda p: [1 - p, p],
        "Categorical": lambda *p: p,
        "Poisson": lambda m: [m**k * mpmath.exp(-m) / mpmath.factorial(k) for k in range(110)],
        "Binomial": lambda n, p: [
            mpmath.binomial(n, k) * p**k * (1 - p) ** (n - k) for k in range(int(n) + 1)
        ],
        "Geometric": lambda p: [p * (1 - p) ** k for k in range(200)],
        "NegativeBinomial": lambda r, p: [
            mpmath.binomial(k + r - 1, k) * p**r * (1 - p) ** k for k in range(200)
        ],
    }
    with mpmath.workdps(30):
        rows = [laws[family](*(mpmath.mpf(str(x)) for x in own)) for own in (first, second)]
        return np.array([[LONG(str(mass)) for mass in row] for row in rows])


def outcomes(tables):
    """Return the null's masses and the log ratios, rising. Outcomes of one ratio are joined."""
    masses, levels = np.ones(1, LONG), np.zeros(1, LONG)
    for null, other in tables:
        shares = masses * np.exp(levels / 2), np.sqrt(null * other)
        rows, columns = np.nonzero(np.outer(*(np.float64(x / x.sum()) for x in shares)) > LEAST)
        levels = levels[rows] + np.log(other / null)[columns]
        order = np.float64(levels).argsort()
        order = order[levels[order].argsort(kind="stable")]
        starts = np.flatnonzero(np.diff(levels[order], prepend=-np.inf) > TIE)
        masses = np.add.reduceat((masses[rows] * null[columns])[order], starts)
        levels = levels[order][starts]
    return masses, levels


class Mistakes(NamedTuple):
    """The probabilities of the two mistakes. A tie goes to the first class."""

    false_alarm: float
    miss: float


def _from_the_top(terms):
    return np.r_[terms[::-1].cumsum()[::-1], 0]


def mistakes(tables, odds=1, rate=None, shift=None):
    """Return the mistakes of the test f1/f0 > odds.

    A further feature may be Exponential(1) against Exponential(rate) for a rate above 1.005, or
    else Normal(0, 1) against Normal(shift, 1) for a shift that brings few outcomes into doubt.
    """
    (a, x), (b, y) = outcomes(tables[::2]), outcomes(tables[1::2])
    targets = np.log(LONG(odds)) - x
    if rate:
        rate = LONG(str(rate))
        targets -= np.log(rate)
    margin = 10 * shift if shift else 0
    low, high = (y.searchsorted(targets + edge + 100 * TIE) for edge in (-margin, margin))
    a1, b1 = a * np.exp(x), b * np.exp(y)
    false_alarm, miss = a @ _from_the_top(b)[high], a1 @ np.r_[0, b1.cumsum()][low]
    if rate:  # the feature outweighs a lead d if it exceeds d/(rate - 1)
        null, other = 1 / (rate - 1), rate / (rate - 1)
        kept = targets < y[-1]
        ends, leads = high[kept], targets[kept]
        false_alarm -= a[kept] @ (_from_the_top(b * np.exp(-null * y))[ends] * np.exp(null * leads))
        miss += a1[kept] @ (_from_the_top(b1 * np.exp(-other * y))[ends] * np.exp(other * leads))
    if shift:
        rows = np.repeat(np.arange(len(x)), high - low)
        columns = np.arange(len(rows)) - ((high - low).cumsum() - high)[rows]
        z = np.float64(y[columns] - targets[rows]) / shift
        false_alarm += (a[rows] * b[columns]) @ ndtr(z - shift / 2)
        miss += (a1[rows] * b1[columns]) @ ndtr(-z - shift / 2)
    return Mistakes(float(false_alarm), float(miss))

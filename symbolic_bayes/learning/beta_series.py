"""The chance that one noncentral chi-square is below a multiple of another, as a series in balls.

Each is a Poisson mixture of central ones, and two central ones give an incomplete beta function.
Those follow from one another by terms whose double sum is a convolution. At many digits this is
quicker than a contour.
"""

import itertools
import operator

from .._numerics import arb, arb_poly, current_bits


def _products(first: arb, ratios: list[arb]) -> list[arb]:
    return list(itertools.accumulate(ratios, operator.mul, initial=first))


def _poisson(rate: arb) -> tuple[list[arb], list[arb]]:
    """Return P(J = j) and P(J > j), until the latter is within rounding of 0."""
    masses, small = [(-rate).exp()], arb(2) ** -(current_bits() + 8)
    while not (2 * rate < len(masses) and masses[-1] < small):
        masses.append(masses[-1] * rate / len(masses))
    return masses, list(itertools.accumulate(masses[:0:-1], initial=arb(0)))[::-1]


def ratio_cdf(dof: int, share: arb, first: arb, second: arb) -> arb:
    """Enclose P(X/(X + Y) < share), for X and Y of one ``dof`` and these noncentralities."""
    a, rest = arb(dof) / 2, 1 - share
    (masses, beyond), (_, later) = _poisson(first / 2), _poisson(second / 2)
    rising = _products(share**a * a.rgamma(), [share / (a + i) for i in range(len(masses))])
    falling = _products(rest**a * (a + 1).rgamma(), [rest / (a + j + 1) for j in range(len(later))])
    gammas = _products(arb(dof).gamma(), [arb(dof + k) for k in range(len(masses) + len(later))])
    ups, downs = (list(map(operator.mul, *pair)) for pair in ((masses, rising), (later, falling)))
    gains = sum(map(operator.mul, (arb_poly(ups) * arb_poly(downs)).coeffs(), gammas))
    losses = sum(tail * size * gamma for tail, size, gamma in zip(beyond, rising[1:], gammas))
    total = share.beta_lower(a, a, regularized=1) - losses * falling[0] * a / share
    return total + gains + arb(0, arb(2) ** -current_bits())
